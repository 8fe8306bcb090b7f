// Carries a statement as inline asm, with its registers and variables as operands.
#include "abi/cpu_device.h"
#include "lift/lifter.h"
#include <string.h>

typedef struct {
  GPtrArray *results; // PtxOperand
  GPtrArray *arguments;
  GString *constraints;
} Carrier;

// The CPU device knows flopmeter's own PTX by the comment before it.
static void keep_marker(GString *out, const char *text, size_t offset) {
  static const char *const markers[] = {ADD_MARKER, OWN_MARKER};
  for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
    size_t length = strlen(markers[i]);
    if (offset >= length && !memcmp(text + offset - length, markers[i], length))
      g_string_append(out, markers[i]);
  }
}

static void add_argument(Lifter *lifter, Carrier *carrier, PtxOperand *operand) {
  LLVMValueRef value = read_name(lifter, operand);
  operand->asm_index = value ? (int)(carrier->results->len + carrier->arguments->len) : -1;
  if (!value)
    return;
  g_ptr_array_add(carrier->arguments, value);
  g_string_append(carrier->constraints, "r,");
}

static void number_operands(Lifter *lifter, Carrier *carrier, PtxStatement *statement,
                            bool with_guard) {
  PtxOperand *operands = (PtxOperand *)statement->operands->data;
  unsigned written = ptx_result_count(statement);
  for (unsigned i = 0; i < written; i++) {
    if (!is_register(&operands[i]))
      continue;
    operands[i].asm_index = (int)carrier->results->len;
    g_ptr_array_add(carrier->results, &operands[i]);
    g_string_append(carrier->constraints, "=r,");
  }
  if (with_guard)
    add_argument(lifter, carrier, &statement->guard);
  for (unsigned i = 0; i < statement->operands->len; i++)
    if (i >= written || !is_register(&operands[i]))
      add_argument(lifter, carrier, &operands[i]);

  // What is not written keeps its value.
  for (unsigned i = 0; i < carrier->results->len; i++) {
    const PtxOperand *result = carrier->results->pdata[i];
    if (!with_guard && !result->selects)
      continue;
    g_ptr_array_add(carrier->arguments, read_name(lifter, result));
    g_string_append_printf(carrier->constraints, "%u,", i);
  }
}

static void write_text(GString *out, const char *text, const PtxStatement *statement,
                       bool with_guard) {
  keep_marker(out, text, statement->offset);
  if (with_guard) {
    g_string_append_printf(out, "@%s$%d ", statement->guard.negated ? "!" : "",
                           statement->guard.asm_index);
  }
  size_t copied = statement->words_offset;
  FOR_EACH (PtxOperand, operand, statement->operands) {
    if (operand->asm_index < 0)
      continue;
    g_string_append_len(out, text + copied, (gssize)(operand->offset - copied));
    g_string_append_printf(out, "$%d", operand->asm_index);
    copied = operand->offset + strlen(operand->symbol->name);
  }
  g_string_append_len(out, text + copied, (gssize)(statement->end - copied));
}

static LLVMTypeRef result_type(Lifter *lifter, const GPtrArray *results) {
  g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, results->len + 1);
  types[0] = lifter->ir.nothing;
  for (unsigned i = 0; i < results->len; i++)
    types[i] = integer_type(lifter, register_bits(lifter, results->pdata[i]));
  return results->len > 1 ? LLVMStructTypeInContext(lifter->ir.context, types, results->len, false)
                          : types[0];
}

void carry_as_asm(Lifter *lifter, const PtxStatement *statement, bool with_guard) {
  const Ir *ir = &lifter->ir;
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GString) constraints = g_string_new(NULL);
  number_operands(lifter, &(Carrier){results, arguments, constraints}, (PtxStatement *)statement,
                  with_guard);
  write_text(text, lifter->lifted->text, statement, with_guard);
  g_string_truncate(constraints, MAX(constraints->len, 1) - 1);
  LLVMValueRef call = ir_build_asm(ir, text->str, constraints->str, result_type(lifter, results),
                                   (LLVMValueRef *)arguments->pdata, arguments->len, true);
  lift_anchor(lifter, call);
  for (unsigned i = 0; i < results->len; i++) {
    write_register(lifter, results->pdata[i],
                   results->len > 1 ? LLVMBuildExtractValue(ir->builder, call, i, "") : call);
  }
}
