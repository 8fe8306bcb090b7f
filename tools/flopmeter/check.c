// flopmeter check: compares a profile with formulas, or with another tool's estimates.
#include "check/check.h"
#include "cli.h"
#include "report/report.h"
#include <string.h>

static char *look_up_definition(void *definitions, const char *name, mpq_t value) {
  mpq_srcptr defined = g_hash_table_lookup(definitions, name);
  if (defined)
    mpq_set(value, defined);
  return defined ? NULL : g_strdup_printf("'%s' is not defined by an earlier -D", name);
}

static void define(GHashTable *definitions, const char *text) {
  char *name = g_strstrip(g_strndup(text, strcspn(text, "=")));
  if (!strchr(text, '=') || !g_regex_match_simple("^[A-Za-z_]\\w*$", name, G_REGEX_RAW, 0))
    die("-D takes NAME=VALUE, not '%s'", text);
  if (find_column(name))
    die("-D cannot redefine the column %s", name);
  mpq_ptr value = g_new(__mpq_struct, 1);
  mpq_init(value);
  FormulaError error = {0};
  const Formula *formula = read_formula(text, strcspn(text, "=") + 1, &error);
  if (!formula || !evaluate(formula, look_up_definition, definitions, value, &error))
    die("%s", describe_error(text, &error));
  g_hash_table_insert(definitions, name, value);
}

// GLib wants a blank after -D, which compilers do not.
static char **separate_definitions(char **words) {
  g_autoptr(GStrvBuilder) separated = g_strv_builder_new();
  for (; *words; words++)
    if (g_str_has_prefix(*words, "-D") && (*words)[2])
      g_strv_builder_add_many(separated, "-D", *words + 2, NULL);
    else
      g_strv_builder_add(separated, *words);
  return g_strv_builder_end(separated);
}

int command_check(char **words) {
  char **expectations = NULL;
  char **definitions = NULL;
  char *estimates = NULL;
  char *tolerance = NULL;
  char *format = NULL;
  gboolean over_totals = FALSE;
  gboolean allows_gaps = FALSE;
  const GOptionEntry entries[] = {
      {"expect", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &expectations,
       "Such as 'gemm: flops = 2*m*n*k'; may be repeated", "FORMULA"},
      {"define", 'D', 0, G_OPTION_ARG_STRING_ARRAY, &definitions, "A value for formulas",
       "NAME=VALUE"},
      {"total", 0, 0, G_OPTION_ARG_NONE, &over_totals,
       "Apply formulas to each kernel's totals, not to each launch", NULL},
      {"estimates", 0, 0, G_OPTION_ARG_FILENAME, &estimates,
       "A table with a kernel column and columns such as flops", "FILE.csv"},
      {"tolerance", 0, 0, G_OPTION_ARG_STRING, &tolerance,
       "How far values may differ, such as 1% or 100 (default: 0)", "AMOUNT"},
      {"allow-incomplete", 0, 0, G_OPTION_ARG_NONE, &allows_gaps,
       "Do not fail just because some work is missing from the profile", NULL},
      {"format", 0, 0, G_OPTION_ARG_STRING, &format,
       "For --estimates: table (default), csv, json, markdown or latex", "FORMAT"},
      G_OPTION_ENTRY_NULL};
  words = separate_definitions(words);
  parse_options(&words, "PROFILE...",
                "Formulas may use any column, the kernel's scalar arguments (by name, or as "
                "arg0...), gridDim.x,\n"
                "blockDim.x and so on, + - * / % ^, abs, ceil, floor, log2, min, max, = <= >= < > "
                "and 'within 1%'.\n"
                "The exit status is 0 if all holds, 1 if not or if the profile is incomplete, and "
                "2 for an error.",
                entries, false);
  if (!expectations && !estimates)
    die("nothing to check; give --expect 'KERNEL: flops = FORMULA' or --estimates FILE.csv");
  if (format && expectations)
    die("--format applies only to --estimates");

  Checking checking = {.definitions = g_hash_table_new(g_str_hash, g_str_equal),
                       .has_tolerance = tolerance != NULL,
                       .over_totals = over_totals,
                       .used_columns = g_hash_table_new(NULL, NULL),
                       .format = choose("--format", format, (const char *[]){SHEET_FORMATS, NULL})};
  mpq_init(checking.tolerance.amount);
  if (tolerance && !read_tolerance(tolerance, &checking.tolerance))
    die("--tolerance takes a number or a percentage, such as 100 or 1%%, not '%s'", tolerance);
  for (char **each = definitions; each && *each; each++)
    define(checking.definitions, *each);
  checking.profile = profile_open(words + 1);
  checking.kernels = gather_rows(checking.profile, BY_KERNEL);

  bool holds = true;
  for (char **each = expectations; each && *each; each++)
    holds &= check_expectation(&checking, *each);
  if (estimates)
    holds &= check_estimates(&checking, estimates);
  const Row *total = total_row(checking.profile);
  const GPtrArray *notes = caveats(checking.profile, total, BY_KERNEL);
  for (unsigned i = 0; i < notes->len; i++)
    tell("%s", (char *)notes->pdata[i]);
  Gaps gaps = row_gaps(checking.profile, total, find_column("launches"));
  for (const Column *column = columns; column < columns + column_count; column++)
    if (g_hash_table_contains(checking.used_columns, column))
      gaps |= row_gaps(checking.profile, total, column);
  if (holds && gaps && !allows_gaps) {
    tell("the check fails, as the profile is not complete (%s); --allow-incomplete accepts that",
         gap_status(gaps));
  }
  return holds && (!gaps || allows_gaps) ? 0 : EXIT_DIFFERS;
}
