// Checks one expectation, launch by launch. Where launches were counted as a group, columns stand
// for the group's mean and both sides are averaged over its launches, which for a linear formula
// is the same as comparing sums.
#include "check/check.h"
#include "cli.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { FAILURES_SHOWN = 5 };

typedef struct {
  const Checking *checking;
  const Row *row;
  const TableUnit *unit;
  const Launch *launch; // NULL if it is not known.
  uint64_t divisor;
  GString *used; // The launch's values that the formula used, or NULL.
} Scope;

bool read_count(const Checking *checking, const Row *row, const char *name, mpq_t value,
                char **problem) {
  const Column *column = find_column(name);
  bool is_call = g_str_has_prefix(name, "calls_");
  if (!column && !is_call)
    return false;
  if (is_call)
    column = find_column("math_calls");
  g_hash_table_add(checking->used_columns, (void *)column);
  if (!row_measures(row, column))
    *problem = unmeasured_message(column);
  mpq_set_si(value,
             is_call ? row_named_count(row, METRIC_MATH_CALLS, name + strlen("calls_"))
                     : row_value(row, column),
             1);
  return true;
}

static const char *const geometry_names[] = {"gridDim.x",  "gridDim.y",  "gridDim.z", "blockDim.x",
                                             "blockDim.y", "blockDim.z", "blocks"};

// An index into geometry_names, or past them into the arguments; -1 if the name is neither.
static int find_launch_value(const TableUnit *unit, const char *name) {
  for (unsigned i = 0; i < unit->layout.arguments; i++) {
    char numbered[16];
    snprintf(numbered, sizeof numbered, "arg%u", unit->arguments[i].position);
    if (!strcmp(name, unit->arguments[i].name) || !strcmp(name, numbered))
      return (int)(G_N_ELEMENTS(geometry_names) + i);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(geometry_names); i++)
    if (!strcmp(name, geometry_names[i]))
      return (int)i;
  return -1;
}

static char *read_launch_value(const Scope *scope, size_t index, mpq_t value) {
  const Launch *launch = scope->launch;
  if (!launch) {
    return g_strdup(scope->checking->over_totals
                        ? "with --total, only columns and -D values can be used"
                        : "too many launches were counted together for each one's values to be "
                          "recorded; use --total with -D");
  }
  if (index < G_N_ELEMENTS(geometry_names)) {
    const uint64_t *blocks = launch->blocks;
    const uint64_t *threads = launch->threads;
    const uint64_t geometry[G_N_ELEMENTS(geometry_names)] = {blocks[0],
                                                             blocks[1],
                                                             blocks[2],
                                                             threads[0],
                                                             threads[1],
                                                             threads[2],
                                                             blocks[0] * blocks[1] * blocks[2]};
    mpq_set_ui(value, geometry[index], 1);
    return NULL;
  }
  index -= G_N_ELEMENTS(geometry_names);
  ArgumentKind kind = scope->unit->arguments[index].kind;
  int64_t word = launch->arguments[index];
  double real = argument_as_double(word);
  if (argument_is_ambiguous(kind, word)) {
    return g_strdup(
        "this argument has its top bit set, and the profile does not say whether its type "
        "has a sign; build with 'flopmeter c++', or use a -D value of another name");
  }
  if (kind == ARGUMENT_UNSIGNED)
    mpq_set_ui(value, word, 1);
  else if (kind != ARGUMENT_DOUBLE)
    mpq_set_si(value, word, 1);
  else if (isfinite(real))
    mpq_set_d(value, real);
  else
    return g_strdup("this argument was not a finite number");
  return NULL;
}

static char *unknown_name(const Scope *scope, const char *name) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_autoptr(GString) arguments = g_string_new(NULL);
  for (size_t i = 0; i < column_count; i++)
    g_ptr_array_add(names, (char *)columns[i].name);
  for (size_t i = 0; i < G_N_ELEMENTS(geometry_names); i++)
    g_ptr_array_add(names, (char *)geometry_names[i]);
  for (unsigned i = 0; i < scope->unit->layout.arguments; i++) {
    const TableArgument *argument = &scope->unit->arguments[i];
    g_string_append_printf(arguments, *argument->name ? "%sarg%u or %s" : "%sarg%u%s",
                           i ? ", " : "", argument->position, argument->name);
  }
  return g_strdup_printf(
      "'%s' is not a column (the nearest are %s), a -D value or a scalar argument of %s (%s)", name,
      nearest_names(name, names), scope->row->kernel->label,
      arguments->len ? arguments->str : "it has none");
}

static void list_as_used(GString *used, const char *name, const mpq_t value) {
  g_autofree char *number = number_text(value);
  g_autofree char *item = g_strdup_printf(" %s=%s,", name, number);
  if (!strstr(used->str, item))
    g_string_append(used, item);
}

static char *look_up(void *context, const char *name, mpq_t value) {
  const Scope *scope = context;
  mpq_srcptr defined = g_hash_table_lookup(scope->checking->definitions, name);
  int index = find_launch_value(scope->unit, name);
  char *problem = NULL;
  bool is_argument = index >= (int)G_N_ELEMENTS(geometry_names) && !scope->checking->over_totals;
  if (read_count(scope->checking, scope->row, name, value, &problem)) {
    if (is_argument) {
      return g_strdup_printf(
          "'%s' is both a column and an argument; call the argument arg%u, or rename it", name,
          scope->unit->arguments[index - G_N_ELEMENTS(geometry_names)].position);
    }
    mpz_set_ui(mpq_denref(value), scope->divisor);
    mpq_canonicalize(value);
  } else if (defined && is_argument && scope->launch) {
    problem = g_strdup_printf("'%s' is both a -D value and an argument of the kernel; drop the -D, "
                              "or give it another name",
                              name);
  } else if (defined) {
    mpq_set(value, defined);
  } else if (index < 0) {
    problem = unknown_name(scope, name);
  } else {
    problem = read_launch_value(scope, index, value);
    if (!problem && scope->used)
      list_as_used(scope->used, name, value);
  }
  return problem;
}

typedef struct {
  const char *text;
  Expectation expectation;
  mpq_t sides[2], term;
  uint64_t checked, failed;
  GString *failures;
} Trial;

static void add_sides(Trial *trial, Scope *scope) {
  const Formula *formulas[] = {trial->expectation.left, trial->expectation.right};
  for (int side = 0; side < 2; side++) {
    FormulaError error = {0};
    if (!evaluate(formulas[side], look_up, scope, trial->term, &error))
      die("%s", describe_error(trial->text, &error));
    mpq_add(trial->sides[side], trial->sides[side], trial->term);
  }
}

static void note_failure(Trial *trial, const Row *row, size_t number, uint64_t launches,
                         GString *used) {
  g_autofree char *left = number_text(trial->sides[0]);
  g_autofree char *right = number_text(trial->sides[1]);
  g_autofree char *label = printable(row->kernel->label);
  double ratio = mpq_get_d(trial->sides[0]) / mpq_get_d(trial->sides[1]);
  if (number)
    g_string_append_printf(trial->failures, "      launch %zu of %s", number, label);
  else
    g_string_append_printf(trial->failures, "      %s", label);
  if (launches > 1) {
    g_string_append_printf(trial->failures, " (the mean of %" G_GUINT64_FORMAT " counted together)",
                           launches);
  } else if (used->len > 0) {
    g_string_append_printf(trial->failures, " (%s)",
                           g_string_truncate(used, used->len - 1)->str + 1);
  }
  g_string_append_printf(
      trial->failures, ": %s is %s, expected %s%s%s", trial->expectation.left_text, left,
      trial->expectation.relation ? relation_signs[trial->expectation.relation] : "",
      trial->expectation.relation ? " " : "", right);
  if (isfinite(ratio))
    g_string_append_printf(trial->failures, " (%.6gx)", ratio);
  g_string_append_c(trial->failures, '\n');
}

// `group` is NULL for a kernel's totals.
static void try_row(const Checking *checking, Trial *trial, const Row *row, Group *group,
                    size_t number) {
  g_autoptr(GString) used = g_string_new(NULL);
  uint64_t launches = group ? MAX(group->tally->launches, 1) : 1;
  Scope scope = {checking, row,      group ? group->tally->unit : row->kernel->unit,
                 NULL,     launches, launches == 1 && trial->failed < FAILURES_SHOWN ? used : NULL};
  bool knows_each = group && group->known_launches == launches;
  for (int side = 0; side < 2; side++)
    mpq_set_ui(trial->sides[side], 0, 1);
  for (uint64_t i = 0; i < (knows_each ? launches : 1); i++) {
    Launch launch = knows_each ? group_next_launch(group) : (Launch){0};
    scope.launch = knows_each ? &launch : NULL;
    add_sides(trial, &scope);
  }
  mpq_set_ui(trial->term, knows_each ? launches : 1, 1);
  for (int side = 0; side < 2; side++)
    mpq_div(trial->sides[side], trial->sides[side], trial->term);

  const Expectation *expectation = &trial->expectation;
  trial->checked++;
  if (relation_holds(trial->sides[0], expectation->relation, trial->sides[1],
                     expectation->has_tolerance ? &expectation->tolerance : &checking->tolerance)) {
    return;
  }
  if (trial->failed++ < FAILURES_SHOWN)
    note_failure(trial, row, number, launches, used);
}

bool check_expectation(const Checking *checking, const char *text) {
  Trial trial = {.text = text, .failures = g_string_new(NULL)};
  FormulaError error = {0};
  if (!read_expectation(text, &trial.expectation, &error))
    die("%s", describe_error(text, &error));
  mpq_inits(trial.sides[0], trial.sides[1], trial.term, NULL);

  g_autoptr(GHashTable) matching = g_hash_table_new(NULL, NULL);
  int64_t launches = 0;
  for (unsigned i = 0; i < checking->kernels->len; i++) {
    const Row *row = checking->kernels->pdata[i];
    if (!kernel_matches(row->kernel, trial.expectation.kernel))
      continue;
    g_hash_table_add(matching, (void *)row->kernel);
    launches += row->totals.launches;
    if (checking->over_totals)
      try_row(checking, &trial, row, NULL, 0);
  }
  for (unsigned i = 0; !checking->over_totals && i < checking->profile->groups->len; i++) {
    const GroupEntry *entry = AT(GroupEntry, checking->profile->groups, i);
    g_auto(Group) group = {0};
    group_decode(checking->profile, entry, &group);
    if (!g_hash_table_contains(matching, group.kernel))
      continue;
    g_autoptr(Row) row = row_of_group(entry, &group);
    try_row(checking, &trial, row, &group, i + 1);
  }

  bool holds = trial.checked > 0 && trial.failed == 0,
       are_launches = !checking->over_totals && (int64_t)trial.checked == launches;
  const char *things = checking->over_totals ? "kernel" : are_launches ? "launch" : "group";
  const char *plural = trial.checked == 1 ? "" : are_launches ? "es" : "s";
  printf("%s  %s\n", holds ? "ok  " : "FAIL", printable(text));
  if (trial.checked == 0) {
    printf("      %s\n", printable(no_such_kernel(checking->profile, trial.expectation.kernel)));
  } else if (holds) {
    printf("      holds for %" G_GUINT64_FORMAT " %s%s\n", trial.checked, things, plural);
  } else {
    printf("%s      fails for %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " %s%s\n",
           trial.failures->str, trial.failed, trial.checked, things, plural);
  }
  return holds;
}
