// The busiest kernels, and then every gap in the counts.
#include "core/summary.h"
#include "core/totals.h"
#include "gpu/timing.h"
#include "profile/gaps.h"
#include "profile/job.h"
#include "profile/levels.h"
#include "profile/text.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ROWS = 20, NAME_WIDTH = 40, SHOWN_COLUMNS = 4, MAX_NAMED = 8 };

typedef struct {
  const TableUnit *unit;
  Totals totals;
} Row;

typedef struct {
  FILE *out;
  Buffer rows;
  Totals totals;
  unsigned build;
  const Table *table; // That of some kernel.
  bool is_mixed;      // Another is of a different compiler or level.
  Gaps gaps;
  const char *named[MAX_NAMED]; // Unknown operations, or kernels that were not counted.
  unsigned named_count;
  uint64_t all_time, uncounted_time;
} Summary;

static int64_t value_of(const Column *column, Totals *totals) {
  return column_value(column, totals, &totals->overflowed);
}

static void add_name(Summary *summary, const char *name) {
  for (unsigned i = 0; i < summary->named_count; i++)
    if (!strcmp(summary->named[i], name))
      return;
  if (summary->named_count < MAX_NAMED)
    summary->named[summary->named_count++] = name;
}

static void print_names(Summary *summary) {
  for (unsigned i = 0; i < summary->named_count; i++)
    fprintf(summary->out, "%s%s", i ? ", " : " ", summary->named[i]);
  fputs(summary->named_count == MAX_NAMED ? ", ...\n" : "\n", summary->out);
  summary->named_count = 0;
}

static void name_unknown(void *summary, const TableCost *cost, int64_t total) {
  if (cost->metric == METRIC_UNKNOWN_OPS && total)
    add_name(summary, cost->label);
}

static bool same_origin(const Table *a, const Table *b) {
  return level_of(a->build) == level_of(b->build) && !strcmp(a->compiler, b->compiler);
}

// The compiler's version is left to the report.
static void print_origin(const Summary *summary) {
  const Table *table = summary->table;
  if (summary->is_mixed) {
    fputs(" (mixed compilers or levels)", summary->out);
  } else if (table) {
    fprintf(summary->out, " (%.*s, level %s)", (int)strcspn(table->compiler, " "), table->compiler,
            level_names[level_of(table->build)]);
  }
}

static void add_region_totals(void *context, const RegionTotals *totals) {
  Summary *summary = context;
  const TableUnit *unit = totals->tally->unit;
  size_t row = 0;
  size_t count = BUFFER_COUNT(Row, summary->rows);
  while (row < count && !same_kernel(BUFFER_ITEMS(Row, summary->rows)[row].unit, unit))
    row++;
  if (row == count)
    put_bytes(&summary->rows, &(Row){.unit = unit}, sizeof(Row));
  if (!summary->rows.failed)
    totals_add_tally(&BUFFER_ITEMS(Row, summary->rows)[row].totals, totals->tally);
  totals_add_tally(&summary->totals, totals->tally);
  if (totals->is_mixed)
    summary->gaps |= GAP_MIXED_REGIONS;
  summary->build |= unit->table->build;
  summary->is_mixed |= summary->table && !same_origin(summary->table, unit->table);
  summary->table = unit->table;
  tally_visit(totals->tally, name_unknown, summary);
}

static int busier_first(const void *left, const void *right) {
  Row a = *(const Row *)left;
  Row b = *(const Row *)right;
  const Column *keys[] = {find_column("flops"), find_column("global_bytes")};
  for (size_t i = 0; i < sizeof keys / sizeof(const Column *); i++) {
    int64_t first = value_of(keys[i], &a.totals);
    int64_t second = value_of(keys[i], &b.totals);
    if (first != second)
      return first > second ? -1 : 1;
  }
  return strcmp(a.unit->name, b.unit->name);
}

static void print_row(const Summary *summary, const char *name, int name_width,
                      const Column **shown, const int *widths, Totals *totals) {
  bool fits = (int)strlen(name) <= name_width;
  fprintf(summary->out, "  %-*.*s%s", fits ? name_width : 0, fits ? name_width : name_width - 3,
          name, fits ? "" : "...");
  for (int i = 0; i < SHOWN_COLUMNS; i++) {
    char text[GROUPED_DIGITS_SIZE];
    fprintf(summary->out, "  %*s", widths[i],
            totals ? group_digits(text, value_of(shown[i], totals)) : shown[i]->name);
  }
  fputc('\n', summary->out);
}

static void print_table(Summary *summary) {
  bool as_written = summary->build & BUILD_SOURCE_LEVEL;
  const Column *shown[SHOWN_COLUMNS] = {find_column("launches"), find_column("flops"),
                                        find_column(as_written ? "int_ops" : "global_bytes"),
                                        find_column(as_written ? "math_calls" : "shared_bytes")};
  Row *rows = BUFFER_ITEMS(Row, summary->rows);
  size_t count = BUFFER_COUNT(Row, summary->rows);
  size_t name_width = strlen("kernel");
  int widths[SHOWN_COLUMNS];
  for (int i = 0; i < SHOWN_COLUMNS; i++) {
    char text[GROUPED_DIGITS_SIZE];
    size_t digits = strlen(group_digits(text, value_of(shown[i], &summary->totals)));
    size_t letters = strlen(shown[i]->name);
    widths[i] = (int)(digits > letters ? digits : letters);
  }
  if (summary->totals.overflowed)
    fputs("flopmeter: error: a total exceeds 2^63 - 1\n", summary->out);
  if (summary->totals.overflowed || count == 0)
    return;

  qsort(rows, count, sizeof *rows, busier_first);
  for (size_t i = 0; i < count && i < MAX_ROWS; i++)
    if (strlen(rows[i].unit->name) > name_width)
      name_width = strlen(rows[i].unit->name);
  int width = name_width < NAME_WIDTH ? (int)name_width : NAME_WIDTH;
  print_row(summary, "kernel", width, shown, widths, NULL);
  for (size_t i = 0; i < count && i < MAX_ROWS; i++)
    print_row(summary, rows[i].unit->name, width, shown, widths, &rows[i].totals);
  if (count > MAX_ROWS)
    fprintf(summary->out, "  and %zu more\n", count - MAX_ROWS);
  if (count > 1)
    print_row(summary, "total", width, shown, widths, &summary->totals);
}

static void add_time(void *summary, const KernelTime *time) {
  ((Summary *)summary)->all_time += time->nanoseconds;
}

static void add_uncounted(void *context, const char *symbol, uint64_t nanoseconds) {
  Summary *summary = context;
  summary->uncounted_time += nanoseconds;
  add_name(summary, symbol);
}

static void print_uncounted(Summary *summary) {
  for_each_kernel_time(add_time, summary);
  for_each_uncounted(add_uncounted, summary);
  if (summary->named_count == 0)
    return;
  fputs("flopmeter: warning: not counted", summary->out);
  if (summary->uncounted_time) {
    fprintf(summary->out, " (%.1f%% of kernel time)",
            100.0 * (double)summary->uncounted_time / (double)summary->all_time);
  }
  fputc(':', summary->out);
  print_names(summary);
}

static void print_caveats(Summary *summary) {
  FILE *out = summary->out;
  char text[GROUPED_DIGITS_SIZE];
  const int64_t *metrics = summary->totals.metrics;
  Gaps gaps = find_gaps(&summary->totals, summary->gaps, NULL);
  if (gaps & GAP_UNKNOWN_OPERATIONS) {
    if (metrics[METRIC_OPEN_CALLS])
      add_name(summary, UNCOUNTED_CALL_LABEL);
    fprintf(out, "flopmeter: warning: %s operations of unknown cost:",
            group_digits(text, metrics[METRIC_UNKNOWN_OPS]));
    print_names(summary);
  }
  if (gaps & GAP_UNSIZED_TRANSFERS) {
    fprintf(out, "flopmeter: warning: byte totals lack %s transfers of unknown size\n",
            group_digits(text, metrics[METRIC_UNSIZED_TRANSFERS]));
  }
  if (gaps & GAP_UNTRACED_ACCESSES) {
    fprintf(out, "flopmeter: warning: sectors, conflicts and footprint lack %s accesses\n",
            group_digits(text, metrics[METRIC_UNTRACED_ACCESSES]));
  }
  if (gaps & GAP_SHARED_FOOTPRINT)
    fputs("flopmeter: warning: launches overlapped, so the footprint is an upper bound\n", out);
  if (gaps & GAP_MIXED_REGIONS)
    fputs("flopmeter: warning: some launches could not be given to their regions\n", out);
  print_uncounted(summary);
  if (gaps & GAP_UNBALANCED)
    fputs("flopmeter: INCOMPLETE: a kernel was still running when its counters were read\n", out);
  for (size_t i = 0; profile_noted(NOTE_INCOMPLETE, i); i++)
    fprintf(out, "flopmeter: INCOMPLETE: %s\n", profile_noted(NOTE_INCOMPLETE, i));
}

// In one write, so that the summaries of several processes do not mingle.
void print_summary(const char *profile) {
  char *text = NULL;
  size_t size = 0;
  Summary summary = {.out = open_memstream(&text, &size)};
  if (!summary.out)
    return;
  for_each_region_totals(add_region_totals, &summary);
  JobPlace job = job_place();
  bool in_full = number_setting("FLOPMETER_SUMMARY", job.rank == 0);
  const Device *device = NULL;
  for (int i = MAX_CONTEXTS; i-- > 0;)
    device = runtime.devices[i] ? runtime.devices[i] : device;
  if (in_full) {
    fprintf(summary.out, "flopmeter: %s on %s",
            summary.rows.size ? "counted" : "no counted kernel ran",
            device && *device->name ? device->name : "the GPU");
    print_origin(&summary);
    if (job.ranks > 1)
      fprintf(summary.out, ", rank %lu of %lu", job.rank, job.ranks);
    fputc('\n', summary.out);
    print_table(&summary);
  }
  print_caveats(&summary);
  if (in_full && profile)
    fprintf(summary.out, "flopmeter: profile written to %s\n", relative_path(profile));
  if (fclose(summary.out) == 0)
    dprintf(STDERR_FILENO, "%s", text);
  free(text);
  buffer_clear(&summary.rows);
}
