// The header is the first row that names a kernel column and a count. The separator is whichever
// gives such a row. A number that could be read in two ways is an error, never a guess.
#include "check/estimates.h"
#include "profile/columns.h"
#include <csv.h>
#include <string.h>

static void add_field(void *text, size_t size, void *rows) {
  GPtrArray *row = ((GPtrArray *)rows)->pdata[((GPtrArray *)rows)->len - 1];
  GString *field = g_string_new_len(text, (ssize_t)size);
  g_string_replace(field, "\xc2\xa0", " ", 0);     // No-break space.
  g_string_replace(field, "\xe2\x80\xaf", " ", 0); // Narrow no-break space.
  g_ptr_array_add(row, g_strstrip(g_string_free(field, FALSE)));
}

static void add_row(int terminator G_GNUC_UNUSED, void *rows) {
  g_ptr_array_add(rows, g_ptr_array_new_with_free_func(g_free));
}

static GPtrArray *split_rows(const char *text, size_t size, char separator) {
  GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GString) lines = g_string_new_len(text, (ssize_t)size);
  g_string_replace(lines, "\r\n", "\n", 0);
  struct csv_parser parser;
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, separator);
  add_row(0, rows);
  csv_parse(&parser, lines->str, lines->len, add_field, add_row, rows);
  csv_fini(&parser, add_field, add_row, rows);
  csv_free(&parser);
  return rows;
}

static char *plain_heading(const char *heading) {
  return g_strdelimit(g_ascii_strdown(heading, -1), " -", '_');
}

static bool is_count(const char *heading) {
  return find_column(heading) || g_str_has_prefix(heading, "calls_");
}

static bool is_kernel(const char *heading) {
  return g_strv_contains((const char *[]){"kernel", "kernel_name", "kernels", "name", NULL},
                         heading);
}

static bool is_header(const GPtrArray *row) {
  bool has_kernel = false, has_count = false;
  for (unsigned i = 0; i < row->len; i++) {
    g_autofree char *heading = plain_heading(row->pdata[i]);
    has_kernel |= is_kernel(heading);
    has_count |= is_count(heading);
  }
  return has_kernel && has_count;
}

static bool matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

// Returns NULL, or what is wrong with the number.
static const char *read_number(const char *text, char separator, mpq_t value, mpq_t rounding) {
  // Where commas separate fields, a point is a decimal mark and a comma is not.
  bool has_one_group = matches("^[1-9]\\d{0,2}[.,]\\d{3}$", text);
  if (has_one_group && (separator != ',' || strchr(text, '.')))
    return "which could be thousands or a decimal; write it without separators";
  bool points_group = matches("^[1-9]\\d{0,2}(\\.\\d{3})+(,\\d+)?$", text);
  bool others_group =
      matches("^[1-9]\\d{0,2}(([ ']\\d{3})+([.,]\\d+)?|(,\\d\\d)*(,\\d{3})+(\\.\\d+)?)$", text);
  g_autoptr(GString) plain = g_string_new(text + (*text == '+'));
  if (points_group)
    g_string_replace(plain, ".", "", 0);
  if (others_group && !strpbrk(text, " '"))
    g_string_replace(plain, ",", "", 0);
  if (others_group) {
    g_string_replace(plain, " ", "", 0);
    g_string_replace(plain, "'", "", 0);
  }
  g_string_replace(plain, ",", ".", 0);
  const char *end = read_decimal(plain->str, value);
  const char *exponent = strpbrk(plain->str, "eE");
  if (!end || *end)
    return "which is not a number; write it like 1200000000 or 1.2E+09";
  // One digit is what %g leaves of a round number, and no sign of rounding.
  if (!exponent || exponent - plain->str == 1)
    return NULL;
  for (char *at = plain->str; at < exponent; at++)
    if (*at != '.')
      *at = at + 1 == exponent ? '1' : '0';
  read_decimal(plain->str, rounding);
  mpq_div_2exp(rounding, rounding, 1);
  return NULL;
}

// 'flopmeter static' also writes "1..5", "1.. (depends on data)" and "depends on data".
static const char *read_value(const char *text, char separator, Estimate *estimate) {
  if (!strcmp(text, "depends on data"))
    text = "0..";
  const char *dots = strstr(text, "..");
  g_autofree char *first = g_strndup(text, dots ? (size_t)(dots - text) : strlen(text));
  const char *problem = read_number(first, separator, estimate->least, estimate->rounding);
  estimate->is_range = dots != NULL;
  estimate->is_unbounded = dots && (!dots[2] || dots[2] == ' ');
  mpq_set(estimate->most, estimate->least);
  return problem || !dots || estimate->is_unbounded
             ? problem
             : read_number(dots + 2, separator, estimate->most, estimate->rounding);
}

static void clear_estimate(void *data) {
  Estimate *estimate = data;
  g_free(estimate->kernel);
  g_free(estimate->column);
  mpq_clears(estimate->least, estimate->most, estimate->rounding, NULL);
}

static const char *field_at(const GPtrArray *row, unsigned index) {
  return index < row->len ? row->pdata[index] : "";
}

typedef struct {
  GPtrArray *headings;
  unsigned kernel, part;
  char separator;
} Layout;

static char *read_row(const Layout *layout, const GPtrArray *row, unsigned number,
                      GArray *estimates) {
  const char *kernel = field_at(row, layout->kernel);
  const char *part = field_at(row, layout->part);
  Extent extent = !strcmp(part, "per launch")   ? FOR_EACH_LAUNCH
                  : !strcmp(part, "per thread") ? FOR_EACH_THREAD
                                                : FOR_ALL_LAUNCHES;
  if (is_header(row) || g_str_has_prefix(part, "loop") || !strcmp(part, "straight-line"))
    return NULL;
  for (unsigned i = 0; i < row->len; i++) {
    const char *text = row->pdata[i];
    const char *heading = field_at(layout->headings, i);
    if (*text && i >= layout->headings->len) {
      return g_strdup_printf(
          "row %u has more fields than the header; put quotes round any with a '%c' in it", number,
          layout->separator);
    }
    if (!*text || !is_count(heading))
      continue;
    if (!*kernel)
      return g_strdup_printf("row %u has an estimate but no kernel", number);
    PUSH(Estimate, estimates, g_strdup(kernel), g_strdup(heading), number, extent);
    Estimate *estimate = AT(Estimate, estimates, estimates->len - 1);
    mpq_inits(estimate->least, estimate->most, estimate->rounding, NULL);
    const char *problem = read_value(text, layout->separator, estimate);
    if (problem)
      return g_strdup_printf("row %u has '%s' for %s, %s", number, text, heading, problem);
  }
  return NULL;
}

static GArray *read_table(const GPtrArray *rows, unsigned header, char separator,
                          GPtrArray *ignored, char **error) {
  g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
  Layout layout = {headings, G_MAXUINT, G_MAXUINT, separator};
  const GPtrArray *written = rows->pdata[header];
  for (unsigned i = 0; i < written->len; i++) {
    char *heading = plain_heading(written->pdata[i]);
    if (is_kernel(heading) && (layout.kernel == G_MAXUINT || !strcmp(heading, "kernel")))
      layout.kernel = i;
    else if (!strcmp(heading, "part"))
      layout.part = i;
    else if (*heading && !is_count(heading) && !g_str_has_prefix(heading, "ptx_"))
      g_ptr_array_add(ignored, g_strdup(written->pdata[i]));
    g_ptr_array_add(headings, heading);
  }
  g_autoptr(GArray) estimates = NEW_ARRAY(Estimate);
  g_array_set_clear_func(estimates, clear_estimate);
  for (unsigned i = header + 1; i < rows->len && !*error; i++)
    *error = read_row(&layout, rows->pdata[i], i + 1, estimates);
  if (!*error && estimates->len == 0)
    *error = g_strdup("it has a header but no estimates");
  return *error ? NULL : g_steal_pointer(&estimates);
}

GArray *read_estimates(const char *text, size_t size, GPtrArray *ignored, char **error) {
  if (memchr(text, 0, size)) {
    *error = g_strdup("it is not UTF-8 text; save it from the spreadsheet as 'CSV UTF-8'");
    return NULL;
  }
  size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
  for (const char *separator = ",;\t|"; *separator; separator++) {
    g_autoptr(GPtrArray) rows = split_rows(text + mark, size - mark, *separator);
    for (unsigned i = 0; i < rows->len; i++)
      if (is_header(rows->pdata[i]))
        return read_table(rows, i, *separator, ignored, error);
  }
  *error = g_strdup("no row has the headings 'kernel' and a column such as 'flops', separated by "
                    "commas, semicolons or tabs");
  return NULL;
}
