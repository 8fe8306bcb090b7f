// 'flopmeter c++' and 'flopmeter nvcc' both read them.
#include "build/word_lists.h"
#include "abi/hardware.h"

enum { MAX_FILE_DEPTH = 16 };

char **split_words(const char *text, const char *origin) {
  char **words = NULL;
  g_autofree char *stripped = g_strstrip(g_strdup(text));
  g_autoptr(GError) error = NULL;
  if (*stripped && !g_shell_parse_argv(stripped, NULL, &words, &error))
    die("%s: %s", origin, error->message);
  return words;
}

char **read_word_file(const char *path, unsigned depth) {
  g_autofree char *contents = NULL;
  g_autoptr(GError) error = NULL;
  if (depth == MAX_FILE_DEPTH)
    die("option files include each other more than %d deep at %s", MAX_FILE_DEPTH, path);
  if (!g_file_get_contents(path, &contents, NULL, &error))
    die("%s", error->message);
  return split_words(g_strdelimit(contents, "\r", ' '), path);
}

char **split_flags(const char *value) {
  g_autofree char *bare = g_shell_unquote(value, NULL);
  return g_regex_split_simple(g_str_has_prefix(bare ? bare : value, "-Wl,") ? "\\s+" : "[,\\s]+",
                              bare ? bare : value, 0, 0);
}

static gboolean raise_number(const GMatchInfo *match, GString *out, void *oldest) {
  g_autofree char *digits = g_match_info_fetch(match, 0);
  unsigned number = g_ascii_strtoull(digits, NULL, 10);
  *(unsigned *)oldest = MIN(*(unsigned *)oldest, number);
  g_string_append_printf(out, "%u", MAX(number, OLDEST_ARCHITECTURE));
  return FALSE;
}

char *raise_old_architectures(const char *value) {
  static bool has_told;
  unsigned oldest = OLDEST_ARCHITECTURE;
  g_autoptr(GRegex) number = g_regex_new("(?<=sm_|compute_|lto_)\\d+", G_REGEX_RAW, 0, NULL);
  char *raised = g_regex_replace_eval(number, value, -1, 0, 0, raise_number, &oldest, NULL);
  if (oldest < OLDEST_ARCHITECTURE && !has_told)
    tell("sm_%u is too old to count; building for sm_%d instead", oldest, OLDEST_ARCHITECTURE);
  has_told |= oldest < OLDEST_ARCHITECTURE;
  return raised;
}

bool add_named_architectures(GPtrArray *architectures, const char *value) {
  g_autoptr(GRegex) pattern = g_regex_new("(?:sm|compute)_(\\d+[a-z]?)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  bool names_any = g_regex_match(pattern, value, 0, &match);
  for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_expand_references(match, "sm_\\1", NULL);
    if (!g_ptr_array_find_with_equal_func(architectures, name, g_str_equal, NULL))
      g_ptr_array_add(architectures, g_steal_pointer(&name));
  }
  return names_any;
}

bool links_cudart(const char *word) {
  return g_regex_match_simple("^-lcuda(rt.*|devrt)?$|(^|/)libcuda(rt\\w*|devrt)?\\.(a|so[.\\d]*)$",
                              word, G_REGEX_RAW, 0);
}
