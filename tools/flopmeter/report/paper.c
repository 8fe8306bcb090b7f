// Markdown and LaTeX tables that are ready to paste. Counts come in full and in SI form.
#include "cli.h"
#include "report/sheet.h"
#include <stdio.h>
#include <string.h>

static char *paper_text(Cell cell) {
  g_autofree char *exact = cell_text(cell);
  g_autofree char *brief = cell.kind == CELL_COUNT ? si_text((double)cell.whole) : NULL;
  return brief ? g_strdup_printf("%s (%s)", exact, brief) : g_steal_pointer(&exact);
}

// One letter for each column: l for text, r for numbers.
static char *alignments(const Sheet *sheet, Cell *cells) {
  char *letters = g_strnfill(sheet->headings->len, 'r');
  for (size_t row = 0; row < sheet->row_count; row++) {
    sheet->fill(sheet->context, row, cells);
    for (unsigned i = 0; i < sheet->headings->len; i++)
      if (cells[i].kind == CELL_TEXT)
        letters[i] = 'l';
  }
  return letters;
}

static void write_row(const Sheet *sheet, const Cell *cells, void (*escape)(const char *),
                      const char *between, const char *after) {
  for (unsigned i = 0; i < sheet->headings->len; i++) {
    g_autofree char *text = paper_text(cells ? cells[i] : text_cell(sheet->headings->pdata[i]));
    escape(text);
    fputs(i + 1 < sheet->headings->len ? between : after, stdout);
  }
}

static void put_markdown(const char *text) {
  for (; *text; text++)
    printf(strchr("\\`*_[]<>|~&$#!", *text) ? "\\%c" : "%c", *text);
}

void write_markdown(const Sheet *sheet) {
  g_autofree Cell *cells = g_new(Cell, sheet->headings->len);
  g_autofree char *letters = alignments(sheet, cells);
  fputs("| ", stdout);
  write_row(sheet, NULL, put_markdown, " | ", " |\n|");
  for (const char *letter = letters; *letter; letter++)
    fputs(*letter == 'l' ? ":--|" : "--:|", stdout);
  putchar('\n');
  for (size_t row = 0; row < sheet->row_count; row++) {
    sheet->fill(sheet->context, row, cells);
    fputs("| ", stdout);
    write_row(sheet, cells, put_markdown, " | ", " |\n");
  }
  for (unsigned i = 0; sheet->notes && i < sheet->notes->len; i++) {
    g_autofree char *note = printable(sheet->notes->pdata[i]);
    putchar('\n');
    put_markdown(note);
    putchar('\n');
  }
}

// It needs no package and no font encoding. Letters that pdflatex may lack appear as code points.
static void put_latex(const char *text) {
  static const char *const commands[128] = {['\\'] = "\\textbackslash{}",
                                            ['<'] = "\\textless{}",
                                            ['>'] = "\\textgreater{}",
                                            ['|'] = "\\textbar{}",
                                            ['^'] = "\\textasciicircum{}",
                                            ['~'] = "\\textasciitilde{}",
                                            ['"'] = "\\texttt{\\char34}",
                                            ['`'] = "\\textasciigrave{}",
                                            ['\''] = "\\textquotesingle{}",
                                            ['['] = "{[}",
                                            [']'] = "{]}",
                                            ['*'] = "{*}",
                                            ['-'] = "-{}"};
  for (; *text; text = g_utf8_next_char(text)) {
    gunichar letter = g_utf8_get_char(text);
    gunichar base;
    gunichar mark;
    bool is_accented = letter <= 0xff && g_unichar_decompose(letter, &base, &mark) && mark;
    if (letter < 128 && commands[letter])
      fputs(commands[letter], stdout);
    else if (letter < 128)
      printf(strchr("#$%&_{}", *text) ? "\\%c" : "%c", *text);
    else if (is_accented)
      fwrite(text, 1, g_utf8_next_char(text) - text, stdout);
    else
      printf("{[}U+%04X{]}", letter);
  }
}

void write_latex(const Sheet *sheet) {
  g_autofree Cell *cells = g_new(Cell, sheet->headings->len);
  g_autofree char *letters = alignments(sheet, cells);
  printf("\\begin{table}\n\\centering\\footnotesize\n\\begin{tabular}{%s}\n\\hline\n", letters);
  write_row(sheet, NULL, put_latex, " & ", " \\\\\n\\hline\n");
  for (size_t row = 0; row < sheet->row_count; row++) {
    sheet->fill(sheet->context, row, cells);
    if (sheet->ends_in_total && row + 1 == sheet->row_count)
      puts("\\hline");
    write_row(sheet, cells, put_latex, " & ", " \\\\\n");
  }
  puts("\\hline\n\\end{tabular}");
  for (unsigned i = 0; sheet->notes && i < sheet->notes->len; i++) {
    g_autofree char *note = printable(sheet->notes->pdata[i]);
    fputs("\\par\\smallskip\\parbox{\\linewidth}{", stdout);
    put_latex(note);
    puts("}");
  }
  puts("\\end{table}");
}
