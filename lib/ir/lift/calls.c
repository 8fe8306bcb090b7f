// The arguments of a call have been stored in variables of the .param space, or are registers.
#include "lift/lifter.h"

static bool names_array(Lifter *lifter, const PtxOperand *operand) {
  if (!operand->symbol || is_register(operand) || !operand->symbol->declaration)
    return false;
  LLVMValueRef memory = memory_of(lifter, operand->symbol);
  return memory && (!LLVMIsAAllocaInst(memory) ||
                    LLVMGetTypeKind(LLVMGetAllocatedType(memory)) == LLVMArrayTypeKind);
}

// The memory of a register or of a parameter that is no array.
static LLVMValueRef scalar_memory(Lifter *lifter, const PtxOperand *operand) {
  LLVMValueRef memory = operand->symbol ? memory_of(lifter, operand->symbol) : NULL;
  if (memory && LLVMIsAAllocaInst(memory))
    return memory;
  lift_fail(lifter, "%s cannot be passed in a call", operand->name ? operand->name : "a constant");
  return LLVMBuildAlloca(lifter->entry, lifter->ir.i32, "");
}

static LLVMValueRef read_argument(Lifter *lifter, const PtxOperand *operand) {
  const Ir *ir = &lifter->ir;
  if (!operand->name)
    return ir_i64(ir, operand->value);
  if (names_array(lifter, operand))
    return LLVMBuildPointerCast(ir->builder, memory_of(lifter, operand->symbol), ir->pointer, "");
  LLVMValueRef memory = scalar_memory(lifter, operand);
  return LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(memory), memory, "");
}

// Returns whether the arguments suit the function, once constants have their widths.
static bool fit_arguments(const Ir *ir, LLVMValueRef callee, GPtrArray *arguments) {
  if (LLVMCountParams(callee) != arguments->len)
    return false;
  for (unsigned i = 0; i < arguments->len; i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(callee, i));
    if (LLVMIsAConstantInt(arguments->pdata[i]) && LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
      arguments->pdata[i] = LLVMBuildIntCast2(ir->builder, arguments->pdata[i], type, true, "");
    if (LLVMTypeOf(arguments->pdata[i]) != type)
      return false;
  }
  return true;
}

static LLVMValueRef find_callee(Lifter *lifter, const PtxOperand *named, GPtrArray *arguments,
                                LLVMTypeRef result) {
  const Ir *ir = &lifter->ir;
  if (is_register(named))
    return LLVMBuildIntToPtr(ir->builder, read_name(lifter, named), ir->pointer, "");
  LLVMValueRef callee = LLVMIsAFunction(memory_of(lifter, named->symbol));
  if (!callee || ir_is_kernel(callee))
    lift_fail(lifter, "%s is not a function that can be called", named->name);
  else if (!fit_arguments(ir, callee, arguments) ||
           LLVMGetReturnType(LLVMGlobalGetValueType(callee)) != result)
    lift_fail(lifter, "this call does not match the declaration of %s", named->name);
  return callee;
}

void lift_call(Lifter *lifter, const PtxStatement *call) {
  const Ir *ir = &lifter->ir;
  const PtxOperand *named = ptx_callee(call);
  PtxOperand *result = AT(PtxOperand, call->operands, 0);
  if (named > result + 1)
    lift_fail(lifter, "a call with several results is not supported");
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  LLVMValueRef returned = NULL;
  FOR_EACH (PtxOperand, operand, call->operands) {
    if (operand < named && !names_array(lifter, operand))
      returned = scalar_memory(lifter, operand);
    else if (operand->listed)
      g_ptr_array_add(arguments, read_argument(lifter, operand));
  }
  LLVMTypeRef type = returned ? LLVMGetAllocatedType(returned) : ir->nothing;
  LLVMValueRef callee = find_callee(lifter, named, arguments, type);
  if (lifter->error)
    return;
  LLVMValueRef value =
      ir_build_call(ir, callee, type, (LLVMValueRef *)arguments->pdata, arguments->len);
  lift_anchor(lifter, value);
  if (!returned)
    return;
  LLVMBuildStore(ir->builder, value, returned);
  result->asm_index = is_register(result) ? 0 : -1;
}
