// Sums a profile into rows: by kernel, launch, line, function, region or rank.
#ifndef FLOPMETER_COMMAND_RESULTS_ROWS_H
#define FLOPMETER_COMMAND_RESULTS_ROWS_H

#include "results/profile.h"

typedef enum { BY_KERNEL, BY_LAUNCH, BY_LINE, BY_FUNCTION, BY_REGION, BY_RANK } Grouping;

// A count with a name of its own: an unknown operation, a system call or a maths function.
typedef struct {
  Metric metric;
  const char *label;
  int64_t count;
} NamedCount;

#define MIXED "mixed"

typedef struct {
  const Kernel *kernel; // NULL where a row covers several.
  const char *region;
  const Process *process;
  TablePlace place;
  GPtrArray *library_functions; // Those that a line calls, or NULL.

  Totals totals;
  GArray *named;
  unsigned builds;      // A bit for each combination of BUILD_ flags among its kernels.
  const char *compiler; // Or MIXED.
  const DeviceRecord *device;

  uint64_t nanoseconds;
  bool lacks_times;
  uint64_t block_threads, blocks, registers, shared_bytes; // Of its largest launch.

  GHashTable *tallies; // Unit to Tally, while it is being gathered and for splitting it later.
  double most_flops, most_threads; // In any one process.
} Row;

Row *row_new(void);
void row_free(Row *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Row, row_free)

// Not for BY_LAUNCH, whose rows are made one at a time. The busiest come first, but lines are in
// order.
GPtrArray *gather_rows(Profile *profile, Grouping by);
// The rows of one kernel BY_LINE or BY_FUNCTION.
GPtrArray *split_row(const Row *kernel, Grouping by);
Row *row_of_group(const GroupEntry *entry, Group *group);
Row *total_row(Profile *profile);

// These end the command if a total overflows.
int64_t row_value(const Row *row, const Column *column);
int64_t row_value_of(const Row *row, const char *column);
bool row_measures(const Row *row, const Column *column);
// Says how to get a column that a row does not measure.
char *unmeasured_message(const Column *column);
// What one column of a row lacks, or any if `column` is NULL.
Gaps row_gaps(const Profile *profile, const Row *row, const Column *column);
// The same for a whole view, given the profile's total.
Gaps view_gaps(const Profile *profile, const Row *total, Grouping by, const Column *column);
// Its name, or MIXED. NULL if nothing ran.
const char *row_level(const Row *row);
bool row_has_build(const Row *row, unsigned flag);
int64_t row_named_count(const Row *row, Metric metric, const char *label);

static inline bool row_is_timed(const Row *row) {
  return !row->lacks_times && row->nanoseconds > 0;
}

#endif
