// Cells as text, and the two formats for programs.
#include "report/sheet.h"
#include "cli.h"
#include "profile/text.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

Cell real_cell(CellKind kind, double real) {
  return isfinite(real) ? (Cell){kind, .real = real} : (Cell){0};
}

static void fill_from_store(void *store, size_t row, Cell *cells) {
  size_t size = g_array_get_element_size(store);
  memcpy(cells, ((GArray *)store)->data + row * size, size);
}

Sheet sheet_new(const char *const *headings) {
  Sheet sheet = {
      .headings = g_ptr_array_new(), .fill = fill_from_store, .notes = g_ptr_array_new()};
  for (; *headings; headings++) g_ptr_array_add(sheet.headings, (char *)*headings);
  sheet.context = g_array_new(FALSE, FALSE, sheet.headings->len * sizeof(Cell));
  return sheet;
}

void sheet_add_row(Sheet *sheet, const Cell *cells) {
  g_array_append_vals(sheet->context, cells, 1);
  sheet->row_count++;
}

// Three significant digits, without an exponent.
static char *rounded(double value, const char *suffix) {
  double size = fabs(value);
  int decimals = size == 0 || size >= 99.95 ? 0
                 : size >= 9.995            ? 1
                 : size >= 0.9995           ? 2
                                            : MIN(2 - (int)floor(log10(size)), 9);
  return g_strdup_printf("%.*f%s", decimals, value, suffix);
}

static char *scaled(double value, const char *const *units) {
  for (; fabs(value) >= 999.5 && units[1]; units++) value /= 1000;
  return rounded(value, *units);
}

char *si_text(double value) {
  return fabs(value) < 1000
             ? NULL
             : scaled(value, (const char *[]){"", " k", " M", " G", " T", " P", " E", NULL});
}

char *cell_text(Cell cell) {
  char digits[GROUPED_DIGITS_SIZE];
  switch (cell.kind) {
  case CELL_TEXT: return printable(cell.text);
  case CELL_COUNT: return g_strdup(group_digits(digits, cell.whole));
  case CELL_INDEX: return g_strdup_printf("%" G_GINT64_FORMAT, cell.whole);
  case CELL_NANOSECONDS:
    return scaled((double)cell.whole, (const char *[]){" ns", " us", " ms", " s", NULL});
  case CELL_REAL: return rounded(cell.real, "");
  case CELL_SHARE: return rounded(100 * cell.real, "%");
  case CELL_FACTOR: return rounded(cell.real, "x");
  default: return g_strdup("");
  }
}

// A spreadsheet would run text that starts like a formula.
static void append_csv_text(GString *line, const char *text) {
  bool is_quoted = strpbrk(text, ",;\"\r\n");
  if (is_quoted) g_string_append_c(line, '"');
  if (*text && strchr("=+-@\t\r", *text)) g_string_append_c(line, '\'');
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  for (const char *at = valid; *at; at++) {
    if (*at == '"') g_string_append_c(line, '"');
    g_string_append_c(line, *at);
  }
  if (is_quoted) g_string_append_c(line, '"');
}

static void append_csv_cell(GString *line, Cell cell) {
  char digits[32];
  if (cell.kind == CELL_TEXT)
    append_csv_text(line, cell.text);
  else if (cell.kind >= CELL_REAL)
    g_string_append(line, g_ascii_formatd(digits, sizeof digits, "%.6g", cell.real));
  else if (cell.kind != CELL_EMPTY && cell.whole == 0)
    g_string_append_c(line, '0');
  else if (cell.kind != CELL_EMPTY)
    g_string_append_len(line, digits,
                        snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, cell.whole));
}

static void write_csv(const Sheet *sheet) {
  unsigned width = sheet->headings->len;
  g_autofree Cell *cells = g_new(Cell, width);
  g_autoptr(GString) line = g_string_new(NULL);
  for (size_t row = 0; row <= sheet->row_count; row++) {
    if (row > 0) sheet->fill(sheet->context, row - 1, cells);
    for (unsigned i = 0; i < width; i++) {
      append_csv_cell(line, row > 0 ? cells[i] : text_cell(sheet->headings->pdata[i]));
      g_string_append_c(line, i + 1 < width ? ',' : '\n');
    }
    fwrite(line->str, 1, line->len, stdout);
    g_string_truncate(line, 0);
  }
  for (unsigned i = 0; sheet->notes && i < sheet->notes->len; i++)
    tell("%s", (char *)sheet->notes->pdata[i]);
}

json_t *json_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

static json_t *json_cell(Cell cell) {
  return cell.kind == CELL_EMPTY  ? json_null()
         : cell.kind == CELL_TEXT ? json_text(cell.text)
         : cell.kind >= CELL_REAL ? json_real(cell.real)
                                  : json_integer(cell.whole);
}

static void write_json(const Sheet *sheet) {
  enum { STYLE = JSON_ENCODE_ANY | JSON_REAL_PRECISION(6) };
  json_auto_t *members = sheet->extras ? json_copy(sheet->extras) : json_object();
  json_t *notes = json_array(), *value;
  for (unsigned i = 0; sheet->notes && i < sheet->notes->len; i++)
    json_array_append_new(notes, json_text(sheet->notes->pdata[i]));
  json_object_set_new(members, "notes", notes);
  const char *key;
  putchar('{');
  json_object_foreach (members, key, value) {
    printf("\n  \"%s\": ", key);
    json_dumpf(value, stdout, STYLE);
    putchar(',');
  }

  fputs("\n  \"rows\": [", stdout);
  g_autofree Cell *cells = g_new(Cell, sheet->headings->len);
  json_auto_t *object = json_object();
  for (size_t row = 0; row < sheet->row_count; row++) {
    sheet->fill(sheet->context, row, cells);
    for (unsigned i = 0; i < sheet->headings->len; i++)
      json_object_set_new(object, sheet->headings->pdata[i], json_cell(cells[i]));
    fputs(row > 0 ? ",\n    " : "\n    ", stdout);
    json_dumpf(object, stdout, STYLE);
  }
  fputs("\n  ]\n}\n", stdout);
}

void write_sheet(const Sheet *sheet, Format format) {
  static void (*const writers[])(const Sheet *) = {write_table, write_csv, write_json,
                                                   write_markdown, write_latex};
  writers[format](sheet);
}
