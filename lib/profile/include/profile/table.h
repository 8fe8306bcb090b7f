// A module's cost table, as the runtime and the tools read it.
#ifndef FLOPMETER_PROFILE_TABLE_H
#define FLOPMETER_PROFILE_TABLE_H

#include "abi/counters.h"
#include "abi/metrics.h"
#include "profile/bytes.h"
#include "profile/format.h"

typedef struct Table Table;

typedef struct {
  const char *file, *function, *library_function; // Empty where unknown.
  unsigned line;
} TablePlace;

typedef struct {
  unsigned count; // Below layout.counters a counter; from there on, a sum.
  Metric metric;
  int64_t amount;
  const TablePlace *place;
  const char *label;
} TableCost;

typedef struct {
  unsigned position;
  ArgumentKind kind;
  const char *name;
} TableArgument;

typedef struct {
  const Table *table;
  unsigned flags;
  const char *symbol, *name;
  uint64_t id, state_offset;
  CounterLayout layout;
  TableArgument *arguments;
  unsigned sum_count, cost_count;
  unsigned *sums; // For each sum its length, then its terms as count << 1 | negative.
  TableCost *costs;
} TableUnit;

struct Table {
  unsigned build, architecture;
  const char *source, *compiler, *flags;
  unsigned unit_count;
  TableUnit *units;
  uint8_t *bytes; // The encoded table, which the strings point into.
  size_t size;
  Buffer blocks; // All that is allocated.
};

// `metrics` translates the table's metric numbers; NULL if they are this build's own.
// Returns NULL if the table is malformed or memory runs out.
Table *table_read(const void *bytes, size_t size, const Metric *metrics, size_t metric_count);
void table_free(Table *table);

// Whether two units are one kernel in the source, built into different objects or for different
// GPUs.
bool same_kernel(const TableUnit *a, const TableUnit *b);
// Whether `wanted` is a demangled name, perhaps without its parameters, template arguments or
// scope.
bool kernel_is_named(const char *name, const char *wanted);

#endif
