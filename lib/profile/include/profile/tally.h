// Adds up raw counters, and turns them into metrics. Sums of counters are as good as the counters
// themselves, since a cost table is linear.
#ifndef FLOPMETER_PROFILE_TALLY_H
#define FLOPMETER_PROFILE_TALLY_H

#include "profile/table.h"

// The counters of a kernel, followed by those of the indirect callees that it ran.
typedef struct Tally {
  const TableUnit *unit;
  struct Tally *next;
  uint64_t launches;
  bool overflowed;
  bool overlapped; // Some of its launches may have run at the same time.
  int64_t counters[];
} Tally;

Tally *tally_new(const TableUnit *unit); // NULL if memory runs out.
void tally_free(Tally *tally);
void tally_reset(Tally *tally);
// `unit` is the tally's kernel or an indirect callee. Returns false if memory runs out.
bool tally_add(Tally *tally, const TableUnit *unit, const uint64_t *counters);
bool tally_merge(Tally *into, const Tally *from);

typedef enum {
  TALLY_OK,
  TALLY_UNBALANCED, // Some count is negative: a launch was caught part-way.
  TALLY_OVERFLOW
} TallyStatus;

// Calls `visit` with each cost and its total, where that is not zero.
typedef void CostVisitor(void *context, const TableCost *cost, int64_t total);
TallyStatus tally_visit(const Tally *tally, CostVisitor *visit, void *context);

typedef struct {
  int64_t launches, threads;
  int64_t metrics[METRIC_COUNT];
  bool overflowed, overlapped, unbalanced;
} Totals;

// A CostVisitor whose context is a Totals.
void totals_add_cost(void *totals, const TableCost *cost, int64_t total);
// Adds all but the costs, whose visit ended with `status`.
void totals_add_launches(Totals *totals, const Tally *tally, TallyStatus status);
void totals_add_tally(Totals *totals, const Tally *tally);

// What calls that no indirect callee answered are named among the unknown operations.
#define UNCOUNTED_CALL_LABEL "call into code built without the plugin"

#endif
