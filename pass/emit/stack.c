// The driver works out a kernel's stack unless it may recurse. Then the kernel gets the program's
// cudaLimitStackSize, and frames that have grown could overflow it. Frames that may be on the stack
// many times give a factor for that limit, and the others a number of bytes to add:
//
//     kernel 0 -> 16,  sort 48 -> 80,  probe 0 -> 112:    limit * 167% + 128
#include "emit/stack.h"
#include "compiler/ptxas.h"
#include "emit/module.h"
#include "emit/registers.h"
#include "ptx/cost.h"

static bool is_bounded_call(LLVMValueRef instruction, GHashTable *bounded) {
  if (!LLVMIsACallInst(instruction) || LLVMIsAIntrinsicInst(instruction) ||
      LLVMIsAInlineAsm(LLVMGetCalledValue(instruction))) {
    return true;
  }
  LLVMValueRef callee = ir_callee(instruction);
  return callee && (g_hash_table_contains(bounded, callee) || ptx_is_system_call(ir_name(callee)));
}

static bool makes_only_bounded_calls(LLVMValueRef function, GHashTable *bounded) {
  FOR_EACH_BLOCK (block, function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (!is_bounded_call(instruction, bounded))
        return false;
    }
  }
  return true;
}

// The functions that cannot lead to a recursion, found from the leaves up.
static GHashTable *find_bounded(LLVMModuleRef module) {
  GHashTable *bounded = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  FOR_EACH_FUNCTION (function, module) {
    if (!LLVMIsDeclaration(function))
      g_ptr_array_add(pending, function);
  }
  while (pending->len > 0) {
    LLVMValueRef function = g_ptr_array_steal_index(pending, pending->len - 1);
    if (g_hash_table_contains(bounded, function) || !makes_only_bounded_calls(function, bounded))
      continue;
    g_hash_table_add(bounded, function);
    FOR_EACH_USE (use, function) {
      if (ir_callee(LLVMGetUser(use)) == function)
        g_ptr_array_add(pending, ir_function_of(LLVMGetUser(use)));
    }
  }
  return bounded;
}

static bool may_recur(LLVMValueRef function, GHashTable *bounded) {
  return !LLVMIsDeclaration(function) && !ir_is_kernel(function) &&
         !g_hash_table_contains(bounded, function);
}

void record_stack_growth(Pass *pass) {
  enum { LEAST_FRAME_BYTES = 8, PERCENT = 100 }; // A caller keeps its return address.

  g_autoptr(GHashTable) bounded = find_bounded(pass->ir.module);
  bool any_may_recur = false;
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    any_may_recur |= may_recur(function, bounded);
  }
  // Another object's recursion may end in this one's functions.
  if (!any_may_recur && !pass->settings.open_world)
    return;

  g_autoptr(GHashTable) usages = measure_usage(pass, LLVMCloneModule(pass->ir.module));
  unsigned percent = 0;
  unsigned kernel_bytes = 0;
  unsigned callee_bytes = 0;
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    unsigned plain = ir_number_attribute(function, PLAIN_FRAME_ATTRIBUTE, 0);
    unsigned counted = MAX(usage_of(usages, function).most_frame_bytes, plain);
    if (may_recur(function, bounded)) {
      plain = MAX(plain, LEAST_FRAME_BYTES);
      percent = MAX(MAX(percent, PERCENT), (counted * PERCENT + plain - 1) / plain);
    } else if (ir_is_kernel(function)) {
      kernel_bytes = MAX(kernel_bytes, counted - plain);
    } else {
      callee_bytes += counted - plain;
    }
  }
  set_header_word(pass, offsetof(ModuleHeader, stack_percent), percent);
  set_header_word(pass, offsetof(ModuleHeader, stack_extra_bytes), kernel_bytes + callee_bytes);
}
