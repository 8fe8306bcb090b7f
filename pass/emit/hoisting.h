// Keeps the backend's hoisting from short branches, which counters would prevent.
#ifndef FLOPMETER_PASS_EMIT_HOISTING_H
#define FLOPMETER_PASS_EMIT_HOISTING_H

#include "pass.h"

// Before the counters go in: what the backend would hoist from the code as it is.
GArray *find_hoists(Pass *pass);
// After they have.
void apply_hoists(const Pass *pass, const GArray *hoists);

#endif
