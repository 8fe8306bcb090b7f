// Fuses multiplies and adds where NVPTX's backend does, and nowhere else. Left to itself, the host's
// backend would decide by what else is in a block, and so counters would change results.
#include "engine/jit/translate.h"
#include <string.h>

static bool may_fuse(LLVMValueRef value, LLVMOpcode opcode) {
  return LLVMIsAInstruction(value) && ir_opcode(value) == opcode &&
         LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

// Only within a block.
static bool is_product_for(LLVMValueRef value, LLVMValueRef sum) {
  return may_fuse(value, LLVMFMul) &&
         LLVMGetInstructionParent(value) == LLVMGetInstructionParent(sum);
}

static unsigned count_uses(LLVMValueRef value) {
  unsigned count = 0;
  FOR_EACH_USE (use, value) {
    count++;
  }
  return count;
}

// Of two products, it takes the one with fewer uses.
static void fuse(const Ir *ir, LLVMValueRef sum) {
  LLVMValueRef terms[] = {LLVMGetOperand(sum, 0), LLVMGetOperand(sum, 1)};
  bool takes_second =
      is_product_for(terms[1], sum) &&
      (!is_product_for(terms[0], sum) || count_uses(terms[0]) > count_uses(terms[1]));
  LLVMValueRef product = terms[takes_second];
  if (!is_product_for(product, sum))
    return;
  LLVMValueRef operands[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                             terms[!takes_second]};
  LLVMPositionBuilderBefore(ir->builder, sum);
  if (ir_opcode(sum) == LLVMFSub) {
    LLVMValueRef *negated = &operands[takes_second ? 0 : 2];
    *negated = LLVMBuildFNeg(ir->builder, *negated, "");
  }
  LLVMValueRef fma =
      LLVMGetIntrinsicDeclaration(ir->module, LLVMLookupIntrinsicID("llvm.fma", strlen("llvm.fma")),
                                  (LLVMTypeRef[]){LLVMTypeOf(sum)}, 1);
  replace_instruction(sum, LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(fma), fma, operands,
                                          G_N_ELEMENTS(operands), ""));
}

// The C API cannot clear a flag.
static void forbid_fusion(const Ir *ir, LLVMValueRef product) {
  LLVMPositionBuilderBefore(ir->builder, product);
  LLVMValueRef apart =
      LLVMBuildFMul(ir->builder, LLVMGetOperand(product, 0), LLVMGetOperand(product, 1), "");
  if (LLVMIsAInstruction(apart))
    LLVMSetFastMathFlags(apart, LLVMGetFastMathFlags(product) & ~LLVMFastMathAllowContract);
  replace_instruction(product, apart);
}

void settle_fusion(const Ir *ir, LLVMValueRef function) {
  FOR_EACH_BLOCK (block, function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (may_fuse(instruction, LLVMFAdd) || may_fuse(instruction, LLVMFSub))
        fuse(ir, instruction);
    }
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (may_fuse(instruction, LLVMFMul))
        forbid_fusion(ir, instruction);
    }
  }
}
