// The two formats for programs: CSV and JSON.
#include "cli.h"
#include "report/sheet.h"
#include <stdio.h>
#include <string.h>

// A spreadsheet would run text that starts like a formula.
static void append_csv_text(GString *line, const char *text) {
  bool is_quoted = strpbrk(text, ",;\"\r\n");
  if (is_quoted)
    g_string_append_c(line, '"');
  if (*text && strchr("=+-@\t\r", *text))
    g_string_append_c(line, '\'');
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  for (const char *at = valid; *at; at++) {
    if (*at == '"')
      g_string_append_c(line, '"');
    g_string_append_c(line, *at);
  }
  if (is_quoted)
    g_string_append_c(line, '"');
}

static void append_csv_cell(GString *line, Cell cell) {
  char digits[32];
  if (cell.kind == CELL_TEXT) {
    append_csv_text(line, cell.text);
  } else if (cell.kind >= CELL_REAL) {
    g_string_append(line, g_ascii_formatd(digits, sizeof digits, "%.6g", cell.real));
  } else if (cell.kind != CELL_EMPTY && cell.whole == 0) {
    g_string_append_c(line, '0');
  } else if (cell.kind != CELL_EMPTY) {
    g_string_append_len(line, digits,
                        snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, cell.whole));
  }
}

void write_csv(const Sheet *sheet) {
  unsigned width = sheet->headings->len;
  g_autofree Cell *cells = g_new(Cell, width);
  g_autoptr(GString) line = g_string_new(NULL);
  for (size_t row = 0; row <= sheet->row_count; row++) {
    if (row > 0)
      sheet->fill(sheet->context, row - 1, cells);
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
  if (cell.kind == CELL_EMPTY)
    return json_null();
  if (cell.kind == CELL_TEXT)
    return json_text(cell.text);
  return cell.kind >= CELL_REAL ? json_real(cell.real) : json_integer(cell.whole);
}

void write_json(const Sheet *sheet) {
  enum { STYLE = JSON_ENCODE_ANY | JSON_REAL_PRECISION(6) };

  json_auto_t *members = sheet->extras ? json_copy(sheet->extras) : json_object();
  json_t *notes = json_array();
  json_t *value;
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
