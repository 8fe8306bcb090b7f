// PTX has neither the names nor the signs of a kernel's parameters. The C that cicc writes has both,
// with templates expanded and names mangled:
//
//     typedef unsigned long size_t;
//     __global__ __var_used__ void _Z4fillIfEvPT_m(
//     # 6 "fill.cu"
//     float *x, const size_t n){
#include "cicc.h"
#include "units/arguments.h"
#include <string.h>

enum { MAX_TYPEDEF_STEPS = 64 };

static GHashTable *read_typedefs(const char *code) {
  GHashTable *types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (const char *at = code; (at = strstr(at, "\ntypedef "));) {
    at += strlen("\ntypedef ");
    g_autofree char *line = g_strndup(at, strcspn(at, ";\n"));
    // The name of a pointer to a function stands in brackets.
    const char *inner = strstr(line, "(*");
    const char *name = inner ? inner + strlen("(*") : line + strlen(line);
    while (!inner && name > line && (g_ascii_isalnum(name[-1]) || name[-1] == '_'))
      name--;
    g_hash_table_insert(types, g_strndup(name, strcspn(name, ")")), g_strndup(line, name - line));
  }
  return types;
}

static char *without_qualifiers(const char *type) {
  g_auto(GStrv) words = g_strsplit_set(type, " \n", 0);
  GString *bare = g_string_new(NULL);
  for (char **word = words; *word; word++)
    if (**word && strcmp(*word, "const") != 0 && strcmp(*word, "volatile") != 0)
      g_string_append_printf(bare, bare->len ? " %s" : "%s", *word);
  return g_string_free(bare, FALSE);
}

static char *resolve_type(const char *written, GHashTable *typedefs) {
  g_autofree char *type = without_qualifiers(written);
  for (int i = 0; i < MAX_TYPEDEF_STEPS && strcmp(type, "__nv_bool") != 0; i++) {
    const char *meaning = g_hash_table_lookup(typedefs, type);
    if (!meaning)
      break;
    g_free(type);
    type = without_qualifiers(meaning);
  }
  if (strpbrk(type, "*([") || g_str_has_prefix(type, "struct ") || g_str_has_prefix(type, "union "))
    return g_strdup("void*");
  if (!strcmp(type, "__nv_bool"))
    return g_strdup("bool");
  return g_strdup(!strcmp(type, "unsigned") ? "unsigned int" : type);
}

// The compiler calls a parameter without a name __T1, __T2 and so on.
static void add_parameter(GArray *signature, char *declaration, GHashTable *typedefs) {
  g_strstrip(declaration);
  char *name = strrchr(declaration, ' ');
  if (!name || strpbrk(declaration, "*(")) {
    PUSH(SourceParameter, signature, g_strdup(""), g_strdup("void*"));
    return;
  }
  *name++ = '\0';
  PUSH(SourceParameter, signature, g_strdup(g_str_has_prefix(name, "__T") ? "" : name),
       resolve_type(declaration, typedefs));
}

// `at` is just after the opening bracket. Returns NULL for a declaration without a body.
static GArray *read_parameters(const char *at, GHashTable *typedefs) {
  g_autoptr(GArray) signature = signature_new();
  g_autoptr(GString) declaration = g_string_new(NULL);
  for (int depth = 1; *at && depth > 0; at++) {
    while (at[0] == '\n' && at[1] == '#')
      at += 1 + strcspn(at + 1, "\n");
    if (!*at)
      return NULL;
    depth += (*at == '(') - (*at == ')');
    if (depth > 1 || (depth == 1 && *at != ',')) {
      g_string_append_c(declaration, *at == '\n' ? ' ' : *at);
      continue;
    }
    add_parameter(signature, declaration->str, typedefs);
    g_string_truncate(declaration, 0);
  }
  return at[strspn(at, " ")] == ';' ? NULL : g_steal_pointer(&signature);
}

GHashTable *read_signatures(const char *device_code) {
  GHashTable *signatures =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  g_autoptr(GHashTable) typedefs = read_typedefs(device_code);
  const char *at = device_code;
  while ((at = strstr(at, "__global__ ")) && (at = strstr(at, " void "))) {
    at += strlen(" void ");
    size_t length = strcspn(at, "(\n");
    GArray *signature = at[length] == '(' ? read_parameters(at + length + 1, typedefs) : NULL;
    if (signature)
      g_hash_table_insert(signatures, g_strstrip(g_strndup(at, length)), signature);
  }
  return signatures;
}
