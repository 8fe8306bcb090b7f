// Relocatable builds add a suffix to make file-local names unique, which the demangler rejects.
#include "compiler/names.h"
#include "compiler/llvm_extras.h"
#include <glib.h>
#include <stdlib.h>
#include <string.h>

char *demangle_symbol(const char *symbol) {
  static const char *const suffixes[] = {"__intern__", "__static__"};
  g_autofree char *plain = g_strdup(symbol);
  for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
    char *suffix = g_strrstr(plain, suffixes[i]);
    if (suffix)
      *suffix = '\0';
  }
  char *whole = llvm_demangle(plain);
  char *name = g_strdup(g_str_has_prefix(whole, "void ") ? whole + strlen("void ") : whole);
  free(whole);
  return name;
}

char *short_name(const char *symbol) {
  char *whole;
  char *scope;
  llvm_split_name(symbol, &whole, &scope);
  const char *name = whole ? whole : symbol;
  if (whole && scope && *scope && g_str_has_prefix(whole, scope))
    name += strlen(scope) + strspn(whole + strlen(scope), ":");
  char *copy = g_strdup(name);
  free(whole);
  free(scope);
  return copy;
}
