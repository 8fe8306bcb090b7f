// Counted launches are in the totals of their kernels. The others show in CUPTI's records, or in
// notes.
#include "core/totals.h"
#include "gpu/timing.h"
#include <string.h>

void for_each_region_totals(void (*visit)(void *context, const RegionTotals *totals),
                            void *context) {
  for (const Module *module = runtime.modules; module; module = module->next) {
    for (int slot = 0; slot < MAX_CONTEXTS; slot++) {
      const Image *image = module->images[slot];
      for (unsigned i = 0; image && image->table && i < image->table->unit_count; i++)
        for (const RegionTotals *totals = image->kernels[i].totals; totals; totals = totals->next)
          visit(context, totals);
    }
  }
}

typedef struct {
  const char *symbol;
  uint64_t launches;
} LaunchCount;

static void count_launches(void *context, const RegionTotals *totals) {
  LaunchCount *count = context;
  if (!strcmp(totals->tally->unit->symbol, count->symbol))
    count->launches += totals->tally->launches;
}

typedef struct {
  void (*visit)(void *context, const char *symbol, uint64_t nanoseconds);
  void *context;
} UncountedVisit;

// Of a kernel that was counted only some of the time, the rest is taken to have been as slow.
static void visit_if_uncounted(void *context, const KernelTime *time) {
  const UncountedVisit *wanted = context;
  LaunchCount counted = {time->symbol, 0};
  for_each_region_totals(count_launches, &counted);
  if (time->launches > counted.launches) {
    wanted->visit(wanted->context, time->symbol,
                  time->nanoseconds / time->launches * (time->launches - counted.launches));
  }
}

// CUPTI sees the launches that have no hooks, and hooks see those whose records CUPTI dropped.
void for_each_uncounted(void (*visit)(void *context, const char *symbol, uint64_t nanoseconds),
                        void *context) {
  for_each_kernel_time(visit_if_uncounted, &(UncountedVisit){visit, context});
  for (size_t i = 0; profile_noted(NOTE_NOT_COUNTED, i); i++)
    visit(context, profile_noted(NOTE_NOT_COUNTED, i), 0);
}
