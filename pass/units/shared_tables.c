// Clang initialises a local array or structure with a memcpy from a private constant.
#include "units/shared_tables.h"

static bool holds_shared_address(LLVMValueRef constant) {
  if (LLVMIsAGlobalValue(constant))
    return LLVMGetPointerAddressSpace(LLVMTypeOf(constant)) == ADDRESS_SHARED;
  for (int i = 0; i < LLVMGetNumOperands(constant); i++)
    if (holds_shared_address(LLVMGetOperand(constant, i)))
      return true;
  return false;
}

static bool is_shared_table(LLVMValueRef global) {
  return !g_str_has_prefix(ir_name(global), "llvm.") && !LLVMIsDeclaration(global) &&
         holds_shared_address(LLVMGetInitializer(global));
}

// `pointer` is the table or a cast of it. Returns whether no other use is left.
static bool replace_copies(const Ir *ir, LLVMValueRef pointer, LLVMValueRef contents) {
  LLVMValueRef size = ir_i64(ir, LLVMABISizeOfType(ir->layout, LLVMTypeOf(contents)));
  bool is_unused = true;
  FOR_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAConstantExpr(user) && ir_opcode(user) == LLVMAddrSpaceCast) {
      is_unused &= replace_copies(ir, user, contents);
    } else if (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 2) == size) {
      LLVMPositionBuilderBefore(ir->builder, user);
      LLVMValueRef store = LLVMBuildStore(ir->builder, contents, LLVMGetOperand(user, 0));
      LLVMSetAlignment(store, ir_argument_alignment(user, 0));
      LLVMInstructionEraseFromParent(user);
    } else {
      is_unused = false;
    }
  }
  return is_unused;
}

bool expand_shared_tables(const Ir *ir) {
  bool changed = false;
  FOR_EACH_GLOBAL (global, ir->module) {
    if (!LLVMIsGlobalConstant(global) || !ir_is_file_local(global) || !is_shared_table(global))
      continue;
    if (replace_copies(ir, global, LLVMGetInitializer(global)))
      LLVMDeleteGlobal(global);
    changed = true;
  }
  return changed;
}

LLVMValueRef find_shared_table(const Ir *ir) {
  FOR_EACH_GLOBAL (global, ir->module) {
    if (is_shared_table(global))
      return global;
  }
  return NULL;
}
