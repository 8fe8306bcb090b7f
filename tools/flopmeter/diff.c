// flopmeter diff: what changed between two profiles, kernel by kernel.
#include "cli.h"
#include "report/report.h"
#include <math.h>
#include <string.h>

typedef struct {
  Profile *profile;
  GPtrArray *kernels;
  Row *total;
} Side;

static size_t bare_length(const char *label) {
  return 1 + strcspn(label + (*label != '\0'), "(");
}

// By label, or else by a name that is the only one of its kind on both sides, as when a
// parameter was added.
static bool has_same_name(const Row *a, const Row *b) {
  size_t length = bare_length(a->kernel->label);
  return length == bare_length(b->kernel->label) &&
         !strncmp(a->kernel->label, b->kernel->label, length);
}

static unsigned count_namesakes(const Row *row, const GPtrArray *rows, const Row **last) {
  unsigned count = 0;
  for (unsigned i = 0; i < rows->len; i++) {
    if (has_same_name(row, rows->pdata[i])) {
      count++;
      *last = rows->pdata[i];
    }
  }
  return count;
}

static const Row *counterpart(const Row *row, const Side *own, const Side *other) {
  const Row *found = NULL;
  for (unsigned i = 0; i < other->kernels->len; i++)
    if (!strcmp(row->kernel->label, ((Row *)other->kernels->pdata[i])->kernel->label))
      return other->kernels->pdata[i];
  return count_namesakes(row, own->kernels, &found) == 1 &&
                 count_namesakes(row, other->kernels, &found) == 1
             ? found
             : NULL;
}

static void add_change(Sheet *sheet, const char *label, const char *column, CellKind kind,
                       const Row *const rows[2], const int64_t values[2]) {
  double change =
      rows[0] && rows[1] ? ((double)values[1] - (double)values[0]) / (double)values[0] : NAN;
  sheet_add_row(sheet,
                (Cell[]){text_cell(label), text_cell(column),
                         rows[0] ? whole_cell(kind, values[0]) : (Cell){0},
                         rows[1] ? whole_cell(kind, values[1]) : (Cell){0},
                         whole_cell(kind, (int64_t)((uint64_t)values[1] - (uint64_t)values[0])),
                         real_cell(CELL_SHARE, change)});
}

// Maths functions, system calls and unknown operations each have a count under their own name.
static bool compare_named_counts(Sheet *sheet, const char *label, const Row *const rows[2]) {
  bool differs = false;
  for (int side = 0; side < 2; side++) {
    if (!rows[side]->named)
      continue;
    FOR_EACH (NamedCount, named, rows[side]->named) {
      int64_t values[] = {row_named_count(rows[0], named->metric, named->label),
                          row_named_count(rows[1], named->metric, named->label)};
      bool was_seen = side == 1 && values[0] != 0;
      bool is_comparable = named->metric != METRIC_MATH_CALLS || rows[0]->builds == rows[1]->builds;
      if (values[0] == values[1] || values[side] == 0 || was_seen || !is_comparable)
        continue;
      char *column = named->metric == METRIC_MATH_CALLS
                         ? g_strconcat("calls_", named->label, NULL)
                         : g_strdup_printf("%s (%s)", metric_names[named->metric], named->label);
      add_change(sheet, label, column, CELL_COUNT, rows, values);
      differs = true;
    }
  }
  return differs;
}

// Returns whether any count differs. Either row may be NULL.
static bool compare_rows(Sheet *sheet, const char *label, const Row *before, const Row *after,
                         bool in_full) {
  const Row *const rows[] = {before, after};
  bool differs = false;
  for (const Column *column = columns; column < columns + column_count; column++) {
    if ((before && !row_measures(before, column)) || (after && !row_measures(after, column)))
      continue;
    int64_t values[] = {before ? row_value(before, column) : 0,
                        after ? row_value(after, column) : 0};
    differs |= values[0] != values[1];
    bool is_headline = !column_counts_work(column) || !strcmp(column->name, "flops") ||
                       !strcmp(column->name, "global_bytes");
    if (values[0] != values[1] && (in_full || is_headline))
      add_change(sheet, label, column->name, CELL_COUNT, rows, values);
  }
  if (before && after && in_full)
    differs |= compare_named_counts(sheet, label, rows);
  if (before && after && row_is_timed(before) && row_is_timed(after)) {
    add_change(sheet, label, "time_ns", CELL_COUNT, rows,
               (int64_t[]){(int64_t)before->nanoseconds, (int64_t)after->nanoseconds});
  }
  return differs;
}

static Side open_side(char *path, GPtrArray *notes) {
  Side side = {profile_open((char *[]){path, NULL})};
  side.kernels = gather_rows(side.profile, BY_KERNEL);
  side.total = total_row(side.profile);
  const GPtrArray *own = caveats(side.profile, side.total, BY_KERNEL);
  for (unsigned i = 0; i < own->len; i++)
    g_ptr_array_add(notes, g_strdup_printf("%s: %s", path, (char *)own->pdata[i]));
  return side;
}

static char *origin_of(const Row *total) {
  return total->compiler ? g_strdup_printf("%s at level %s", total->compiler, row_level(total))
                         : g_strdup("no counted kernel");
}

static void note_origins(GPtrArray *notes, const Row *before, const Row *after) {
  g_autofree char *old = origin_of(before);
  g_autofree char *new = origin_of(after);
  g_ptr_array_add(notes, !strcmp(old, new)
                             ? g_strdup_printf("Both profiles are of %s.", old)
                             : g_strdup_printf("This compares %s with %s.", old, new));
}

int command_diff(char **words) {
  char *format = NULL;
  gboolean sets_status = FALSE;
  const GOptionEntry entries[] = {{"format", 0, 0, G_OPTION_ARG_STRING, &format,
                                   "table (default), csv, json, markdown or latex", "FORMAT"},
                                  {"exit-code", 0, 0, G_OPTION_ARG_NONE, &sets_status,
                                   "Exit with 1 if any count differs", NULL},
                                  G_OPTION_ENTRY_NULL};
  parse_options(&words, "BEFORE AFTER",
                "Shows the counts and times that changed between two profiles.", entries, false);
  if (g_strv_length(words) != 3)
    die("give two profiles, as in 'flopmeter diff before.flopmeter after.flopmeter'");
  Sheet sheet = sheet_new(
      (const char *[]){"kernel", "column", "before", "after", "difference", "change", NULL});
  Side before = open_side(words[1], sheet.notes);
  Side after = open_side(words[2], sheet.notes);
  note_origins(sheet.notes, before.total, after.total);
  if (row_has_build(before.total, BUILD_DETAIL) != row_has_build(after.total, BUILD_DETAIL)) {
    g_ptr_array_add(sheet.notes,
                    "Only one profile is of --detail, so its columns are not compared.");
  }

  unsigned changed = 0;
  unsigned removed = 0;
  unsigned added = 0;
  for (unsigned i = 0; i < before.kernels->len; i++) {
    const Row *old = before.kernels->pdata[i];
    const Row *new = counterpart(old, &before, &after);
    if (new)
      changed += compare_rows(&sheet, new->kernel->label, old, new, true);
    else
      removed += compare_rows(&sheet, old->kernel->label, old, NULL, false);
  }
  for (unsigned i = 0; i < after.kernels->len; i++) {
    const Row *new = after.kernels->pdata[i];
    if (!counterpart(new, &after, &before))
      added += compare_rows(&sheet, new->kernel->label, NULL, new, false);
  }
  if (MAX(before.kernels->len, after.kernels->len) > 1 || added)
    compare_rows(&sheet, "total", before.total, after.total, false);
  g_ptr_array_add(
      sheet.notes,
      g_strdup_printf("Kernels: %u changed, %u added, %u removed, %u with the same counts.",
                      changed, added, removed, before.kernels->len - changed - removed));
  write_sheet(&sheet, choose("--format", format, (const char *[]){SHEET_FORMATS, NULL}));
  // Counts cannot be called the same if one side lacks what the other has.
  bool gaps_differ = row_gaps(before.profile, before.total, find_column("flops")) !=
                     row_gaps(after.profile, after.total, find_column("flops"));
  return sets_status && (changed + added + removed > 0 || gaps_differ) ? EXIT_DIFFERS : 0;
}
