// Constant arguments are folded into the statements, since costs and meanings depend on them.
#include "ir/ptx_call.h"
#include <string.h>

#define NVVM_PREFIX "llvm.nvvm."

bool is_ptx_call(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) &&
         (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) || ir_calls(instruction, NVVM_PREFIX));
}

static char *ptx_type_name(LLVMTypeRef type) {
  unsigned lanes = ir_lane_count(type);
  const char *packed = lanes == 2 ? "x2" : "";
  g_autofree char *vector = lanes > 1 ? g_strdup_printf("v%u.", lanes) : g_strdup("");
  switch (LLVMGetTypeKind(ir_lane_type(type))) {
  case LLVMHalfTypeKind:
    return g_strconcat(lanes > 2 ? vector : "", "f16", packed, NULL);
  case LLVMBFloatTypeKind:
    return g_strconcat(lanes > 2 ? vector : "", "bf16", packed, NULL);
  case LLVMFloatTypeKind:
    return g_strconcat(vector, "f32", NULL);
  case LLVMDoubleTypeKind:
    return g_strconcat(vector, "f64", NULL);
  case LLVMIntegerTypeKind: {
    unsigned bits = LLVMGetIntTypeWidth(ir_lane_type(type));
    return bits == 1 ? g_strdup("pred") : g_strdup_printf("%ss%u", vector, bits);
  }
  default:
    return g_strdup("b64");
  }
}

LLVMTypeRef ptx_call_result_type(const PtxCall *call, unsigned index) {
  LLVMTypeRef type = LLVMTypeOf(call->call);
  return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index) : type;
}

// An input constraint that is a number gives that result its value on entry.
static void tie_inputs(PtxCall *call, LLVMValueRef assembly) {
  size_t length;
  g_auto(GStrv) constraints =
      g_strsplit(LLVMGetInlineAsmConstraintString(assembly, &length), ",", 0);
  for (unsigned i = 0; constraints[i] && i < call->operands; i++) {
    uint64_t tied = g_ascii_strtoull(constraints[i], NULL, 10);
    if (g_ascii_isdigit(constraints[i][0]) && tied < call->results)
      call->inputs[tied] = call->inputs[i];
  }
}

static PtxCall *call_with_operands(LLVMValueRef instruction, unsigned arguments) {
  PtxCall *call = g_new0(PtxCall, 1);
  LLVMTypeRef type = LLVMTypeOf(instruction);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  call->call = instruction;
  call->results =
      kind == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : kind != LLVMVoidTypeKind;
  call->operands = call->results + arguments;
  call->inputs = g_new0(LLVMValueRef, call->operands + 1);
  for (unsigned i = 0; i < arguments; i++)
    call->inputs[call->results + i] = LLVMGetOperand(instruction, i);
  return call;
}

PtxCall *ptx_call_of_anchor(PtxProgram *program, const PtxStatement *statement,
                            LLVMValueRef anchor) {
  PtxCall *call =
      call_with_operands(anchor, *ir_asm_or_intrinsic(anchor) ? LLVMGetNumArgOperands(anchor) : 0);
  call->program = program;
  call->lifted = statement;
  return call;
}

PtxCall *ptx_call_read(PtxSpellings *spellings, LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  unsigned arguments = LLVMGetNumArgOperands(instruction);
  PtxCall *call = call_with_operands(instruction, arguments);
  g_autofree PtxConstant *constants = g_new0(PtxConstant, call->operands + 1);
  for (unsigned i = call->results; i < call->operands; i++) {
    LLVMValueRef input = call->inputs[i];
    if (LLVMIsAConstantInt(input) && LLVMGetTypeKind(LLVMTypeOf(input)) == LLVMIntegerTypeKind &&
        LLVMGetIntTypeWidth(LLVMTypeOf(input)) <= 64) {
      constants[i] = (PtxConstant){true, LLVMGetIntTypeWidth(LLVMTypeOf(input)) == 1
                                             ? LLVMConstIntGetZExtValue(input)
                                             : (uint64_t)LLVMConstIntGetSExtValue(input)};
    }
  }

  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  if (LLVMIsAInlineAsm(callee)) {
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(callee, &length);
    call->text = g_strndup(text, length);
    tie_inputs(call, callee);
  } else {
    g_autofree char *type_name =
        ptx_type_name(call->results ? ptx_call_result_type(call, 0) : type);
    call->text = g_strdup(ptx_spell_intrinsic(spellings, ir_name(callee) + strlen(NVVM_PREFIX),
                                              type_name, call->results, arguments));
  }
  call->program = ptx_read(call->text, constants, call->operands, &call->error);
  return call;
}

void ptx_call_free(PtxCall *call) {
  if (!call->lifted)
    g_clear_pointer(&call->program, ptx_free);
  g_free(call->error);
  g_free(call->text);
  g_free((void *)call->inputs);
  g_free(call);
}

LLVMValueRef ptx_call_pack_results(const Ir *ir, const PtxCall *call, LLVMValueRef *results) {
  LLVMTypeRef type = LLVMTypeOf(call->call);
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return results[0];
  LLVMValueRef packed = LLVMGetPoison(type);
  for (unsigned i = 0; i < call->results; i++)
    packed = LLVMBuildInsertValue(ir->builder, packed, results[i], i, "");
  return packed;
}

LLVMValueRef ptx_call_argument(const PtxCall *call, const PtxOperand *operand) {
  if (!operand || operand->asm_index < (int)call->results ||
      operand->asm_index >= (int)call->operands) {
    return NULL;
  }
  if (call->lifted)
    return call->inputs[operand->asm_index];
  FOR_EACH (PtxStatement, statement, call->program->statements) {
    for (unsigned i = 0; i < ptx_result_count(statement); i++)
      if (AT(PtxOperand, statement->operands, i)->asm_index == operand->asm_index)
        return NULL;
  }
  return call->inputs[operand->asm_index];
}
