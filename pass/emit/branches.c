// The targets of a switch are numbered by the first of its successors that goes there.
#include "emit/branches.h"

LLVMValueRef build_branch_target(const Ir *ir, LLVMValueRef terminator) {
  if (LLVMGetNumSuccessors(terminator) < 2)
    return ir_i64(ir, 0);
  if (LLVMIsABranchInst(terminator))
    return LLVMBuildZExt(ir->builder, LLVMGetCondition(terminator), ir->i64, "");
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  LLVMValueRef target = ir_i64(ir, 0);
  g_hash_table_insert(numbers, LLVMGetSuccessor(terminator, 0), GUINT_TO_POINTER(0));
  for (unsigned i = 1; i < LLVMGetNumSuccessors(terminator); i++) {
    LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
    if (!g_hash_table_contains(numbers, successor))
      g_hash_table_insert(numbers, successor, GUINT_TO_POINTER(i));
    LLVMValueRef matches = LLVMBuildICmp(ir->builder, LLVMIntEQ, LLVMGetOperand(terminator, 0),
                                         llvm_switch_case(terminator, i), "");
    target = LLVMBuildSelect(ir->builder, matches,
                             ir_i64(ir, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, successor))),
                             target, "");
  }
  return target;
}

LLVMValueRef build_goes_to(const Ir *ir, LLVMValueRef terminator, LLVMBasicBlockRef target) {
  unsigned number = 0;
  while (LLVMGetSuccessor(terminator, number) != target)
    number++;
  if (LLVMIsABranchInst(terminator)) {
    LLVMValueRef condition = LLVMGetCondition(terminator);
    return number == 0 ? condition : LLVMBuildNot(ir->builder, condition, "");
  }
  return LLVMBuildICmp(ir->builder, LLVMIntEQ, build_branch_target(ir, terminator),
                       ir_i64(ir, number), "");
}
