// What has run so far.
#ifndef FLOPMETER_RUNTIME_CORE_TOTALS_H
#define FLOPMETER_RUNTIME_CORE_TOTALS_H

#include "core/state.h"

// Calls `visit` with the totals of each kernel in each region.
void for_each_region_totals(void (*visit)(void *context, const RegionTotals *totals),
                            void *context);
// Calls `visit` with the symbol of each kernel that ran without being counted, perhaps twice.
void for_each_uncounted(void (*visit)(void *context, const char *symbol, uint64_t nanoseconds),
                        void *context);

#endif
