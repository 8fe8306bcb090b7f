// Messages go to stderr, so that stdout holds only results.
#include "cli.h"
#include <libiberty/demangle.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *printable(const char *text) {
  char *valid = g_utf8_make_valid(text, -1);
  for (char *at = valid; *at; at++)
    if (g_ascii_iscntrl(*at))
      *at = *at == '\t' ? ' ' : '?';
  return valid;
}

char *demangled(const char *symbol) {
  g_autofree char *name = cplus_demangle(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
  return g_utf8_make_valid(name ? name : symbol, -1);
}

G_GNUC_PRINTF(2, 0)

static void print_message(const char *prefix, const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
  fflush(stdout);
  for (char **line = lines; *line; line++) {
    g_autofree char *shown = printable(*line);
    fprintf(stderr, "%s%s\n", line == lines ? prefix : "", shown);
  }
}

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message("flopmeter: error: ", format, arguments);
  va_end(arguments);
  exit(EXIT_TROUBLE);
}

void tell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message("flopmeter: ", format, arguments);
  va_end(arguments);
}

void parse_options(char ***words, const char *usage, const char *summary,
                   const GOptionEntry *entries, bool passes_others_on) {
  g_autofree char *name = g_strconcat("flopmeter ", (*words)[0], NULL);
  g_set_prgname(name);
  g_autoptr(GOptionContext) context = g_option_context_new(usage);
  g_option_context_set_summary(context, summary);
  g_option_context_add_main_entries(context, entries, NULL);
  g_option_context_set_ignore_unknown_options(context, passes_others_on);

  // GLib would take a compiler's -fopenmp for -f -o -p and so on, so it sees only what is ours.
  g_autoptr(GPtrArray) ours = g_ptr_array_new();
  GPtrArray *others = g_ptr_array_new();
  for (char **word = *words; *word; word++) {
    bool is_ours = !passes_others_on || word == *words || !strcmp(*word, "--help") ||
                   !strcmp(*word, "-h"),
         takes_next = false;
    for (const GOptionEntry *entry = entries; passes_others_on && entry->long_name; entry++) {
      size_t length = strlen(entry->long_name);
      bool is_long = g_str_has_prefix(*word, "--") &&
                     !strncmp(*word + 2, entry->long_name, length) &&
                     strchr("=", (*word)[2 + length]);
      bool is_short = entry->short_name && !strcmp(*word, (char[]){'-', entry->short_name, 0});
      is_ours |= is_long || is_short;
      takes_next |= (is_long || is_short) && entry->arg != G_OPTION_ARG_NONE &&
                    !strchr(*word, '=') && word[1];
    }
    g_ptr_array_add(is_ours ? ours : others, *word);
    if (takes_next)
      g_ptr_array_add(ours, *++word);
  }
  int count = (int)ours->len;
  g_ptr_array_add(ours, NULL);
  char **left = (char **)ours->pdata;
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(context, &count, &left, &error))
    die("%s; see '%s --help'", error->message, name);
  for (int i = count; i-- > 0;)
    if (strcmp(left[i], "--") != 0)
      g_ptr_array_insert(others, 0, left[i]);
  g_ptr_array_add(others, NULL);
  *words = (char **)g_ptr_array_free(others, FALSE);
}

unsigned choose(const char *option, const char *value, const char *const *choices) {
  for (unsigned i = 0; choices[i]; i++)
    if (!value || !strcmp(choices[i], value))
      return i;
  die("%s cannot be '%s'; the choices are %s", option, value, g_strjoinv(", ", (char **)choices));
}

// The edits that turn `wanted` into some part of `name`, and then the length of the rest.
static size_t unlikeness(const char *wanted, const char *name) {
  enum { LONGEST = 256 };

  size_t length = strnlen(name, LONGEST);
  size_t row[LONGEST + 1] = {0};
  size_t best = SIZE_MAX;
  for (size_t i = 0; wanted[i] && i < LONGEST; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (g_ascii_tolower(wanted[i]) != g_ascii_tolower(name[j - 1]));
      diagonal = row[j];
      row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
    }
  }
  for (size_t j = 0; j <= length; j++)
    best = MIN(best, row[j]);
  return best * (LONGEST + 1) + length;
}

static int more_alike_first(const void *left, const void *right, void *wanted) {
  size_t a = unlikeness(wanted, *(char *const *)left);
  size_t b = unlikeness(wanted, *(char *const *)right);
  return (a > b) - (a < b);
}

char *nearest_names(const char *wanted, const GPtrArray *names) {
  g_autoptr(GPtrArray) sorted = g_ptr_array_new();
  g_ptr_array_extend(sorted, (GPtrArray *)names, NULL, NULL);
  g_ptr_array_sort_with_data(sorted, more_alike_first, (void *)wanted);
  g_ptr_array_set_size(sorted, (int)MIN(sorted->len, 3));
  g_ptr_array_add(sorted, NULL);
  return g_strjoinv(", ", (char **)sorted->pdata);
}
