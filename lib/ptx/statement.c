// Questions about one statement that need nothing but its own text.
#include "ptx/statement.h"
#include <string.h>

bool ptx_is(const PtxStatement *statement, const char *opcode) {
  return statement->kind == PTX_INSTRUCTION && !strcmp(statement->words[0], opcode);
}

bool ptx_has(const PtxStatement *statement, const char *modifier) {
  return g_strv_contains(statement->words + 1, modifier);
}

bool ptx_declares(const PtxStatement *statement, const char *word) {
  return g_strv_contains(statement->words, word);
}

const PtxOperand *ptx_operand(const PtxStatement *statement, unsigned position) {
  FOR_EACH (PtxOperand, operand, statement->operands) {
    if (operand->position == position)
      return operand;
  }
  return NULL;
}

unsigned ptx_operands_at(const PtxStatement *statement, unsigned position) {
  unsigned count = 0;
  FOR_EACH (PtxOperand, operand, statement->operands) {
    count += operand->position == position;
  }
  return count;
}

bool ptx_leaves(const PtxStatement *statement) {
  return ptx_is(statement, "ret") || ptx_is(statement, "exit");
}

const PtxOperand *ptx_callee(const PtxStatement *statement) {
  if (!ptx_is(statement, "call"))
    return NULL;
  FOR_EACH (PtxOperand, operand, statement->operands) {
    if (!operand->listed)
      return operand->name ? operand : NULL;
  }
  return NULL;
}

unsigned ptx_result_count(const PtxStatement *statement) {
  static const char *const without_result[] = {"bra",     "brx",        "cp", "nanosleep",
                                               "pmevent", "setmaxnreg", NULL};
  const PtxOperand *first = ptx_operand(statement, 0);
  if (statement->kind != PTX_INSTRUCTION || !first || !first->name || first->address)
    return 0;
  if (ptx_is(statement, "call") && !first->listed)
    return 0;
  if (ptx_is(statement, "bar") || ptx_is(statement, "barrier"))
    return ptx_has(statement, "red");
  return g_strv_contains(without_result, statement->words[0]) ? 0 : ptx_operands_at(statement, 0);
}

char *ptx_mnemonic(const PtxStatement *statement) {
  return g_strjoinv(".", (char **)statement->words);
}
