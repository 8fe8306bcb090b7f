// The report as one page that needs no network. All of the user's text goes through print_markup.
#include "cli.h"
#include "report/report.h"
#include "support/embed.h"
#include <stdio.h>
#include <string.h>

#define STRONGEST_TINT 0.55

EMBED_FILE(page_style, PAGE_FOLDER "/page.css");
EMBED_FILE(page_script, PAGE_FOLDER "/page.js");

enum { OPEN_KERNELS = 3, CONTEXT_LINES = 2 };

static void write_text(const char *format, const char *text) {
  g_autofree char *shown = printable(text);
  g_autofree char *escaped = g_markup_escape_text(shown, -1);
  const char *hole = strchr(format, '@');
  printf("%.*s%s%s", (int)(hole - format), format, escaped, hole + 1);
}

static void write_cell(Cell cell) {
  g_autofree char *text = cell_text(cell);
  if (cell.kind == CELL_EMPTY) {
    fputs("<td></td>", stdout);
  } else if (cell.kind == CELL_TEXT) {
    print_markup("<td class='text'>%s</td>", text);
  } else {
    print_markup("<td data-value='%.17g'>%s</td>",
                 cell.kind >= CELL_REAL ? cell.real : (double)cell.whole, text);
  }
}

static void write_kernel_table(const Report *report) {
  Sheet sheet = report_sheet(report, NULL,
                             "kernel,?verdict,?max_gain,launches,flops,?weighted_flops,?global_"
                             "bytes,?shared_bytes,?footprint_bytes,?flops_per_byte,"
                             "?time_ns,?gflop_per_s,?share_of_peak_flops,?occupancy,?int_ops,?"
                             "calls_*,?unknown_ops,?imbalance",
                             FORMAT_HTML);
  g_autofree Cell *cells = g_new(Cell, sheet.headings->len);
  fputs("<h2>Kernels</h2>\n<div class='scroll'><table id='kernels'><thead><tr>", stdout);
  for (unsigned i = 0; i < sheet.headings->len; i++) {
    const char *heading = sheet.headings->pdata[i];
    write_text(i == 0 || !strcmp(heading, "verdict") ? "<th class='text'><button>@</button></th>"
                                                     : "<th><button>@</button></th>",
               heading);
  }
  puts("</tr></thead><tbody>");
  for (size_t row = 0; row < sheet.row_count; row++) {
    bool is_total = sheet.ends_in_total && row + 1 == sheet.row_count;
    sheet.fill(sheet.context, row, cells);
    g_autofree char *name = cell_text(cells[0]);
    if (is_total) {
      fputs("</tbody><tfoot><tr><th class='text'>total</th>", stdout);
    } else {
      print_markup("<tr><td class='text' title='%s'><a href='#kernel%zu'>%s</a></td>", name, row,
                   name);
    }
    for (unsigned i = 1; i < sheet.headings->len; i++)
      write_cell(cells[i]);
    puts("</tr>");
  }
  puts(sheet.ends_in_total ? "</tfoot></table></div>" : "</tbody></table></div>");
}

static void write_context(const char *file, unsigned first, unsigned end, unsigned columns_wide) {
  for (TablePlace place = {.file = file, .line = first}; place.line < end && source_line(&place);
       place.line++) {
    printf("<tr><td>%u</td><td colspan='%u'></td>", place.line, columns_wide - 1);
    write_text("<td class='code'>@</td></tr>\n", source_line(&place));
  }
}

static void write_source(const Report *report, const Row *kernel) {
  g_autoptr(GPtrArray) lines = split_row(kernel, BY_LINE);
  double hottest = 0;
  for (unsigned i = 0; i < lines->len; i++)
    hottest = MAX(hottest, least_time(lines->pdata[i], &report->peaks));
  Report by_line = *report;
  by_line.by = BY_LINE;
  Sheet sheet = report_sheet(&by_line, lines,
                             "line,flops,?global_bytes,?shared_bytes,?branches,?math_calls,?wasted_"
                             "bytes,?bank_conflicts,?divergent_branches,?via",
                             FORMAT_HTML);
  unsigned width = sheet.headings->len;
  unsigned next = 1;
  g_autofree Cell *cells = g_new(Cell, width);
  fputs("<div class='scroll'><table><thead><tr>", stdout);
  for (unsigned i = 0; i < width; i++)
    write_text("<th>@</th>", sheet.headings->pdata[i]);
  puts("<th class='text'>source</th></tr></thead><tbody>");
  for (unsigned i = 0; i < lines->len; i++) {
    const Row *line = lines->pdata[i];
    const TablePlace *place = &line->place;
    bool is_new_file = i == 0 || strcmp(((Row *)lines->pdata[i - 1])->place.file, place->file) != 0;
    if (is_new_file || place->line > next + 2 * CONTEXT_LINES) {
      printf("<tr class='gap'><td colspan='%u'>", width + 1);
      write_text("@</td></tr>\n", is_new_file ? place->file : "...");
      next = MAX(place->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
    }
    write_context(place->file, next, place->line, width);
    next = place->line + 1;
    sheet.fill(sheet.context, i, cells);
    printf("<tr style='background:rgba(255,110,20,%.2f)'>",
           hottest > 0 ? STRONGEST_TINT * least_time(line, &report->peaks) / hottest : 0);
    for (unsigned j = 0; j < width; j++)
      write_cell(cells[j].kind == CELL_COUNT && cells[j].whole == 0 ? (Cell){0} : cells[j]);
    write_text("<td class='code'>@</td></tr>\n",
               source_line(place) ? source_line(place) : place->function);
  }
  puts("</tbody></table></div>");
}

static void write_kernel(const Report *report, unsigned index) {
  const Row *row = report->rows->pdata[index];
  printf("<details id='kernel%u'%s>", index, index < OPEN_KERNELS ? " open" : "");
  write_text("<summary>@</summary>\n", row->kernel->label);
  Verdict verdict = judge(row, &report->peaks);
  if (verdict.kind != VERDICT_NONE) {
    write_text("<p>@</p><ul>\n", explain_verdict(row, &verdict, &report->peaks));
    g_autoptr(GPtrArray) causes = find_causes(row, &verdict, &report->peaks);
    for (unsigned i = 0; i < causes->len; i++)
      write_text("<li>@</li>\n", causes->pdata[i]);
    puts("</ul>");
  }
  write_source(report, row);
  puts("</details>");
}

static void write_notes(const char *format, const GPtrArray *notes) {
  for (unsigned i = 0; i < notes->len; i++)
    write_text(format, notes->pdata[i]);
}

void write_html(const Report *report) {
  g_autofree char *program =
      g_path_get_basename(((Process *)report->profile->processes->pdata[0])->identity.program);
  write_text("<!doctype html>\n<html lang='en'><head><meta charset='utf-8'><meta name='viewport' "
             "content='width=device-width'>\n<title>@: flopmeter</title>\n",
             program);
  printf("<style>\n%s</style></head><body>\n", page_style);
  write_text("<h1>@</h1>\n", program);
  write_notes("<p class='caveat'>@</p>\n", caveats(report->profile, report->total, report->by));
  write_text("<p class='method'>@</p>\n", methods_note(report));
  write_notes("<p class='method'>@</p>\n", time_notes(report));
  write_roofline(report, false);
  write_kernel_table(report);
  puts("<h2>Limits and lines</h2>");
  for (unsigned i = 0; i < report->rows->len; i++)
    write_kernel(report, i);
  printf("<script>\n%s</script></body></html>\n", page_script);
}
