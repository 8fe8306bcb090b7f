// Finds what has to be written: each added call and branch, and all that they use. The search stops
// at values that are in one of the program's registers.
#include "splice/splicer.h"

const PtxSymbol *register_of_phi(const Splicer *splicer, LLVMValueRef phi) {
  const char *name = ir_name(phi);
  if (!LLVMIsAPHINode(phi) || name[0] != REGISTER_MARK)
    return NULL;
  return splicer->source->symbols->pdata[g_ascii_strtoull(name + 1, NULL, 10)];
}

// Whether a statement or a label leaves it in a register of its own accord.
static bool is_own_home(const Splicer *splicer, LLVMValueRef instruction) {
  return LLVMIsAExtractValueInst(instruction) || register_of_phi(splicer, instruction) ||
         lifted_statement(splicer->lifted, instruction);
}

static void note_homes(Splicer *splicer, LLVMValueRef anchor) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(anchor); i++) {
    LLVMValueRef value = LLVMGetOperand(anchor, i);
    if (LLVMIsAInstruction(value) && !LLVMIsAPHINode(value) && !is_own_home(splicer, value) &&
        LLVMGetInstructionParent(value) == LLVMGetInstructionParent(anchor) &&
        !g_hash_table_contains(splicer->homes, value)) {
      g_hash_table_insert(splicer->homes, value, anchor);
    }
  }
}

static bool is_empty_asm(LLVMValueRef call) {
  return LLVMIsAInlineAsm(LLVMGetCalledValue(call)) && !*ir_asm_or_intrinsic(call);
}

// Where the lanes stand at activemask matters even if its value does not.
static bool has_effect(LLVMValueRef call) {
  return !is_empty_asm(call) &&
         (!LLVMIsAIntrinsicInst(call) || ir_calls(call, "llvm.nvvm.activemask"));
}

static void need_operands(Splicer *splicer, LLVMValueRef user, GPtrArray *pending) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    LLVMValueRef operand = LLVMGetOperand(user, i);
    bool is_variable = LLVMIsAInstruction(operand) || LLVMIsAArgument(operand);
    if (is_variable && !LLVMIsAAllocaInst(operand) && g_hash_table_add(splicer->needed, operand))
      g_ptr_array_add(pending, operand);
  }
}

void find_needs(Splicer *splicer, LLVMValueRef function) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  FOR_EACH_BLOCK (block, function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (!LLVMIsACallInst(instruction))
        continue;
      bool is_anchor = lifted_statement(splicer->lifted, instruction) != NULL;
      if (is_anchor && is_empty_asm(instruction))
        note_homes(splicer, instruction);
      if (!is_anchor && has_effect(instruction) && g_hash_table_add(splicer->needed, instruction))
        g_ptr_array_add(pending, instruction);
    }
    const PtxStatement *statement;
    if (block_kind(splicer->lifted, block, &statement) == BLOCK_ADDED)
      need_operands(splicer, LLVMGetBasicBlockTerminator(block), pending);
  }
  while (pending->len > 0) {
    LLVMValueRef value = g_ptr_array_steal_index(pending, pending->len - 1);
    if (LLVMIsAInstruction(value) && !LLVMIsALoadInst(value) && !is_own_home(splicer, value) &&
        !g_hash_table_contains(splicer->homes, value)) {
      need_operands(splicer, value, pending);
    }
  }
}
