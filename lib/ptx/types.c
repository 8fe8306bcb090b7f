// The table of PTX's types, and lookups over an instruction's modifiers.
#include "ptx/types.h"
#include <string.h>

static const struct {
  const char *name;
  PtxType type;
} float_types[] = {
    {"f64", {TYPE_FLOAT, 64, 1, 11, 52}}, {"f32", {TYPE_FLOAT, 32, 1, 8, 23}},
    {"tf32", {TYPE_FLOAT, 32, 1, 8, 10}}, {"f16", {TYPE_FLOAT, 16, 1, 5, 10}},
    {"bf16", {TYPE_FLOAT, 16, 1, 8, 7}},  {"e4m3", {TYPE_FLOAT, 8, 1, 4, 3}},
    {"e5m2", {TYPE_FLOAT, 8, 1, 5, 2}},   {"e3m2", {TYPE_FLOAT, 8, 1, 3, 2}},
    {"e2m3", {TYPE_FLOAT, 8, 1, 2, 3}},   {"e2m1", {TYPE_FLOAT, 4, 1, 2, 1}},
    {"ue8m0", {TYPE_FLOAT, 8, 1, 8, 0}},
};

// Reads `prefix` and a number of up to three digits, or returns 0.
static unsigned read_field(const char **at, char prefix) {
  if (**at != prefix)
    return 0;
  size_t digits = strspn(*at + 1, "0123456789");
  if (digits == 0 || digits > 3)
    return 0;
  unsigned value = (unsigned)g_ascii_strtoull(*at + 1, NULL, 10);
  *at += 1 + digits;
  return value;
}

static PtxType parse_type(const char *word) {
  if (!strcmp(word, "pred"))
    return (PtxType){TYPE_PREDICATE, 1, 1, 0, 0};
  PtxType type = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(float_types) && !type.kind; i++) {
    if (!g_str_has_prefix(word, float_types[i].name))
      continue;
    type = float_types[i].type;
    word += strlen(float_types[i].name);
  }
  if (!type.kind && word[0] && strchr("bus", word[0])) {
    PtxTypeKind kind = word[0] == 'b' ? TYPE_BITS : word[0] == 'u' ? TYPE_UNSIGNED : TYPE_SIGNED;
    unsigned bits = read_field(&word, word[0]);
    if (bits > 0 && bits <= 128)
      type = (PtxType){kind, bits, 1, 0, 0};
  }
  unsigned lanes = read_field(&word, 'x');
  if (lanes > 0 && lanes <= 16)
    type.lanes = lanes;
  return *word ? (PtxType){0} : type;
}

PtxType ptx_type(const PtxStatement *statement, unsigned n) {
  for (const char **word = statement->words + 1; *word; word++) {
    PtxType type = parse_type(*word);
    if (type.kind && n-- == 0)
      return type;
  }
  return (PtxType){0};
}

PtxType ptx_last_type(const PtxStatement *statement) {
  PtxType last = {0};
  for (const char **word = statement->words + 1; *word; word++) {
    PtxType type = parse_type(*word);
    if (type.kind)
      last = type;
  }
  return last;
}

Space ptx_space(const PtxStatement *statement, unsigned n) {
  static const char *const names[] = {[SPACE_GLOBAL] = "global",
                                      [SPACE_SHARED] = "shared",
                                      [SPACE_LOCAL] = "local",
                                      [SPACE_CONSTANT] = "const",
                                      [SPACE_PARAMETER] = "param"};
  for (const char **word = statement->words + 1; *word; word++) {
    size_t length = strcspn(*word, ":"); // shared::cta
    for (Space space = 0; space < G_N_ELEMENTS(names); space++)
      if (length == strlen(names[space]) && !strncmp(*word, names[space], length) && n-- == 0)
        return space;
  }
  return SPACE_GENERIC;
}

unsigned ptx_count(const PtxStatement *statement, char prefix) {
  for (const char **word = statement->words + 1; *word; word++) {
    const char *at = *word;
    unsigned count = read_field(&at, prefix);
    if (count && !*at)
      return count;
  }
  return 1;
}

PtxShape ptx_shape(const PtxStatement *statement) {
  for (const char **word = statement->words + 1; *word; word++) {
    const char *at = *word;
    PtxShape shape = {.m = read_field(&at, 'm')};
    shape.n = read_field(&at, 'n');
    shape.k = read_field(&at, 'k');
    if (shape.m && shape.n && !*at)
      return shape;
  }
  return (PtxShape){0};
}
