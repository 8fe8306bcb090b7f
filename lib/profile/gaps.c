// Most gaps concern every column. The others are listed with the columns that they concern.
#include "profile/gaps.h"
#include <string.h>

static Gaps gaps_that_spare(const Column *column) {
  Gaps spared = GAP_UNSIZED_TRANSFERS | GAP_UNTRACED_ACCESSES | GAP_SHARED_FOOTPRINT;
  if (!column_counts_work(column) || column_covers(column, METRIC_UNKNOWN_OPS))
    spared |= GAP_UNKNOWN_OPERATIONS;
  if (column->traits & (IS_GLOBAL_BYTES | IS_SHARED_BYTES))
    spared &= ~GAP_UNSIZED_TRANSFERS;
  if (column->traits & FROM_TRACING)
    spared &= ~(GAP_UNSIZED_TRANSFERS | GAP_UNTRACED_ACCESSES);
  if (column_covers(column, METRIC_FOOTPRINT))
    spared &= ~GAP_SHARED_FOOTPRINT;
  return spared;
}

Gaps find_gaps(const Totals *totals, Gaps known, const Column *column) {
  Gaps gaps = known;
  if (totals->unbalanced)
    gaps |= GAP_UNBALANCED;
  if (totals->overlapped && totals->metrics[METRIC_FOOTPRINT])
    gaps |= GAP_SHARED_FOOTPRINT;
  if (totals->metrics[METRIC_UNKNOWN_OPS])
    gaps |= GAP_UNKNOWN_OPERATIONS;
  if (totals->metrics[METRIC_UNSIZED_TRANSFERS])
    gaps |= GAP_UNSIZED_TRANSFERS;
  if (totals->metrics[METRIC_UNTRACED_ACCESSES])
    gaps |= GAP_UNTRACED_ACCESSES;
  return column ? gaps & ~gaps_that_spare(column) : gaps;
}

bool region_is_within(const char *path, const char *outer) {
  size_t length = strlen(outer);
  return length == 0 || (!strncmp(path, outer, length) && strchr("/", path[length]));
}

bool region_may_lack(const char *path, const char *common) {
  return region_is_within(path, common) && strcmp(path, common) != 0;
}
