// All arithmetic is checked: a total past 2^63 - 1 is reported as such, never wrapped.
#include "profile/tally.h"
#include <stdlib.h>
#include <string.h>

Tally *tally_new(const TableUnit *unit) {
  Tally *tally = calloc(1, sizeof *tally + unit->layout.counters * sizeof *tally->counters);
  if (tally)
    tally->unit = unit;
  return tally;
}

void tally_free(Tally *tally) {
  for (Tally *next; tally; tally = next) {
    next = tally->next;
    free(tally);
  }
}

void tally_reset(Tally *tally) {
  tally_free(tally->next);
  *tally = (Tally){.unit = tally->unit};
  memset(tally->counters, 0, tally->unit->layout.counters * sizeof *tally->counters);
}

bool tally_add(Tally *tally, const TableUnit *unit, const uint64_t *counters) {
  Tally *part = tally;
  while (part && part->unit != unit) {
    if (!part->next)
      part->next = tally_new(unit);
    part = part->next;
  }
  for (unsigned i = 0; part && i < unit->layout.counters; i++) {
    tally->overflowed |=
        __builtin_add_overflow(part->counters[i], (int64_t)counters[i], &part->counters[i]);
  }
  return part != NULL;
}

bool tally_merge(Tally *into, const Tally *from) {
  into->overlapped |= from->overlapped;
  into->overflowed |=
      from->overflowed | __builtin_add_overflow(into->launches, from->launches, &into->launches);
  for (; from; from = from->next)
    if (!tally_add(into, from->unit, (const uint64_t *)from->counters))
      return false;
  return true;
}

static TallyStatus visit_part(const Tally *part, int64_t *counts, CostVisitor *visit,
                              void *context) {
  const TableUnit *unit = part->unit;
  bool overflowed = false, negative = false;
  memcpy(counts, part->counters, unit->layout.counters * sizeof *counts);
  const unsigned *term = unit->sums;
  for (unsigned i = 0; i < unit->sum_count; i++) {
    __int128 sum = 0;
    for (unsigned length = *term++; length > 0; length--, term++)
      sum += *term & 1 ? -(__int128)counts[*term >> 1] : counts[*term >> 1];
    overflowed |= __builtin_add_overflow(sum, 0, &counts[unit->layout.counters + i]);
  }
  for (const TableCost *cost = unit->costs; cost < unit->costs + unit->cost_count; cost++) {
    int64_t total;
    negative |= counts[cost->count] < 0;
    overflowed |= __builtin_mul_overflow(counts[cost->count], cost->amount, &total);
    if (total != 0)
      visit(context, cost, total);
  }
  if (overflowed)
    return TALLY_OVERFLOW;
  return negative ? TALLY_UNBALANCED : TALLY_OK;
}

TallyStatus tally_visit(const Tally *tally, CostVisitor *visit, void *context) {
  TallyStatus worst = tally->overflowed ? TALLY_OVERFLOW : TALLY_OK;
  for (; tally; tally = tally->next) {
    int64_t *counts =
        malloc(((size_t)tally->unit->layout.counters + tally->unit->sum_count) * sizeof *counts);
    TallyStatus status = counts ? visit_part(tally, counts, visit, context) : TALLY_OVERFLOW;
    if (status > worst)
      worst = status;
    free(counts);
  }
  return worst;
}

static void add_checked(Totals *totals, int64_t *total, __int128 amount) {
  totals->overflowed |= __builtin_add_overflow(*total, amount, total);
}

void totals_add_launches(Totals *totals, const Tally *tally, TallyStatus status) {
  totals->overflowed |= status == TALLY_OVERFLOW;
  totals->unbalanced |= status == TALLY_UNBALANCED;
  totals->overlapped |= tally->overlapped;
  add_checked(totals, &totals->launches, tally->launches);
  add_checked(totals, &totals->threads, tally->counters[ENTRY_COUNTER]);
}

void totals_add_cost(void *context, const TableCost *cost, int64_t total) {
  Totals *totals = context;
  add_checked(totals, &totals->metrics[cost->metric], total);
  if (cost->metric == METRIC_OPEN_CALLS)
    add_checked(totals, &totals->metrics[METRIC_UNKNOWN_OPS], total);
}

void totals_add_tally(Totals *totals, const Tally *tally) {
  totals_add_launches(totals, tally, tally_visit(tally, totals_add_cost, totals));
}
