// The runtime's entry points for the code that the pass generates. Programs do not call these.
#ifndef FLOPMETER_RUNTIME_CUDART_HOOKS_H
#define FLOPMETER_RUNTIME_CUDART_HOOKS_H

#include "abi/layout.h"

void flopmeter_register(const HostModule *host);
void flopmeter_unregister(const HostModule *host);
// Around a call of cudart. The second returns whether to make that call again.
void flopmeter_before(const HostModule *host, HookCall *call);
int flopmeter_after(const HostModule *host, HookCall *call, int status);

#endif
