// Sheets that keep their rows, and cells as text for people.
#include "report/sheet.h"
#include "cli.h"
#include "profile/text.h"
#include <math.h>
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
  for (; *headings; headings++)
    g_ptr_array_add(sheet.headings, (char *)*headings);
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
  for (; fabs(value) >= 999.5 && units[1]; units++)
    value /= 1000;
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
  case CELL_TEXT:
    return printable(cell.text);
  case CELL_COUNT:
    return g_strdup(group_digits(digits, cell.whole));
  case CELL_INDEX:
    return g_strdup_printf("%" G_GINT64_FORMAT, cell.whole);
  case CELL_NANOSECONDS:
    return scaled((double)cell.whole, (const char *[]){" ns", " us", " ms", " s", NULL});
  case CELL_REAL:
    return rounded(cell.real, "");
  case CELL_SHARE:
    return rounded(100 * cell.real, "%");
  case CELL_FACTOR:
    return rounded(cell.real, "x");
  default:
    return g_strdup("");
  }
}
