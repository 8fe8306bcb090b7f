// The sums come first, then every metric under its own name.
#include "profile/columns.h"
#include <string.h>

#define METRIC_NAME(ID, name) name,
const char *const metric_names[METRIC_COUNT] = {METRICS(METRIC_NAME)};

#define METRIC_COLUMN(ID, name) {name, COLUMN_METRICS, METRIC_##ID, METRIC_##ID},
const Column columns[] = {
    {"launches", COLUMN_LAUNCHES, 0, 0},
    {"threads", COLUMN_THREADS, 0, 0},
    {"flops", COLUMN_METRICS, METRIC_FP64_ADD, METRIC_TENSOR_FP4},
    {"flops_fp64", COLUMN_METRICS, METRIC_FP64_ADD, METRIC_FP64_ATOMIC},
    {"flops_fp32", COLUMN_METRICS, METRIC_FP32_ADD, METRIC_FP32_ATOMIC},
    {"flops_fp16", COLUMN_METRICS, METRIC_FP16_ADD, METRIC_FP16_ATOMIC},
    {"flops_bf16", COLUMN_METRICS, METRIC_BF16_ADD, METRIC_BF16_ATOMIC},
    {"flops_tensor", COLUMN_METRICS, METRIC_TENSOR_FP64, METRIC_TENSOR_FP4},
    {"global_bytes", COLUMN_METRICS, METRIC_GLOBAL_LOAD, METRIC_GLOBAL_ATOMIC},
    {"shared_bytes", COLUMN_METRICS, METRIC_SHARED_LOAD, METRIC_SHARED_ATOMIC},
    {"local_bytes", COLUMN_METRICS, METRIC_LOCAL_LOAD, METRIC_LOCAL_ATOMIC},
    METRICS(METRIC_COLUMN)};
const size_t column_count = sizeof columns / sizeof *columns - (METRIC_COUNT - METRIC_OPEN_CALLS);

const Column *find_column(const char *name) {
  for (size_t i = 0; i < column_count; i++)
    if (!strcmp(columns[i].name, name)) return &columns[i];
  return NULL;
}

bool column_is_measured(const Column *column, unsigned build) {
  if (column->kind != COLUMN_METRICS) return true;
  if (build & BUILD_SOURCE_LEVEL) return metric_is_source_level(column->first);
  return metric_is_detail(column->first) ? build & BUILD_DETAIL
                                         : column->first != METRIC_MATH_CALLS;
}

int64_t column_value(const Column *column, const Totals *totals, bool *overflowed) {
  if (column->kind != COLUMN_METRICS)
    return column->kind == COLUMN_LAUNCHES ? totals->launches : totals->threads;
  int64_t sum = 0;
  for (Metric metric = column->first; metric <= column->last; metric++)
    *overflowed |= __builtin_add_overflow(sum, totals->metrics[metric], &sum);
  return sum;
}
