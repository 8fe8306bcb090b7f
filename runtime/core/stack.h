// Gives recursive kernels as much more stack as their counters take.
#ifndef FLOPMETER_RUNTIME_CORE_STACK_H
#define FLOPMETER_RUNTIME_CORE_STACK_H

#include "core/state.h"

void add_stack_needs(Device *device, const ModuleHeader *header);
// After modules have loaded, or the program has set a limit.
void grow_stack(const Cudart *cudart, Device *device);
// What the program would have read, where the device has this limit.
size_t stack_limit_as_asked(const Device *device, size_t limit);

#endif
