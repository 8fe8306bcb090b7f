// Clang puts more headers in front of a CUDA file than nvcc does, and they use names such as N, X
// and seed. So a macro that could have such a name is defined as
//
//     #define N __FLOPMETER_LATER(N, 64)
//
// which gives N while those headers are read, and 64 once flopmeter-nvcc.h has been.
#include "build/macros.h"
#include <string.h>

#define QUOTED "\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\])*'"
#define BRACKETED "(\\((?:[^()]|(?-1))*\\))"
#define NAME "[A-Za-z_]\\w*"

static bool matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

GPtrArray *split_definitions(const char *list) {
  g_autoptr(GRegex) piece =
      g_regex_new("(?:" QUOTED "|" BRACKETED "|\\\\,|[^,])+", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GPtrArray *definitions = g_ptr_array_new_with_free_func(g_free);
  bool is_list = true;
  for (g_regex_match(piece, list, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *found = g_match_info_fetch(match, 0);
    GString *definition = g_string_new(found);
    g_string_replace(definition, "\\,", ",", 0);
    is_list &= matches("^" NAME "(\\([^)]*\\))?(=|$)", definition->str);
    g_ptr_array_add(definitions, g_string_free(definition, FALSE));
  }
  if (is_list && definitions->len > 0)
    return definitions;
  g_ptr_array_set_size(definitions, 0);
  g_ptr_array_add(definitions, g_strdup(list));
  return definitions;
}

// Longer names in capitals, and reserved ones, are never the headers' variables, and may be
// settings that the headers must see.
static bool may_be_taken(const char *name) {
  return matches("^[A-Za-z](\\w{0,2}|(?<=[a-z])\\w*|\\w*[a-z]\\w*)$", name);
}

char *definition_flag(const char *definition) {
  const char *equals = strchr(definition, '=');
  g_autofree char *name = g_strndup(definition, strcspn(definition, "="));
  const char *value = equals ? equals + 1 : "1";
  bool can_be_argument = matches("^(?:" QUOTED "|" BRACKETED "|[^()\"'#/]|/(?![/*]))*+$", value);
  if (!may_be_taken(name) || !can_be_argument)
    return g_strconcat("-D", definition, NULL);
  return g_strdup_printf("-D%s=__FLOPMETER_LATER(%s,%s)", name, name, value);
}
