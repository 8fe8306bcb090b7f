// The driver works out a kernel's stack unless it may recurse. Then the kernel gets the program's
// cudaLimitStackSize, and frames that have grown could overflow it. Frames that may be on the stack
// many times give a factor for that limit. The kernel's own frame, and the calls that follow the
// recursion, are there only once, and give a number of bytes:
//
//     kernel 0 -> 16,  sort 48 -> 80,  probe 0 -> 112:    167%, and 112 for each end
#include "emit/stack.h"
#include "compiler/ptxas.h"
#include "emit/module.h"
#include "emit/registers.h"
#include "ptx/cost.h"

enum {
  PERCENT = 100,
  LEAST_FRAME_BYTES = 8, // A caller keeps its return address.
  // Any call through a pointer or to another object might recurse, but hardly any does, and each
  // byte of stack costs a quarter of a megabyte on a large GPU.
  LEAST_SUSPECT_FRAME_BYTES = 32
};

typedef struct {
  GPtrArray *order; // Callees first.
  GHashTable *all;
  bool trusts_unseen_callees;
} Bounded;

static void bounded_clear(Bounded *bounded) {
  g_ptr_array_unref(bounded->order);
  g_hash_table_unref(bounded->all);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bounded, bounded_clear)

static bool is_bounded_call(LLVMValueRef instruction, const Bounded *bounded) {
  if (!ir_calls_function(instruction))
    return true;
  LLVMValueRef callee = ir_callee(instruction);
  if (!callee || LLVMIsDeclaration(callee))
    return bounded->trusts_unseen_callees || (callee && ptx_is_system_call(ir_name(callee)));
  return g_hash_table_contains(bounded->all, callee);
}

static bool makes_only_bounded_calls(LLVMValueRef function, const Bounded *bounded) {
  FOR_EACH_BLOCK (block, function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (!is_bounded_call(instruction, bounded))
        return false;
    }
  }
  return true;
}

// The functions that cannot lead to a recursion, found from the leaves up.
static Bounded find_bounded(LLVMModuleRef module, bool trusts_unseen_callees) {
  Bounded bounded = {g_ptr_array_new(), g_hash_table_new(NULL, NULL), trusts_unseen_callees};
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  FOR_EACH_FUNCTION (function, module) {
    if (!LLVMIsDeclaration(function))
      g_ptr_array_add(pending, function);
  }
  while (pending->len > 0) {
    LLVMValueRef function = g_ptr_array_steal_index(pending, pending->len - 1);
    if (g_hash_table_contains(bounded.all, function) ||
        !makes_only_bounded_calls(function, &bounded))
      continue;
    g_hash_table_add(bounded.all, function);
    g_ptr_array_add(bounded.order, function);
    FOR_EACH_USE (use, function) {
      if (ir_callee(LLVMGetUser(use)) == function)
        g_ptr_array_add(pending, ir_function_of(LLVMGetUser(use)));
    }
  }
  return bounded;
}

static bool may_recur(LLVMValueRef function, const Bounded *bounded) {
  return !LLVMIsDeclaration(function) && !ir_is_kernel(function) &&
         !g_hash_table_contains(bounded->all, function);
}

static unsigned added_bytes(GHashTable *usages, LLVMValueRef function) {
  unsigned plain = ir_number_attribute(function, PLAIN_FRAME_ATTRIBUTE, 0);
  return MAX(usage_of(usages, function).most_frame_bytes, plain) - plain;
}

static unsigned largest_percent(LLVMModuleRef module, GHashTable *usages, const Bounded *bounded) {
  g_auto(Bounded) without_cycle = find_bounded(module, true);
  unsigned percent = 0;
  FOR_EACH_FUNCTION (function, module) {
    if (!may_recur(function, bounded))
      continue;
    unsigned least =
        may_recur(function, &without_cycle) ? LEAST_FRAME_BYTES : LEAST_SUSPECT_FRAME_BYTES;
    unsigned plain = MAX(ir_number_attribute(function, PLAIN_FRAME_ATTRIBUTE, 0), least);
    percent = MAX(percent, PERCENT + (added_bytes(usages, function) * PERCENT + plain - 1) / plain);
  }
  return percent;
}

// The most that a kernel's frame, or a chain of calls without recursion, has grown.
static unsigned largest_end(LLVMModuleRef module, GHashTable *usages, const Bounded *bounded) {
  g_autoptr(GHashTable) below = g_hash_table_new(NULL, NULL); // A function to that of its callees.
  unsigned most = 0;
  FOR_EACH_FUNCTION (function, module) {
    if (ir_is_kernel(function))
      most = MAX(most, added_bytes(usages, function));
  }
  for (unsigned i = 0; i < bounded->order->len; i++) {
    LLVMValueRef function = bounded->order->pdata[i];
    unsigned chain =
        added_bytes(usages, function) + GPOINTER_TO_UINT(g_hash_table_lookup(below, function));
    most = MAX(most, chain);
    FOR_EACH_USE (use, function) {
      LLVMValueRef call = LLVMGetUser(use);
      if (ir_callee(call) == function &&
          chain > GPOINTER_TO_UINT(g_hash_table_lookup(below, ir_function_of(call)))) {
        g_hash_table_insert(below, ir_function_of(call), GUINT_TO_POINTER(chain));
      }
    }
  }
  return most;
}

void record_stack_growth(Pass *pass) {
  LLVMModuleRef module = pass->ir.module;
  g_auto(Bounded) bounded = find_bounded(module, false);
  bool any_may_recur = false;
  FOR_EACH_FUNCTION (function, module) {
    any_may_recur |= may_recur(function, &bounded);
  }
  // Another object's recursion may start or end in this one's functions.
  if (!any_may_recur && !pass->settings.open_world)
    return;
  g_autoptr(GHashTable) usages = measure_usage(pass, LLVMCloneModule(module));
  set_header_word(pass, offsetof(ModuleHeader, stack_percent),
                  largest_percent(module, usages, &bounded));
  set_header_word(pass, offsetof(ModuleHeader, stack_end_bytes),
                  largest_end(module, usages, &bounded));
}
