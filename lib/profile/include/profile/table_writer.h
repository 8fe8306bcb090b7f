// A cost table as the pass drafts it, and its encoding. Texts are indices into the draft's strings.
#ifndef FLOPMETER_PROFILE_TABLE_WRITER_H
#define FLOPMETER_PROFILE_TABLE_WRITER_H

#include "profile/table.h"

// Where a cost is booked. All but the line are indices of strings.
typedef struct {
  unsigned file, line, function, library_function;
} Place;

// Names a count in a unit's table: a counter, or a sum of earlier counts.
typedef struct {
  unsigned index;
  bool is_sum;
} Count;

typedef struct {
  Count count;
  bool negative;
} Term;

// Each time that `count` goes up by one, `metric` goes up by `amount`.
typedef struct {
  Count count;
  Metric metric;
  int64_t amount;
  unsigned place, label;
} Cost;

typedef struct {
  unsigned position;
  ArgumentKind kind;
  unsigned name;
} ArgumentDraft;

typedef struct {
  unsigned flags, symbol, name;
  uint64_t id, state_offset;
  CounterLayout layout;
  ArgumentDraft arguments[MAX_ARGUMENTS];
  const unsigned *sum_lengths;
  size_t sum_count;
  const Term *terms; // Those of all sums, end to end.
  const Cost *costs;
  size_t cost_count;
} UnitDraft;

typedef struct {
  const char *const *strings;
  size_t string_count;
  unsigned build, architecture;
  unsigned source, compiler, flags;
  const Place *places;
  size_t place_count;
  const UnitDraft *units;
  size_t unit_count;
} TableDraft;

void table_write(Buffer *out, const TableDraft *table);

#endif
