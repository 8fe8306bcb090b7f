// The functions of flopmeter.h.
#include "core/regions.h"
#include "core/settle.h"
#include "core/totals.h"
#include "flopmeter.h"
#include "gpu/timing.h"
#include "profile/gaps.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local unsigned unnamed_depth; // Regions that could not be made, but will be ended.

// Without a drain after each launch, a sweep is the only way to tell regions apart.
static void sweep_before_leaving(void) {
  if (runtime.totals_only && runtime.launched)
    settle(0);
}

EXPORT void flopmeter_region_begin(const char *name) {
  if (runtime.disabled)
    return;
  lock_runtime();
  sweep_before_leaving();
  bool has_entered = unnamed_depth == 0 && enter_region(name && *name ? name : "(unnamed)");
  pthread_mutex_unlock(&runtime.lock);
  if (has_entered)
    return;
  if (unnamed_depth == 0) {
    warn("a region's path exceeds %d bytes, so it is part of the region around it; is a "
         "flopmeter_region_end missing?",
         MAX_REGION_PATH_BYTES);
  }
  unnamed_depth++;
}

EXPORT void flopmeter_region_end(void) {
  if (runtime.disabled)
    return;
  if (unnamed_depth > 0) {
    unnamed_depth--;
  } else if (current_region() == &runtime.root) {
    warn("flopmeter_region_end was called with no region open on this thread");
  } else {
    lock_runtime();
    sweep_before_leaving();
    leave_region();
    pthread_mutex_unlock(&runtime.lock);
  }
}

static void set_paused(bool paused) {
  if (runtime.disabled)
    return;
  lock_runtime();
  if (runtime.paused != paused)
    settle(0);
  runtime.paused = paused;
  timing_pause(paused);
  pthread_mutex_unlock(&runtime.lock);
}

EXPORT void flopmeter_pause(void) {
  set_paused(true);
}

EXPORT void flopmeter_resume(void) {
  set_paused(false);
}

typedef struct {
  const Column *column;
  const char *kernel, *region;
  Totals totals;
  Gaps gaps;
  bool matched, unmeasured;
} Query;

static void add_if_wanted(void *context, const RegionTotals *totals) {
  Query *query = context;
  const TableUnit *unit = totals->tally->unit;
  if (query->kernel && !kernel_is_named(unit->name, query->kernel))
    return;
  if (totals->is_mixed && region_may_lack(query->region, totals->region->path))
    query->gaps |= GAP_MIXED_REGIONS;
  if (!region_is_within(totals->region->path, query->region))
    return;
  query->matched = true;
  query->unmeasured |= !column_is_measured(query->column, unit->table->build);
  totals_add_tally(&query->totals, totals->tally);
}

// A mangled symbol holds a kernel's bare name after its length.
static bool may_be_named(const char *symbol, const char *wanted) {
  size_t end = strcspn(wanted, "(<");
  size_t start = end;
  while (start > 0 && wanted[start - 1] != ':')
    start--;
  int length = (int)(end - start);
  char mangled[NAME_MAX];
  snprintf(mangled, sizeof mangled, "%d%.*s", length, length, wanted + start);
  return length == 0 || strstr(symbol, mangled) || !strcmp(symbol, wanted);
}

static void add_gap_if_wanted(void *context, const char *symbol, uint64_t nanoseconds) {
  (void)nanoseconds;
  Query *query = context;
  if (!query->kernel || may_be_named(symbol, query->kernel))
    query->gaps |= GAP_UNCOUNTED_KERNELS;
}

EXPORT flopmeter_status flopmeter_total(const char *column, const char *kernel, const char *region,
                                        uint64_t *total) {
  Query query = {.column = column ? find_column(column) : NULL,
                 .kernel = kernel,
                 .region = region ? region : ""};
  *total = 0;
  if (!query.column)
    return FLOPMETER_UNKNOWN_COLUMN;
  if (runtime.disabled)
    return FLOPMETER_INCOMPLETE;
  lock_runtime();
  settle(0);
  for_each_region_totals(add_if_wanted, &query);
  for_each_uncounted(add_gap_if_wanted, &query);
  pthread_mutex_unlock(&runtime.lock);
  if (profile_noted(NOTE_INCOMPLETE, 0))
    query.gaps |= GAP_LOST_LAUNCHES;

  int64_t value = column_value(query.column, &query.totals, &query.totals.overflowed);
  if (query.unmeasured)
    return FLOPMETER_UNKNOWN_COLUMN;
  if (query.totals.overflowed)
    return FLOPMETER_OVERFLOW;
  *total = value;
  if (find_gaps(&query.totals, query.gaps, query.column))
    return FLOPMETER_INCOMPLETE;
  return query.matched || (!kernel && !region) ? FLOPMETER_OK : FLOPMETER_NO_MATCH;
}
