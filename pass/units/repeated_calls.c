// Unrolling comes late, and can leave several calls of a pure function with the same arguments in
// one block. The plain build runs only the first.
#include "units/repeated_calls.h"
#include "units/calls.h"

static bool is_pure_call(Pass *pass, LLVMValueRef instruction) {
  if (call_kind(pass, instruction) != CALL_DIRECT || !LLVMGetFirstUse(instruction))
    return false;
  LLVMAttributeRef memory = LLVMGetEnumAttributeAtIndex(
      ir_callee(instruction), LLVMAttributeFunctionIndex, ir_attribute_kind("memory"));
  return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

// Its arguments and callee.
static GBytes *operands_of(LLVMValueRef call) {
  int count = LLVMGetNumOperands(call);
  LLVMValueRef *operands = g_new(LLVMValueRef, count);
  for (int i = 0; i < count; i++)
    operands[i] = LLVMGetOperand(call, i);
  return g_bytes_new_take((void *)operands, count * sizeof(LLVMValueRef));
}

static void merge_in_block(Pass *pass, LLVMBasicBlockRef block, GHashTable *earlier) {
  FOR_EACH_INSTRUCTION (instruction, block) {
    if (!is_pure_call(pass, instruction))
      continue;
    g_autoptr(GBytes) operands = operands_of(instruction);
    LLVMValueRef first = g_hash_table_lookup(earlier, operands);
    if (first) {
      LLVMReplaceAllUsesWith(instruction, first);
      LLVMInstructionEraseFromParent(instruction);
    } else {
      g_hash_table_insert(earlier, g_steal_pointer(&operands), instruction);
    }
  }
  g_hash_table_remove_all(earlier);
}

void merge_repeated_calls(Pass *pass) {
  g_autoptr(GHashTable) earlier =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    FOR_EACH_BLOCK (block, function) {
      merge_in_block(pass, block, earlier);
    }
  }
}
