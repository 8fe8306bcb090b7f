// The columns of a report: those that name a row, the counts, and what is worked out from them.
#include "abi/hardware.h"
#include "cli.h"
#include "report/report.h"
#include <math.h>
#include <string.h>

#define LARGEST_EXACT_DOUBLE 0x1p53

typedef struct {
  const Report *report;
  const Row *row;
  Group *group; // BY_LAUNCH.
  size_t index;
  Verdict verdict;
  bool is_judged;
  GPtrArray *texts; // Freed before the next row.
} Subject;

static Cell owned_text(Subject *subject, char *text) {
  g_ptr_array_add(subject->texts, text);
  return text_cell(text);
}

static const Verdict *verdict_of(Subject *subject) {
  if (!subject->is_judged)
    subject->verdict = judge(subject->row, &subject->report->peaks);
  subject->is_judged = true;
  return &subject->verdict;
}

// Not a number if it is not measured, or lacks so much that no rate can rest on it.
static double count_of(const Subject *subject, const char *name) {
  const Column *column = find_column(name);
  bool lacks_traffic =
      find_gaps(&subject->row->totals, 0, column) & (GAP_UNSIZED_TRANSFERS | GAP_UNTRACED_ACCESSES);
  return row_measures(subject->row, column) && !lacks_traffic
             ? (double)row_value(subject->row, column)
             : NAN;
}

static double time_of(const Subject *subject) {
  return row_is_timed(subject->row) ? (double)subject->row->nanoseconds : NAN;
}

// Empty unless all the launches of a group agree.
static Cell describe_launch(Subject *subject,
                            void (*describe)(GString *, const TableUnit *, const Launch *)) {
  if (!subject->group || subject->group->known_launches != subject->group->tally->launches)
    return (Cell){0};
  Group group = *subject->group;
  g_autoptr(GString) first = g_string_new(NULL);
  g_autoptr(GString) other = g_string_new(NULL);
  for (size_t i = 0; i < group.known_launches; i++) {
    Launch launch = group_next_launch(&group);
    describe(g_string_truncate(i ? other : first, 0), group.tally->unit, &launch);
    if (i && !g_string_equal(first, other))
      return text_cell("various");
  }
  return owned_text(subject, g_strdup(first->str));
}

static void describe_size(GString *text, const uint64_t *size) {
  int shown = 3;
  while (shown > 1 && size[shown - 1] <= 1)
    shown--;
  for (int i = 0; i < shown; i++)
    g_string_append_printf(text, i ? "x%" G_GUINT64_FORMAT : "%" G_GUINT64_FORMAT, size[i]);
}

static void describe_grid(GString *text, const TableUnit *unit G_GNUC_UNUSED,
                          const Launch *launch) {
  describe_size(text, launch->blocks);
}

static void describe_block(GString *text, const TableUnit *unit G_GNUC_UNUSED,
                           const Launch *launch) {
  describe_size(text, launch->threads);
}

static void describe_arguments(GString *text, const TableUnit *unit, const Launch *launch) {
  for (unsigned i = 0; i < unit->layout.arguments; i++) {
    const TableArgument *argument = &unit->arguments[i];
    if (*argument->name)
      g_string_append_printf(text, "%s%s=", i ? " " : "", argument->name);
    else
      g_string_append_printf(text, "%sarg%u=", i ? " " : "", argument->position);
    if (argument->kind == ARGUMENT_DOUBLE) {
      g_string_append_printf(text, "%g", argument_as_double(launch->arguments[i]));
    } else if (argument->kind == ARGUMENT_UNSIGNED) {
      g_string_append_printf(text, "%" G_GUINT64_FORMAT, (uint64_t)launch->arguments[i]);
    } else {
      g_string_append_printf(text, "%" G_GINT64_FORMAT "%s", launch->arguments[i],
                             argument_is_ambiguous(argument->kind, launch->arguments[i]) ? "?"
                                                                                         : "");
    }
  }
}

static Cell library_functions(Subject *subject) {
  const GPtrArray *names = subject->row->library_functions;
  GString *text = g_string_new(NULL);
  for (unsigned i = 0; names && i < names->len; i++)
    g_string_append_printf(text, i ? ", %s" : "%s", (char *)names->pdata[i]);
  return owned_text(subject, g_string_free(text, FALSE));
}

static Cell imbalance(Subject *subject) {
  const Row *row = subject->row;
  double flops = count_of(subject, "flops");
  double processes = subject->report->profile->processes->len;
  return real_cell(CELL_FACTOR,
                   processes * (flops > 0 ? row->most_flops / flops
                                          : row->most_threads / (double)row->totals.threads));
}

static Cell wasted_bytes(Subject *subject) {
  const int64_t *counts = subject->row->totals.metrics;
  double sectors = (double)counts[METRIC_LOAD_SECTORS] + (double)counts[METRIC_STORE_SECTORS] -
                   (double)counts[METRIC_IDEAL_LOAD_SECTORS] -
                   (double)counts[METRIC_IDEAL_STORE_SECTORS];
  return isnan(count_of(subject, "footprint_bytes")) || fabs(sectors) > LARGEST_EXACT_DOUBLE
             ? (Cell){0}
             : whole_cell(CELL_COUNT, SECTOR_BYTES * (int64_t)sectors);
}

#define ROW (subject->row)
#define VERDICT verdict_of(subject)
#define COUNT(name) count_of(subject, name)
#define TIME time_of(subject)
#define ON_ITS_GPU(value) (VERDICT->is_measured ? (value) : NAN)

enum {
  KERNELS = 1 << BY_KERNEL,
  LAUNCHES = 1 << BY_LAUNCH,
  LINES = 1 << BY_LINE,
  FUNCTIONS = 1 << BY_FUNCTION,
  REGIONS = 1 << BY_REGION,
  RANKS = 1 << BY_RANK,
  WHOLE = KERNELS | LAUNCHES | REGIONS | RANKS,
  ALL = WHOLE | LINES | FUNCTIONS
};

typedef enum { ALWAYS, IF_OPTIMISED, IF_DETAIL, IF_WEIGHTED, IF_MERGED } Condition;

// Each has its name, the views that have it, when they do, and its value.
// clang-format off
#define NAMING_FIELDS(X) \
  X(launch, LAUNCHES, ALWAYS, whole_cell(CELL_INDEX, (int64_t)subject->index + 1)) \
  X(kernel, KERNELS | LAUNCHES | LINES | FUNCTIONS, ALWAYS, text_cell(ROW->kernel ? ROW->kernel->label : NULL)) \
  X(region, REGIONS | LAUNCHES, ALWAYS, text_cell(ROW->region && !*ROW->region && !subject->group ? "(none)" : ROW->region)) \
  X(rank, RANKS | LAUNCHES, ALWAYS, ROW->process ? whole_cell(CELL_INDEX, (int64_t)ROW->process->identity.rank) : (Cell){0}) \
  X(host, RANKS, ALWAYS, text_cell(ROW->process ? ROW->process->identity.host : NULL)) \
  X(file, LINES, ALWAYS, text_cell(ROW->place.file)) \
  X(line, LINES, ALWAYS, ROW->place.line ? whole_cell(CELL_INDEX, ROW->place.line) : (Cell){0}) \
  X(function, LINES | FUNCTIONS, ALWAYS, text_cell(ROW->place.function)) \
  X(grid, LAUNCHES, ALWAYS, describe_launch(subject, describe_grid)) \
  X(block, LAUNCHES, ALWAYS, describe_launch(subject, describe_block)) \
  X(arguments, LAUNCHES, ALWAYS, describe_launch(subject, describe_arguments))

#define DERIVED_FIELDS(X) \
  X(weighted_flops, ALL, IF_WEIGHTED, whole_cell(CELL_COUNT, weighted_flops(ROW, subject->report->weights))) \
  X(wasted_bytes, ALL, IF_DETAIL, wasted_bytes(subject)) \
  X(active_lanes, ALL, IF_DETAIL, real_cell(CELL_REAL, COUNT("lane_operations") / COUNT("warp_operations"))) \
  X(flops_per_byte, WHOLE, IF_OPTIMISED, real_cell(CELL_REAL, COUNT("flops") / COUNT("global_bytes"))) \
  X(flops_per_footprint_byte, WHOLE, IF_DETAIL, real_cell(CELL_REAL, COUNT("flops") / COUNT("footprint_bytes"))) \
  X(time_ns, WHOLE, IF_OPTIMISED, isnan(TIME) ? (Cell){0} : whole_cell(CELL_NANOSECONDS, (int64_t)ROW->nanoseconds)) \
  X(gflop_per_s, WHOLE, IF_OPTIMISED, real_cell(CELL_REAL, COUNT("flops") / TIME)) \
  X(requested_gb_per_s, WHOLE, IF_OPTIMISED, real_cell(CELL_REAL, COUNT("global_bytes") / TIME)) \
  X(footprint_gb_per_s, WHOLE, IF_DETAIL, real_cell(CELL_REAL, COUNT("footprint_bytes") / TIME)) \
  X(share_of_peak_flops, WHOLE, IF_OPTIMISED, real_cell(CELL_SHARE, ON_ITS_GPU(VERDICT->flops / TIME))) \
  X(share_of_peak_bandwidth, WHOLE, IF_DETAIL, real_cell(CELL_SHARE, ON_ITS_GPU(VERDICT->footprint / TIME))) \
  X(occupancy, KERNELS | LAUNCHES, IF_OPTIMISED, real_cell(CELL_SHARE, ROW->kernel ? VERDICT->occupancy : NAN)) \
  X(verdict, KERNELS | LAUNCHES, IF_OPTIMISED, text_cell(ROW->kernel ? verdict_name(VERDICT->kind) : NULL)) \
  X(max_gain, KERNELS | LAUNCHES, IF_OPTIMISED, real_cell(CELL_FACTOR, ROW->kernel ? VERDICT->gain : NAN)) \
  X(imbalance, KERNELS | REGIONS, IF_MERGED, imbalance(subject)) \
  X(via, LINES, ALWAYS, library_functions(subject)) \
  X(source, LINES, ALWAYS, text_cell(source_line(&ROW->place))) \
  X(unknown, ALL, ALWAYS, ROW->named ? owned_text(subject, named_counts(ROW, METRIC_UNKNOWN_OPS)) : (Cell){0}) \
  X(device, ALL, ALWAYS, text_cell(ROW->device ? ROW->device->name : NULL)) \
  X(compiler, ALL, ALWAYS, text_cell(ROW->compiler)) \
  X(level, ALL, ALWAYS, text_cell(row_level(ROW))) \
  X(status, ALL, ALWAYS, owned_text(subject, gap_status(row_gaps(subject->report->profile, ROW, NULL))))
// clang-format on

#define DEFINE_GETTER(name, views, condition, value)                                               \
  static Cell cell_for_##name(Subject *subject) {                                                  \
    return value;                                                                                  \
  }
NAMING_FIELDS(DEFINE_GETTER)
DERIVED_FIELDS(DEFINE_GETTER)

typedef struct {
  const char *name;
  unsigned views;
  Condition condition;
  Cell (*get)(Subject *); // NULL for a count:
  const Column *column;
  NamedCount named; // or one with a name of its own.
} Field;

#define FIELD(name, views, condition, value) {#name, views, condition, cell_for_##name},
static const Field naming_fields[] = {NAMING_FIELDS(FIELD)},
                   derived_fields[] = {DERIVED_FIELDS(FIELD)};

static Cell cell_of(const Field *field, Subject *subject) {
  if (field->get)
    return field->get(subject);
  if (!field->column)
    return whole_cell(CELL_COUNT, row_named_count(ROW, field->named.metric, field->named.label));
  return row_measures(ROW, field->column) ? whole_cell(CELL_COUNT, row_value(ROW, field->column))
                                          : (Cell){0};
}

static bool any_build_measures(const Row *total, const Column *column) {
  for (unsigned build = 0; total->builds >> build; build++)
    if (total->builds >> build & 1 && column_is_measured(column, build))
      return true;
  return !total->builds && column_is_measured(column, 0);
}

static void add_applicable(GArray *fields, const Report *report, const Field *candidates,
                           size_t count) {
  const bool holds[] = {[ALWAYS] = true,
                        [IF_OPTIMISED] =
                            any_build_measures(report->total, find_column("global_bytes")),
                        [IF_DETAIL] = row_has_build(report->total, BUILD_DETAIL),
                        [IF_WEIGHTED] = report->weights != NULL,
                        [IF_MERGED] = report->profile->processes->len > 1};
  for (size_t i = 0; i < count; i++)
    if (candidates[i].views >> report->by & 1 && holds[candidates[i].condition])
      g_array_append_vals(fields, &candidates[i], 1);
}

static GArray *all_fields(const Report *report) {
  GArray *fields = NEW_ARRAY(Field);
  add_applicable(fields, report, naming_fields, G_N_ELEMENTS(naming_fields));
  for (const Column *column = columns; column < columns + column_count; column++) {
    if (any_build_measures(report->total, column) &&
        (column_counts_work(column) || WHOLE >> report->by & 1)) {
      PUSH(Field, fields, column->name, .column = column);
    }
  }
  if (report->total->named) {
    FOR_EACH (NamedCount, named, report->total->named) {
      if (named->metric == METRIC_MATH_CALLS || named->metric == METRIC_BLOCK_RUNS) {
        PUSH(Field, fields,
             g_strconcat(named->metric == METRIC_MATH_CALLS ? "calls_" : "runs_",
                         printable(named->label), NULL),
             .named = *named);
      }
    }
  }
  add_applicable(fields, report, derived_fields, G_N_ELEMENTS(derived_fields));
  return fields;
}

typedef struct {
  const Report *report;
  const GPtrArray *rows;
  size_t count; // Of ordinary rows.
  bool ends_in_total;
  GArray *fields;
  GPtrArray *texts;
} View;

static Cell *cell_named(const View *view, Cell *cells, const char *name, Cell *otherwise) {
  for (unsigned i = 0; i < view->fields->len; i++)
    if (!strcmp(AT(Field, view->fields, i)->name, name))
      return &cells[i];
  return otherwise;
}

// For programs, which would not read a note: a row for each kernel that was not counted, or one
// that says why there is nothing.
static void fill_caveat(const View *view, size_t index, Cell *cells) {
  const Profile *profile = view->report->profile;
  Cell unused;
  memset(cells, 0, view->fields->len * sizeof *cells);
  if (index == profile->uncounted->len) {
    *cell_named(view, cells, "status", cells) = text_cell("incomplete");
    return;
  }
  const Uncounted *kernel = AT(Uncounted, profile->uncounted, index);
  *cell_named(view, cells, "kernel", cells) = text_cell(kernel->name);
  *cell_named(view, cells, "status", &unused) = text_cell("not counted");
  if (!kernel->launches)
    return;
  *cell_named(view, cells, "launches", &unused) = whole_cell(CELL_COUNT, (int64_t)kernel->launches);
  *cell_named(view, cells, "time_ns", &unused) =
      whole_cell(CELL_NANOSECONDS, (int64_t)kernel->nanoseconds);
}

static void fill_row(void *context, size_t index, Cell *cells) {
  const View *view = context;
  const Report *report = view->report;
  g_ptr_array_set_size(view->texts, 0);
  if (index >= view->count && !view->ends_in_total) {
    fill_caveat(view, index - view->count, cells);
    return;
  }
  g_auto(Group) group = {0};
  g_autoptr(Row) of_group = NULL;
  Subject subject = {.report = report, .row = report->total, .index = index, .texts = view->texts};
  if (index < view->count && view->rows) {
    subject.row = view->rows->pdata[index];
  } else if (index < view->count) {
    const GroupEntry *entry = AT(GroupEntry, report->profile->groups, index);
    subject.group = &group;
    group_decode(report->profile, entry, &group);
    of_group = row_of_group(entry, &group);
    subject.row = of_group;
  }
  for (unsigned i = 0; i < view->fields->len; i++)
    cells[i] = cell_of(AT(Field, view->fields, i), &subject);
  if (index == view->count)
    cells[0] = text_cell("total");
}

static bool is_blank_throughout(const View *view, const Field *field) {
  enum { ENOUGH_ROWS = 10000 };

  g_autoptr(GArray) alone = g_array_append_vals(NEW_ARRAY(Field), field, 1);
  View narrow = {view->report, view->rows, view->count, false, alone, view->texts};
  if (!view->rows && field->column)
    return row_value(view->report->total, field->column) == 0;
  for (size_t i = 0; i < view->count; i++) {
    Cell cell;
    fill_row(&narrow, i, &cell);
    if (i == ENOUGH_ROWS ||
        (cell.kind != CELL_EMPTY &&
         (cell.kind == CELL_TEXT || cell.kind >= CELL_REAL || cell.whole != 0))) {
      return false;
    }
  }
  return true;
}

static void choose_fields(View *view, const GArray *all, const char *names) {
  g_auto(GStrv) wanted = g_strsplit(names, ",", 0);
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  FOR_EACH (Field, field, all) {
    g_ptr_array_add(known, (char *)field->name);
  }
  for (char **each = wanted; *each; each++) {
    bool is_optional = *g_strstrip(*each) == '?', found = false;
    FOR_EACH (Field, field, all) {
      if (!g_pattern_match_simple(*each + is_optional, field->name))
        continue;
      found = true;
      if (!is_optional || !is_blank_throughout(view, field))
        g_array_append_vals(view->fields, field, 1);
    }
    if (found || is_optional)
      continue;
    if (find_column(*each) && !any_build_measures(view->report->total, find_column(*each)))
      die("%s", unmeasured_message(find_column(*each)));
    die("this view has no column '%s'; the nearest are %s", *each, nearest_names(*each, known));
  }
  if (view->fields->len == 0)
    die("--columns names no column");
}

Sheet report_sheet(const Report *report, const GPtrArray *rows, const char *names, Format format) {
  View *view = g_new(View, 1);
  *view = (View){.report = report,
                 .rows = rows ? rows : report->rows,
                 .texts = g_ptr_array_new_with_free_func(g_free)};
  view->count = view->rows ? view->rows->len : report->profile->groups->len;
  g_autoptr(GArray) all = all_fields(report);
  view->fields = names ? NEW_ARRAY(Field) : g_array_ref(all);
  if (names)
    choose_fields(view, all, names);

  bool for_programs = format == FORMAT_CSV || format == FORMAT_JSON;
  const Profile *profile = report->profile;
  size_t extra = !for_programs
                     ? 0
                     : profile->uncounted->len + (view->count == 0 && profile->problems->len > 0);
  if (names && format == FORMAT_CSV && view_gaps(profile, report->total, report->by, NULL) &&
      !strstr(names, "status")) {
    choose_fields(view, all, "status");
  }
  view->ends_in_total =
      !for_programs && !rows && view->count > 1 && AT(Field, view->fields, 0)->get;
  Sheet sheet = {.headings = g_ptr_array_new(),
                 .row_count = view->count + extra + view->ends_in_total,
                 .fill = fill_row,
                 .context = view,
                 .ends_in_total = view->ends_in_total};
  FOR_EACH (Field, field, view->fields) {
    g_ptr_array_add(
        sheet.headings,
        (char *)(!for_programs && !strcmp(field->name, "time_ns") ? "time" : field->name));
  }
  return sheet;
}
