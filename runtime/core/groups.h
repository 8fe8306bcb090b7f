// Gathers drained logs into a kernel's current group of launches.
#ifndef FLOPMETER_RUNTIME_CORE_GROUPS_H
#define FLOPMETER_RUNTIME_CORE_GROUPS_H

#include "core/state.h"

void add_to_group(Kernel *kernel, const uint64_t *log, uint64_t sequence);
void add_region_to_group(Kernel *kernel, const Region *region);
// Writes the group to the profile, adds it to the totals, and starts the next.
void close_group(Kernel *kernel);

#endif
