// Picks the writer for a format.
#include "report/sheet.h"

void write_sheet(const Sheet *sheet, Format format) {
  static void (*const writers[])(const Sheet *) = {[FORMAT_TABLE] = write_table,
                                                   [FORMAT_CSV] = write_csv,
                                                   [FORMAT_JSON] = write_json,
                                                   [FORMAT_MARKDOWN] = write_markdown,
                                                   [FORMAT_LATEX] = write_latex};
  g_assert(format < G_N_ELEMENTS(writers));
  writers[format](sheet);
}
