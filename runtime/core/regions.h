// Regions form one tree for the process, and each thread has its own position in it.
#ifndef FLOPMETER_RUNTIME_CORE_REGIONS_H
#define FLOPMETER_RUNTIME_CORE_REGIONS_H

#include "core/state.h"

const Region *current_region(void); // Does not need the lock.
const Region *common_region(const Region *a, const Region *b);
// Returns false if the path would be too long, or memory runs out.
bool enter_region(const char *name);
void leave_region(void);

enum { MAX_REGION_PATH_BYTES = 4096 };

#endif
