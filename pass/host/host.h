// The host side of a file: it registers the object with the runtime, and wraps its calls of cudart.
#ifndef FLOPMETER_PASS_HOST_HOST_H
#define FLOPMETER_PASS_HOST_HOST_H

#include "pass.h"

// Returns false, and leaves the module alone, if it has no device code and no such call.
bool instrument_host(Pass *pass);

#endif
