// Gives each group of launches the times that CUPTI measured for it.
#ifndef FLOPMETER_COMMAND_RESULTS_TIMES_H
#define FLOPMETER_COMMAND_RESULTS_TIMES_H

#include "results/profile.h"

typedef struct {
  uint64_t start, nanoseconds;
  uint32_t symbol, grid_id, shared_bytes;
  uint16_t device, registers : 15, is_claimed : 1;
} Timing;

// For the groups from `first_group` on, which are one process's. Timings that no group claims
// belong to kernels that were not counted.
void match_times(Profile *profile, unsigned first_group, GArray *timings, const GPtrArray *symbols);
void add_uncounted(Profile *profile, const char *symbol, uint64_t launches, uint64_t nanoseconds);

#endif
