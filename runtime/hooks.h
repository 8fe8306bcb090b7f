// The runtime's entry points for the code that the pass generates. Programs do not call these.
#ifndef FLOPMETER_HOOKS_H
#define FLOPMETER_HOOKS_H

#include "layout.h"

void flopmeter_register(const HostModule *host);
void flopmeter_unregister(const HostModule *host);
// HookKind says what `subject` and `detail` are. The result is passed on to flopmeter_after.
void *flopmeter_before(const HostModule *host, unsigned flagged_kind, const void *subject,
                       const void *detail);
void flopmeter_after(const HostModule *host, unsigned flagged_kind, const void *subject,
                     const void *detail, void *token, int status);

#endif
