// Finds a device's kernels by their host stubs, and its indirect callees by their ids.
#ifndef FLOPMETER_RUNTIME_CORE_INDEX_H
#define FLOPMETER_RUNTIME_CORE_INDEX_H

#include "core/state.h"

// Orders items by their first word, which is their key.
int compare_words(const void *left, const void *right);

// Indexes all the modules that have an image on the device.
void rebuild_index(Device *device);
// Several, if several objects define the kernel.
const Stub *find_stubs(const Device *device, const void *address, size_t *count);
// One that `caller` can have reached, or NULL.
Kernel *find_indirect_callee(const Kernel *caller, uint64_t id);
// After this, find_stubs takes the handle for the stub.
void add_kernel_handle(const void *handle, const void *stub);

#endif
