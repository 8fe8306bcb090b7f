// Unrolling comes late, and can leave a block with the same load, operation or call of a pure function
// several times. The plain build runs only the first.
#include "units/repeats.h"
#include "units/calls.h"

static bool calls_pure_function(LLVMValueRef instruction) {
  if (!ir_callee(instruction))
    return false;
  LLVMAttributeRef memory = LLVMGetEnumAttributeAtIndex(
      ir_callee(instruction), LLVMAttributeFunctionIndex, ir_attribute_kind("memory"));
  return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

static bool is_pure(Pass *pass, LLVMValueRef instruction) {
  if (LLVMIsACallInst(instruction))
    return call_kind(pass, instruction) == CALL_DIRECT && calls_pure_function(instruction);
  return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
         LLVMIsAGetElementPtrInst(instruction);
}

static bool is_plain_load(LLVMValueRef instruction) {
  return LLVMIsALoadInst(instruction) && !LLVMGetVolatile(instruction) &&
         LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

static GBytes *key_of(LLVMValueRef instruction) {
  int count = LLVMGetNumOperands(instruction);
  void **words = g_new(void *, count + 2);
  for (int i = 0; i < count; i++)
    words[i] = LLVMGetOperand(instruction, i);
  words[count] = GUINT_TO_POINTER(ir_opcode(instruction));
  words[count + 1] = LLVMTypeOf(instruction);
  return g_bytes_new_take((void *)words, (count + 2) * sizeof(void *));
}

static void merge_with_earlier(LLVMValueRef instruction, GHashTable *earlier) {
  g_autoptr(GBytes) key = key_of(instruction);
  LLVMValueRef first = g_hash_table_lookup(earlier, key);
  if (first && llvm_is_identical(first, instruction)) {
    LLVMReplaceAllUsesWith(instruction, first);
    LLVMInstructionEraseFromParent(instruction);
  } else {
    g_hash_table_replace(earlier, g_steal_pointer(&key), instruction);
  }
}

static GHashTable *new_table(void) {
  return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

void merge_repeats(Pass *pass) {
  if (!awaits_backend(pass) || pass->settings.optimisation == '0')
    return;
  g_autoptr(GHashTable) values = new_table();
  g_autoptr(GHashTable) loads = new_table();
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    FOR_EACH_BLOCK (block, function) {
      FOR_EACH_INSTRUCTION (instruction, block) {
        if (llvm_may_write_memory(instruction))
          g_hash_table_remove_all(loads);
        else if (is_plain_load(instruction))
          merge_with_earlier(instruction, loads);
        else if (LLVMGetFirstUse(instruction) && is_pure(pass, instruction))
          merge_with_earlier(instruction, values);
      }
      g_hash_table_remove_all(values);
      g_hash_table_remove_all(loads);
    }
  }
}
