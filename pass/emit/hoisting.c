// The backend hoists cheap instructions out of a short `if`, and then fuses within each block:
//
//     s = x * x;                       s = x * x;
//     if (c)                 gives     t = fma(x, x, -r);
//       e = (s - r) * w[i];            if (c) e = t * w[i];
//
// A counter on either side of the branch stops that, and the result would round differently. So
// the backend's own passes decide on a copy of the plain code, and the same instructions are then
// moved here. That comes after costing, so they count where the optimiser left them.
#include "emit/hoisting.h"
#include "compiler/target.h"

// What the backend runs first, as far as it changes the size of a block.
#define EARLIER_PASSES                                                                             \
  "function(sroa<preserve-cfg>,infer-address-spaces,separate-const-offset-from-gep)"

typedef struct {
  LLVMValueRef instruction;
  LLVMBasicBlockRef to;
} Hoist;

static unsigned block_size(LLVMBasicBlockRef block) {
  unsigned size = 0;
  FOR_EACH_INSTRUCTION (instruction, block) {
    size++;
  }
  return size;
}

// Of all blocks, in order. None of the passes adds or removes one.
static GArray *block_sizes(LLVMModuleRef module) {
  GArray *sizes = NEW_ARRAY(unsigned);
  FOR_EACH_FUNCTION (function, module) {
    FOR_EACH_BLOCK (block, function) {
      PUSH(unsigned, sizes, block_size(block));
    }
  }
  return sizes;
}

static bool can_run_anywhere(LLVMValueRef instruction) {
  switch (ir_opcode(instruction)) {
  case LLVMCall:
    return ir_callee(instruction) &&
           LLVMGetEnumAttributeAtIndex(ir_callee(instruction), LLVMAttributeFunctionIndex,
                                       ir_attribute_kind("speculatable"));
  case LLVMSDiv:
  case LLVMSRem:
  case LLVMUDiv:
  case LLVMURem:
    return false;
  case LLVMExtractElement:
  case LLVMExtractValue:
  case LLVMFNeg:
  case LLVMFreeze:
  case LLVMGetElementPtr:
  case LLVMInsertElement:
  case LLVMInsertValue:
  case LLVMSelect:
  case LLVMShuffleVector:
    return true;
  default:
    return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
           LLVMIsACmpInst(instruction);
  }
}

static void list_hoists(LLVMBasicBlockRef block, GArray *hoists) {
  LLVMValueRef branch = LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
  g_autoptr(GHashTable) staying = g_hash_table_new(NULL, NULL);
  FOR_EACH_INSTRUCTION (instruction, block) {
    bool moves = can_run_anywhere(instruction);
    for (int i = 0; moves && i < LLVMGetNumOperands(instruction); i++)
      moves = !g_hash_table_contains(staying, LLVMGetOperand(instruction, i));
    if (moves)
      PUSH(Hoist, hoists, instruction, LLVMGetInstructionParent(branch));
    else
      g_hash_table_add(staying, instruction);
  }
}

GArray *find_hoists(Pass *pass) {
  GArray *hoists = NEW_ARRAY(Hoist);
  if (!awaits_backend(pass) || pass->settings.optimisation == '0')
    return hoists;
  LLVMModuleRef copy = LLVMCloneModule(pass->ir.module);
  LLVMTargetMachineRef machine = target_machine(pass->ir.module, &pass->settings);
  g_free(ir_run_passes(copy, EARLIER_PASSES, machine));
  g_autoptr(GArray) before = block_sizes(copy);
  g_free(ir_run_passes(copy, "function(speculative-execution)", machine));
  g_autoptr(GArray) after = block_sizes(copy);
  LLVMDisposeTargetMachine(machine);
  LLVMDisposeModule(copy);

  unsigned index = 0;
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    FOR_EACH_BLOCK (block, function) {
      g_assert(index < before->len && index < after->len);
      if (*AT(unsigned, after, index) < *AT(unsigned, before, index))
        list_hoists(block, hoists);
      index++;
    }
  }
  return hoists;
}

void apply_hoists(const Pass *pass, const GArray *hoists) {
  FOR_EACH (Hoist, hoist, hoists) {
    LLVMPositionBuilderBefore(pass->ir.builder, LLVMGetBasicBlockTerminator(hoist->to));
    LLVMInstructionRemoveFromParent(hoist->instruction);
    LLVMInsertIntoBuilderWithName(pass->ir.builder, hoist->instruction,
                                  ir_name(hoist->instruction));
  }
}
