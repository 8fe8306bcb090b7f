// The sums come first, then every metric under its own name.
#include "profile/columns.h"
#include <string.h>

#define METRIC_NAME(ID, name, traits) name,
const char *const metric_names[METRIC_COUNT] = {METRICS(METRIC_NAME)};

#define SUM_COLUMN(name, trait, level)                                                             \
  {name, COLUMN_SUM, .sum_of = (trait), .traits = (trait) | (level)}
#define METRIC_COLUMN(ID, name, own) {name, COLUMN_METRIC, .metric = METRIC_##ID, .traits = (own)},
const Column columns[] = {{"launches", COLUMN_LAUNCHES, .traits = AT_BOTH_LEVELS},
                          {"threads", COLUMN_THREADS, .traits = AT_BOTH_LEVELS},
                          SUM_COLUMN("flops", IS_FLOPS, AT_BOTH_LEVELS),
                          SUM_COLUMN("flops_fp64", IS_FP64, AT_BOTH_LEVELS),
                          SUM_COLUMN("flops_fp32", IS_FP32, AT_BOTH_LEVELS),
                          SUM_COLUMN("flops_fp16", IS_FP16, AT_BOTH_LEVELS),
                          SUM_COLUMN("flops_bf16", IS_BF16, AT_BOTH_LEVELS),
                          SUM_COLUMN("flops_tensor", IS_TENSOR, AT_BOTH_LEVELS),
                          SUM_COLUMN("global_bytes", IS_GLOBAL_BYTES, AT_OPTIMISED_LEVEL),
                          SUM_COLUMN("shared_bytes", IS_SHARED_BYTES, AT_OPTIMISED_LEVEL),
                          SUM_COLUMN("local_bytes", IS_LOCAL_BYTES, AT_OPTIMISED_LEVEL),
                          REPORTED_METRICS(METRIC_COLUMN)};
const size_t column_count = sizeof columns / sizeof *columns;

const Column *find_column(const char *name) {
  for (size_t i = 0; i < column_count; i++)
    if (!strcmp(columns[i].name, name))
      return &columns[i];
  return NULL;
}

bool column_is_measured(const Column *column, unsigned build) {
  if (build & BUILD_SOURCE_LEVEL)
    return column->traits & AT_SOURCE_LEVEL;
  if (column->traits & WITH_DETAIL)
    return build & BUILD_DETAIL;
  return column->traits & AT_OPTIMISED_LEVEL;
}

bool column_covers(const Column *column, Metric metric) {
  return column->kind == COLUMN_METRIC ? metric == column->metric
                                       : metric_has(metric, column->sum_of);
}

int64_t column_value(const Column *column, const Totals *totals, bool *overflowed) {
  if (column->kind == COLUMN_LAUNCHES)
    return totals->launches;
  if (column->kind == COLUMN_THREADS)
    return totals->threads;
  if (column->kind == COLUMN_METRIC)
    return totals->metrics[column->metric];
  int64_t sum = 0;
  for (Metric metric = 0; metric < METRIC_COUNT; metric++)
    if (totals->metrics[metric] != 0 && metric_has(metric, column->sum_of))
      *overflowed |= __builtin_add_overflow(sum, totals->metrics[metric], &sum);
  return sum;
}
