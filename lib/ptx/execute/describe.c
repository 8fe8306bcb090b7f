// An instruction with any modifier that is not listed is not understood, and must not be run.
#include "ptx/execute/describe.h"
#include "ptx/types.h"
#include <string.h>

// clang-format off
// Modifiers that make no difference with one flat memory and sequential consistency.
static const char *const immaterial[] = {
    "rn", "approx", "full", "noftz", "sync", "aligned", "cta", "gpu", "sys", "gl", "sc", "acq_rel",
    "release", "weak", "mmio", "nc", "cs", "cv", "lu", "wb", "wt", "to", "async", "commit_group",
    "wait_group", "wait_all", "noComplete", "stride", "row", "col", "level", "grad", "L1", "L2",
    "fractional", "range", "mask", "wait", "launch_dependents", "evict", "normal", "last", NULL};
// clang-format on

#define MODIFIER_NAME(name) #name,
static const char *const modifier_names[] = {MODIFIERS(MODIFIER_NAME)};

static bool note_modifier(Operation *operation, const char *word) {
  if (!strcmp(word, "shared::cta") || !strcmp(word, "sp::ordered_metadata"))
    word = word[1] == 'h' ? "shared" : "sp";
  for (size_t i = 0; i < MODIFIER_COUNT; i++) {
    if (!strcmp(modifier_names[i], word)) {
      operation->modifiers[i] = true;
      return true;
    }
  }
  PtxStatement alone = {.words = (const char *[]){"", word, NULL}};
  PtxType type = ptx_type(&alone, 0);
  if (type.kind) {
    return type.bits * type.lanes <= 64 &&
           (type.kind != TYPE_FLOAT ||
            (type.bits >= 16 && type.bits * type.lanes <= MAX(type.bits, 32)));
  }
  return g_strv_contains(immaterial, word) || g_str_has_prefix(word, "L1::") ||
         g_str_has_prefix(word, "L2::") || ptx_shape(&alone).m ||
         ((word[0] == 'v' || word[0] == 'x') && g_ascii_isdigit(word[1]));
}

bool ptx_describe(const PtxStatement *statement, Operation *operation) {
  *operation = (Operation){.shape = ptx_shape(statement),
                           .results = ptx_result_count(statement),
                           .operands = statement->operands->len,
                           .vector = ptx_count(statement, 'v')};
  for (unsigned i = 0; i < G_N_ELEMENTS(operation->types); i++)
    operation->types[i] = ptx_type(statement, i);
  unsigned layouts = 0;
  for (const char **word = statement->words + 1; *word; word++) {
    if (!note_modifier(operation, *word))
      return false;
    if ((!strcmp(*word, "row") || !strcmp(*word, "col")) && layouts < 2)
      operation->column_major[layouts++] = **word == 'c';
  }
  FOR_EACH (PtxOperand, operand, statement->operands) {
    if (operand->selects)
      return false;
  }
  if (ptx_has(statement, "L2::cache_hint"))
    operation->operands--;
  return statement->operands->len <= MAX_OPERANDS;
}

SpecialRegister ptx_special_register(const char *name) {
#define SPECIAL_REGISTER_NAME(ID, name) "%" name,
  static const char *const names[] = {SPECIAL_REGISTERS(SPECIAL_REGISTER_NAME)};
  g_autofree char *spelled = g_strdup(name);
  if (g_str_has_prefix(name, "%lanemask"))
    g_strdelimit(spelled, ".", '_'); // As intrinsics have it.
  SpecialRegister which = 0;
  while (which < SPECIAL_COUNT && strcmp(names[which], spelled) != 0)
    which++;
  return which;
}
