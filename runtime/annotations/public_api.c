// The functions of flopmeter.h. Regions form one tree for the process, and each thread has its own
// position in it.
#include "core/state.h"
#include "core/timing.h"
#include "flopmeter.h"
#include "profile/gaps.h"
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local Region *innermost;
static _Thread_local unsigned unnamed_depth; // Regions that could not be made, but will be ended.

const Region *current_region(void) { return innermost ? innermost : &runtime.root; }

// A region's number is above its parent's.
const Region *common_region(const Region *a, const Region *b) {
  while (a != b) {
    if (a->number > b->number)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

// A name may hold a slash, so a path alone does not tell where its region ends.
static int compare_paths(const void *left, const void *right) {
  const Region *a = left, *b = right;
  return a->parent != b->parent ? (a->parent->number < b->parent->number ? -1 : 1)
                                : strcmp(a->path, b->path);
}

static Region *find_or_add_region(Region *parent, const char *name) {
  static void *by_path;
  Region *region = calloc(1, sizeof *region);
  if (!region || asprintf(&region->path, parent->parent ? "%s/%s" : "%s%s", parent->path, name) < 0)
    return free(region), NULL;
  region->parent = parent;
  Region *const *found = (Region *const *)tsearch(region, &by_path, compare_paths);
  if (!found || *found != region) {
    free(region->path);
    free(region);
    return found ? *found : NULL;
  }
  region->number = ++runtime.region_count;
  Buffer payload = {0};
  put_text(&payload, region->path);
  profile_record(RECORD_REGION, &payload);
  buffer_clear(&payload);
  return region;
}

// Without a drain after each launch, a sweep is the only way to tell regions apart.
static void sweep_before_leaving(void) {
  if (runtime.totals_only && runtime.launched) settle(0);
}

EXPORT void flopmeter_region_begin(const char *name) {
  enum { MAX_PATH_BYTES = 4096 };
  if (runtime.disabled) return;
  Region *parent = innermost ? innermost : &runtime.root, *region = NULL;
  if (!name || !*name) name = "(unnamed)";
  lock_runtime();
  sweep_before_leaving();
  if (unnamed_depth == 0 && strlen(parent->path) + strlen(name) < MAX_PATH_BYTES)
    region = find_or_add_region(parent, name);
  pthread_mutex_unlock(&runtime.lock);
  if (!region && unnamed_depth++ == 0)
    warn("a region's path exceeds %d bytes, so it is part of the region around it; is a "
         "flopmeter_region_end missing?",
         MAX_PATH_BYTES);
  if (region) innermost = region;
}

EXPORT void flopmeter_region_end(void) {
  if (runtime.disabled) return;
  if (unnamed_depth > 0)
    unnamed_depth--;
  else if (innermost && innermost->parent) {
    lock_runtime();
    sweep_before_leaving();
    pthread_mutex_unlock(&runtime.lock);
    innermost = innermost->parent;
  } else
    warn("flopmeter_region_end was called with no region open on this thread");
}

static void set_paused(bool paused) {
  if (runtime.disabled) return;
  lock_runtime();
  if (runtime.paused != paused) settle(0);
  runtime.paused = paused;
  timing_pause(paused);
  pthread_mutex_unlock(&runtime.lock);
}

EXPORT void flopmeter_pause(void) { set_paused(true); }
EXPORT void flopmeter_resume(void) { set_paused(false); }

typedef struct {
  const Column *column;
  const char *kernel, *region;
  Totals totals;
  Gaps gaps;
  bool matched, unmeasured;
} Query;

static void add_if_wanted(void *context, const Ledger *ledger) {
  Query *query = context;
  const TableUnit *unit = ledger->tally->unit;
  if (query->kernel && !kernel_is_named(unit->name, query->kernel)) return;
  if (ledger->is_mixed && region_may_lack(query->region, ledger->region->path))
    query->gaps |= GAP_MIXED_REGIONS;
  if (!region_is_within(ledger->region->path, query->region)) return;
  query->matched = true;
  query->unmeasured |= !column_is_measured(query->column, unit->table->build);
  totals_add_tally(&query->totals, ledger->tally);
}

// A mangled symbol holds a kernel's bare name after its length.
static bool may_be_named(const char *symbol, const char *wanted) {
  size_t end = strcspn(wanted, "(<");
  size_t start = end;
  while (start > 0 && wanted[start - 1] != ':') start--;
  int length = (int)(end - start);
  char mangled[NAME_MAX];
  snprintf(mangled, sizeof mangled, "%d%.*s", length, length, wanted + start);
  return length == 0 || strstr(symbol, mangled) || !strcmp(symbol, wanted);
}

static void note_if_wanted(void *context, const char *symbol, uint64_t nanoseconds) {
  (void)nanoseconds;
  Query *query = context;
  if (!query->kernel || may_be_named(symbol, query->kernel)) query->gaps |= GAP_UNCOUNTED_KERNELS;
}

EXPORT flopmeter_status flopmeter_total(const char *column, const char *kernel, const char *region,
                                        uint64_t *total) {
  Query query = {.column = column ? find_column(column) : NULL,
                 .kernel = kernel,
                 .region = region ? region : ""};
  *total = 0;
  if (!query.column) return FLOPMETER_UNKNOWN_COLUMN;
  if (runtime.disabled) return FLOPMETER_INCOMPLETE;
  lock_runtime();
  settle(0);
  for_each_ledger(add_if_wanted, &query);
  for_each_uncounted(note_if_wanted, &query);
  pthread_mutex_unlock(&runtime.lock);
  if (profile_noted(NOTE_INCOMPLETE, 0)) query.gaps |= GAP_LOST_LAUNCHES;

  int64_t value = column_value(query.column, &query.totals, &query.totals.overflowed);
  if (query.unmeasured) return FLOPMETER_UNKNOWN_COLUMN;
  if (query.totals.overflowed) return FLOPMETER_OVERFLOW;
  *total = value;
  if (find_gaps(&query.totals, query.gaps, query.column)) return FLOPMETER_INCOMPLETE;
  return query.matched || (!kernel && !region) ? FLOPMETER_OK : FLOPMETER_NO_MATCH;
}
