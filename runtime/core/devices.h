// Gets a device ready for counting, and lets go of it when it is reset.
#ifndef FLOPMETER_RUNTIME_CORE_DEVICES_H
#define FLOPMETER_RUNTIME_CORE_DEVICES_H

#include "core/state.h"

// With all modules on it. NULL if that is not possible.
Device *attach_device(const Cudart *cudart, GpuContext context);
// NULL if it has never been attached.
Device *find_device(GpuContext context);
void detach_device(Device *device);

#endif
