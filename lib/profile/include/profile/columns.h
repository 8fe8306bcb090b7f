// The names of totals, which CSV, JSON, formulas and the C interface share.
#ifndef FLOPMETER_PROFILE_COLUMNS_H
#define FLOPMETER_PROFILE_COLUMNS_H

#include "profile/tally.h"

typedef enum { COLUMN_METRIC, COLUMN_SUM, COLUMN_LAUNCHES, COLUMN_THREADS } ColumnKind;

typedef struct {
  const char *name;
  ColumnKind kind;
  Metric metric;   // Of a COLUMN_METRIC.
  unsigned sum_of; // A COLUMN_SUM adds the metrics that have any of these traits.
  unsigned traits;
} Column;

// The others describe launches.
static inline bool column_counts_work(const Column *column) {
  return column->kind == COLUMN_METRIC || column->kind == COLUMN_SUM;
}

// In the order that reports show them.
extern const Column columns[];
extern const size_t column_count;
extern const char *const metric_names[METRIC_COUNT];

const Column *find_column(const char *name);
// Whether a build with these BUILD_ flags measures a column.
bool column_is_measured(const Column *column, unsigned build);
bool column_covers(const Column *column, Metric metric);
// Sets *overflowed if the sum does not fit.
int64_t column_value(const Column *column, const Totals *totals, bool *overflowed);

#endif
