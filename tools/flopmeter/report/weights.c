// Weighs operations by a paper's own convention, such as divide = 4 and exp = 8.
#include "cli.h"
#include "report/report.h"
#include <string.h>

enum { MAX_WEIGHT = 1000000 };

#define OPERATION_NAME(OP, name, ...) #name,
static const char *const operations[] = {FLOP_OPERATIONS(OPERATION_NAME, ) NULL};

static int64_t weight_of(const GArray *weights, const char *name, int64_t otherwise) {
  FOR_EACH (Weight, weight, weights) {
    if (!strcmp(weight->name, name))
      otherwise = weight->weight;
  }
  return otherwise;
}

GArray *read_weights(const char *text, const Row *total) {
  GArray *weights = NEW_ARRAY(Weight);
  g_auto(GStrv) items = g_strsplit(text, ",", 0);
  for (char **item = items; *item; item++) {
    g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
    int64_t weight;
    if (!parts[0] || !parts[1] ||
        !g_ascii_string_to_signed(g_strstrip(parts[1]), 10, 0, MAX_WEIGHT, &weight, NULL)) {
      die("--weights takes whole numbers, as in div=4,exp=8, not '%s'", *item);
    }
    const char *name = g_strstrip(parts[0]);
    if (!strcmp(name, "divide"))
      name = "div";
    if (!g_strv_contains(operations, name) && !row_named_count(total, METRIC_MATH_CALLS, name)) {
      if (!row_has_build(total, BUILD_SOURCE_LEVEL)) {
        die("'%s' is not one of %s; maths functions are counted as calls only with --level source",
            name, g_strjoinv(", ", (char **)operations));
      }
      tell("warning: no operation or maths function in this profile is called '%s'", name);
    }
    PUSH(Weight, weights, g_strdup(name), weight);
  }
  return weights;
}

int64_t weighted_flops(const Row *row, const GArray *weights) {
  __int128 sum = row_value_of(row, "flops_tensor");
  for (FlopOperation operation = 0; operation < FLOP_OPERATION_COUNT; operation++) {
    for (Precision precision = PRECISION_FP64; precision <= PRECISION_BF16; precision++) {
      sum += (__int128)(row->totals.metrics[flop_metric(precision, operation)] /
                        flops_per_lane(operation)) *
             weight_of(weights, operations[operation], flops_per_lane(operation));
    }
  }
  if (row->named) {
    FOR_EACH (NamedCount, named, row->named) {
      if (named->metric == METRIC_MATH_CALLS)
        sum += (__int128)named->count * weight_of(weights, named->label, 1);
    }
  }
  if (sum > INT64_MAX)
    die("weighted_flops exceeds 2^63 - 1, the largest that flopmeter reports");
  return (int64_t)sum;
}

char *weights_note(const Report *report) {
  bool as_written = row_has_build(report->total, BUILD_SOURCE_LEVEL);
  GString *text =
      g_string_new(as_written ? "In flops, add, subtract, multiply and divide count 1 and a fused "
                                "multiply-add 2; calls of maths functions are listed apart."
                              : "In flops, add, subtract, multiply, divide, square root and each "
                                "hardware approximation count 1, a fused multiply-add 2, a matrix "
                                "instruction 2MNK, and a maths function what it executes.");
  if (!report->weights)
    return g_string_free(text, FALSE);
  g_string_append(text, " In weighted_flops, ");
  FOR_EACH (Weight, weight, report->weights) {
    g_string_append_printf(text, "%s counts %" G_GINT64_FORMAT ", ", weight->name, weight->weight);
  }
  g_string_append(text, as_written ? "any other maths function 1, and the rest as in flops."
                                   : "and the rest as in flops.");
  return g_string_free(text, FALSE);
}
