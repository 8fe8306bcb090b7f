// Has cudart register flopmeter's device symbols, and has the object register with the runtime.
#ifndef FLOPMETER_PASS_HOST_REGISTRATION_H
#define FLOPMETER_PASS_HOST_REGISTRATION_H

#include "host/descriptor.h"

// For an ordinary build, and for one with -fgpu-rdc.
void extend_constructor(Host *host);
void extend_offload_entries(Host *host);
// Returns whether the module creates any.
bool announce_streams(const Ir *ir);

#endif
