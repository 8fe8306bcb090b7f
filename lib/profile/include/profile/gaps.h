// The one definition of "complete": a result is complete if it has no gaps.
#ifndef FLOPMETER_PROFILE_GAPS_H
#define FLOPMETER_PROFILE_GAPS_H

#include "profile/columns.h"

typedef enum {
  GAP_LOST_LAUNCHES = 1 << 0, // The program or the device stopped early, or the file is damaged.
  GAP_UNBALANCED = 1 << 1,    // Counters were read while their kernel ran.
  GAP_MISSING_RANKS = 1 << 2,
  GAP_UNCOUNTED_KERNELS = 1 << 3,
  GAP_MIXED_REGIONS = 1 << 4, // Some launches that may be this region's are booked outside it.
  GAP_UNKNOWN_OPERATIONS = 1 << 5,
  GAP_UNSIZED_TRANSFERS = 1 << 6,
  GAP_UNTRACED_ACCESSES = 1 << 7,
  GAP_SHARED_FOOTPRINT = 1 << 8 // Launches overlapped, so a sector may count more than once.
} Gap;

// A set of Gap.
typedef unsigned Gaps;

// The gaps in one column of some totals, or in any if `column` is NULL. `known` are those that the
// totals cannot show by themselves.
Gaps find_gaps(const Totals *totals, Gaps known, const Column *column);

// Whether the region at `path` is the one at `outer`, or inside it. "" is the whole program.
bool region_is_within(const char *path, const char *outer);
// Whether launches from several regions, which are booked to `common`, may belong to `path`.
bool region_may_lack(const char *path, const char *common);

#endif
