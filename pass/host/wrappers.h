// Wraps the cudart calls that launch kernels, wait for them or end a context.
#ifndef FLOPMETER_PASS_HOST_WRAPPERS_H
#define FLOPMETER_PASS_HOST_WRAPPERS_H

#include "host/descriptor.h"

void wrap_calls(Host *host);

#endif
