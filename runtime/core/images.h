// Reads the cost table of each module from a device, and finds its counters there.
#ifndef FLOPMETER_RUNTIME_CORE_IMAGES_H
#define FLOPMETER_RUNTIME_CORE_IMAGES_H

#include "core/state.h"

// For the modules that have not been loaded on the device yet.
void load_modules(Device *device);

#endif
