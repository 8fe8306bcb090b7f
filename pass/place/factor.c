// Recomputed values may be speculated past the checks that guarded the originals, so they must not
// trap, and lose the flags that could make them poison.
#include "place/factor.h"

enum { MAX_EXPRESSION_SIZE = 32 };

static bool is_safe_divisor(LLVMValueRef value) {
  return LLVMIsAConstantInt(value) && LLVMConstIntGetSExtValue(value) > 0;
}

static bool is_pure_call(LLVMValueRef call) {
  static const char *const prefixes[] = {"llvm.nvvm.read.ptx.sreg.ntid.",
                                         "llvm.nvvm.read.ptx.sreg.nctaid.",
                                         "llvm.smin.",
                                         "llvm.smax.",
                                         "llvm.umin.",
                                         "llvm.umax."};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (ir_calls(call, prefixes[i]))
      return true;
  return false;
}

// A field of a kernel's structure parameter that is never written.
static bool loads_parameter(LLVMValueRef load) {
  LLVMValueRef address = LLVMGetOperand(load, 0);
  if (LLVMIsAGetElementPtrInst(address)) {
    for (int i = 1; i < LLVMGetNumOperands(address); i++)
      if (!LLVMIsAConstantInt(LLVMGetOperand(address, i)))
        return false;
    address = LLVMGetOperand(address, 0);
  }
  return !LLVMGetVolatile(load) && ir_is_fixed_kernel_parameter(address);
}

static int value_operand_count(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) ? (int)LLVMGetNumArgOperands(instruction)
                                      : LLVMGetNumOperands(instruction);
}

static bool fits_and_is_uniform(LLVMValueRef value, unsigned *size) {
  if (LLVMIsAArgument(value))
    return !ir_parameter_attribute(value, "byval");
  if (!LLVMIsAInstruction(value)) {
    return LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value) ||
           LLVMIsAConstantPointerNull(value);
  }
  if (++*size > MAX_EXPRESSION_SIZE || ir_lane_count(LLVMTypeOf(value)) > 1)
    return false;
  switch (ir_opcode(value)) {
  case LLVMLoad:
    return loads_parameter(value);
  case LLVMCall:
    if (!is_pure_call(value))
      return false;
    break;
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem:
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
    if (LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64 || !is_safe_divisor(LLVMGetOperand(value, 1)))
      return false;
    break;
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMAnd:
  case LLVMOr:
  case LLVMXor:
  case LLVMICmp:
  case LLVMFCmp:
  case LLVMSelect:
  case LLVMTrunc:
  case LLVMZExt:
  case LLVMSExt:
  case LLVMFreeze:
    break;
  default:
    return false;
  }
  for (int i = 0; i < value_operand_count(value); i++)
    if (!fits_and_is_uniform(LLVMGetOperand(value, i), size))
      return false;
  return true;
}

bool is_uniform(LLVMValueRef value) {
  unsigned size = 0;
  return fits_and_is_uniform(value, &size);
}

static LLVMValueRef recompute(const Ir *ir, LLVMValueRef value) {
  if (!LLVMIsAInstruction(value))
    return value;
  LLVMValueRef copy = LLVMInstructionClone(value);
  for (int i = 0; i < value_operand_count(value); i++)
    LLVMSetOperand(copy, i, recompute(ir, LLVMGetOperand(value, i)));
  llvm_drop_poison_flags(copy);
  LLVMInsertIntoBuilder(ir->builder, copy);
  return copy;
}

LLVMValueRef build_factor(const Ir *ir, const Factor *factor) {
  if (!factor)
    return ir_i64(ir, 1);
  LLVMBuilderRef builder = ir->builder;
  if (factor->kind == FACTOR_CONDITION) {
    LLVMValueRef condition = recompute(ir, factor->condition);
    return LLVMBuildZExt(builder, factor->when ? condition : LLVMBuildNot(builder, condition, ""),
                         ir->i64, "");
  }
  if (factor->kind == FACTOR_TRIPS) {
    LLVMValueRef start = factor->induction.start;
    LLVMValueRef bound = factor->induction.bound;
    if (!factor->pinned) {
      start = recompute(ir, start);
      bound = recompute(ir, bound);
    }
    return build_trip_count(ir, &factor->induction, start, bound);
  }
  LLVMValueRef left = build_factor(ir, factor->left);
  LLVMValueRef right = build_factor(ir, factor->right);
  if (factor->kind == FACTOR_SUM)
    return LLVMBuildAdd(builder, left, right, "");
  // A select is cheaper than a 64-bit multiply by 0 or 1.
  for (int turn = 0; turn < 2; turn++) {
    LLVMValueRef flag = turn ? left : right;
    LLVMValueRef other = turn ? right : left;
    if (LLVMIsAZExtInst(flag) && LLVMTypeOf(LLVMGetOperand(flag, 0)) == ir->i1)
      return LLVMBuildSelect(builder, LLVMGetOperand(flag, 0), other, ir_i64(ir, 0), "");
  }
  return LLVMBuildMul(builder, left, right, "");
}
