// A table of results, and the formats that it can be written in. Rows are asked for one at a time,
// so a sheet can be larger than memory.
#ifndef FLOPMETER_COMMAND_REPORT_SHEET_H
#define FLOPMETER_COMMAND_REPORT_SHEET_H

#include "support/arrays.h"
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
  FORMAT_TABLE,
  FORMAT_CSV,
  FORMAT_JSON,
  FORMAT_MARKDOWN,
  FORMAT_LATEX,
  FORMAT_HTML,
  FORMAT_SVG
} Format;

#define SHEET_FORMATS "table", "csv", "json", "markdown", "latex"

// Formats for people dress up numbers; CSV and JSON give them plainly.
typedef enum {
  CELL_EMPTY,
  CELL_TEXT,
  CELL_COUNT,
  CELL_INDEX,       // A whole number that is no quantity, such as a line number.
  CELL_NANOSECONDS, // Whole too.
  CELL_REAL,
  CELL_SHARE, // 0.5 for 50%.
  CELL_FACTOR // 2 for 2x.
} CellKind;

typedef struct {
  CellKind kind;

  union {
    const char *text; // Need only last until the next row.
    int64_t whole;
    double real;
  };
} Cell;

static inline Cell text_cell(const char *text) {
  return text && *text ? (Cell){CELL_TEXT, .text = text} : (Cell){0};
}

static inline Cell whole_cell(CellKind kind, int64_t whole) {
  return (Cell){kind, .whole = whole};
}

// Empty if the number is not finite.
Cell real_cell(CellKind kind, double real);

typedef struct {
  GPtrArray *headings;
  size_t row_count;
  void (*fill)(void *context, size_t row, Cell *cells);
  void *context;
  bool ends_in_total;
  GPtrArray *notes; // Paragraphs to go with it, or NULL. CSV sends them to stderr.
  json_t *extras;   // More members for JSON, or NULL.
} Sheet;

// A sheet that keeps its rows. Texts must outlive it.
Sheet sheet_new(const char *const *headings);
void sheet_add_row(Sheet *sheet, const Cell *cells);

// As the formats for people show a cell.
char *cell_text(Cell cell);
// 4915290112 as "4.92 G"; NULL below a thousand.
char *si_text(double value);

// formats.c
void write_sheet(const Sheet *sheet, Format format);
// data.c
void write_csv(const Sheet *sheet);
void write_json(const Sheet *sheet);
json_t *json_text(const char *text);
// terminal.c
void write_table(const Sheet *sheet);
// Wraps to the terminal's width, if there is one.
void write_paragraph(const char *text, unsigned indent);
void write_title(const char *text);
// paper.c
void write_markdown(const Sheet *sheet);
void write_latex(const Sheet *sheet);

#endif
