// Builds the calls that translated code makes to machine.h, and the 64-bit words that they take.
#include "engine/jit/translate.h"

LLVMValueRef build_self(const Ir *ir) {
  LLVMValueRef self = ir_call(ir, "cpu_self", ir->pointer, NULL, 0);
  ir_add_attribute(ir, self, "memory", 0);
  ir_add_attribute(ir, self, "nounwind", 0);
  ir_add_attribute(ir, self, "willreturn", 0);
  return self;
}

void build_refusal(const Ir *ir, const char *what) {
  ir_call(ir, "cpu_refuse", ir->nothing, VALUES(ir_string(ir, what)));
}

void build_spin(Translation *translation) {
  translation->needs_fibers = true;
  ir_call(&translation->ir, "cpu_spin", translation->ir.nothing,
          VALUES(ir_i32(&translation->ir, translation->site)));
}

void build_polled(const Ir *ir, LLVMValueRef address, LLVMValueRef value) {
  ir_call(ir, "cpu_polled", ir->nothing, VALUES(address, value));
}

LLVMValueRef to_word(const Ir *ir, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
    return LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
  LLVMTypeRef bits = LLVMIntTypeInContext(ir->context, LLVMSizeOfTypeInBits(ir->layout, type));
  return LLVMBuildIntCast2(ir->builder, LLVMBuildBitCast(ir->builder, value, bits, ""), ir->i64,
                           false, "");
}

LLVMValueRef from_word(const Ir *ir, LLVMValueRef word, LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
    return LLVMBuildIntToPtr(ir->builder, word, type, "");
  LLVMTypeRef bits = LLVMIntTypeInContext(ir->context, LLVMSizeOfTypeInBits(ir->layout, type));
  return LLVMBuildBitCast(ir->builder, LLVMBuildIntCast2(ir->builder, word, bits, false, ""), type,
                          "");
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef with) {
  LLVMReplaceAllUsesWith(instruction, with);
  LLVMInstructionEraseFromParent(instruction);
}
