// Which kind a call is, and whether a thread may end inside it.
#include "units/calls.h"
#include "ptx/cost.h"
#include "units/maths.h"
#include "units/source_lines.h"
#include <string.h>

CallKind call_kind(Pass *pass, LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction))
    return CALL_NONE;
  if (is_ptx_call(instruction))
    return CALL_PTX;
  LLVMValueRef callee = ir_callee(instruction);
  if (!callee)
    return CALL_OPEN;
  if (pass->options.source_level) {
    MathsFunction maths = find_maths_function(callee);
    if ((maths.name || maths.flops) && is_library_function(pass, callee))
      return CALL_MATH;
  }
  if (LLVMGetIntrinsicID(callee) || g_str_has_prefix(ir_name(callee), "__nvvm_reflect"))
    return CALL_INTRINSIC;
  if (LLVMIsDeclaration(callee))
    return ptx_is_system_call(ir_name(callee)) ? CALL_SYSTEM : CALL_OPEN;
  LLVMLinkage linkage = LLVMGetLinkage(callee);
  bool replaceable = linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage;
  return replaceable && pass->settings.open_world ? CALL_OPEN : CALL_DIRECT;
}

static bool ptx_may_exit(Pass *pass, LLVMValueRef instruction) {
  if (ir_callee(instruction))
    return !strcmp(ir_name(ir_callee(instruction)), "llvm.nvvm.exit");
  const char *text = ir_asm_or_intrinsic(instruction);
  if (!strstr(text, "exit") && !strstr(text, "ret") && !strstr(text, "call"))
    return false;
  g_autoptr(PtxCall) call = ptx_call_read(pass->spellings, instruction);
  if (!call->program)
    return true;
  FOR_EACH (PtxStatement, statement, call->program->statements) {
    if (ptx_leaves(statement) || ptx_is(statement, "call"))
      return true;
  }
  return false;
}

bool call_may_exit(Pass *pass, const Unit *unit, LLVMValueRef instruction) {
  switch (call_kind(pass, instruction)) {
  case CALL_PTX:
    return ptx_may_exit(pass, instruction);
  case CALL_OPEN:
    return true;
  case CALL_DIRECT:
    return unit->is_indirect_callee ||
           ((Member *)g_hash_table_lookup(pass->members, ir_callee(instruction)))->traits &
               MAY_EXIT;
  default:
    return false;
  }
}
