// Tables and text for a terminal. In a pipe nothing is cut, wrapped or coloured.
#include "cli.h"
#include "report/sheet.h"
#include <libsmartcols.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ROWS_AT_A_TIME = 10000, LEAST_TEXT_WIDTH = 12, GAP = 2 };

static size_t terminal_width(void) {
  struct winsize size;
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static bool has_colour(void) {
  const char *refusal = g_getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
         g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void write_title(const char *text) {
  g_autofree char *shown = printable(text);
  size_t width = terminal_width();
  if (width && (size_t)g_utf8_strlen(shown, -1) > width)
    *g_utf8_offset_to_pointer(shown, (long)width) = '\0';
  printf(has_colour() ? "\033[1m%s\033[0m\n" : "%s\n", shown);
}

void write_paragraph(const char *text, unsigned indent) {
  g_autofree char *shown = printable(text);
  g_auto(GStrv) words = g_strsplit(shown, " ", 0);
  size_t width = terminal_width();
  size_t column = 0;
  for (char **word = words; *word; word++) {
    size_t length = g_utf8_strlen(*word, -1);
    if (width && column > 0 && column + 1 + length > width) {
      putchar('\n');
      column = 0;
    }
    unsigned gap = column > 0 ? 1 : indent + (word > words && indent ? 2 : 0);
    printf("%*s%s", (int)gap, "", *word);
    column += gap + length;
  }
  putchar('\n');
}

// Numbers are never cut. Texts lose their ends, the widest first, until the table fits.
static void fit_texts(struct libscols_table *table, size_t *widths, const bool *is_text) {
  size_t columns = scols_table_get_ncols(table);
  size_t total = 0;
  size_t room = terminal_width();
  for (size_t i = 0; i < columns; i++)
    total += widths[i] + (i ? GAP : 0);
  for (; room && total > room; total--) {
    size_t *widest = NULL;
    for (size_t i = 0; i < columns; i++)
      if (is_text[i] && widths[i] > LEAST_TEXT_WIDTH && (!widest || widths[i] > *widest))
        widest = &widths[i];
    if (!widest)
      break;
    --*widest;
  }
  for (size_t row = 0; row < scols_table_get_nlines(table); row++) {
    for (size_t i = 0; i < columns; i++) {
      char *text =
          (char *)scols_cell_get_data(scols_line_get_cell(scols_table_get_line(table, row), i));
      if ((size_t)g_utf8_strlen(text, -1) > widths[i])
        g_strlcpy(g_utf8_offset_to_pointer(text, (long)widths[i] - 3), "...", sizeof "...");
    }
  }
}

static void write_rows(const Sheet *sheet, size_t first, size_t end) {
  unsigned columns = sheet->headings->len;
  struct libscols_table *table = scols_new_table();
  scols_table_set_column_separator(table, "  ");
  scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
  scols_table_enable_colors(table, has_colour());
  g_autofree Cell *cells = g_new(Cell, columns);
  g_autofree size_t *widths = g_new0(size_t, columns);
  g_autofree bool *is_text = g_new0(bool, columns);
  for (unsigned i = 0; i < columns; i++) {
    scols_cell_set_color(scols_column_get_header(scols_table_new_column(
                             table, sheet->headings->pdata[i], 0, SCOLS_FL_RIGHT)),
                         "bold");
    widths[i] = strlen(sheet->headings->pdata[i]);
  }
  for (size_t row = first; row < end; row++) {
    struct libscols_line *line = scols_table_new_line(table, NULL);
    sheet->fill(sheet->context, row, cells);
    if (sheet->ends_in_total && row + 1 == sheet->row_count)
      scols_line_set_color(line, "bold");
    for (unsigned i = 0; i < columns; i++) {
      char *text = cell_text(cells[i]);
      widths[i] = MAX(widths[i], (size_t)g_utf8_strlen(text, -1));
      if (cells[i].kind == CELL_TEXT) {
        is_text[i] = true;
        scols_column_set_flags(scols_table_get_column(table, i), 0);
      }
      scols_line_refer_data(line, i, text);
    }
  }
  fit_texts(table, widths, is_text);
  scols_print_table(table);
  scols_unref_table(table);
}

void write_table(const Sheet *sheet) {
  for (size_t first = 0; first < sheet->row_count; first += ROWS_AT_A_TIME)
    write_rows(sheet, first, MIN(first + ROWS_AT_A_TIME, sheet->row_count));
  for (unsigned i = 0; sheet->notes && i < sheet->notes->len; i++) {
    if (i == 0 && sheet->row_count > 0)
      putchar('\n');
    write_paragraph(sheet->notes->pdata[i], 0);
  }
}
