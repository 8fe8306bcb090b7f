// Maths functions are recognised by their libdevice or intrinsic names.
#include "calls.h"
#include "ptx/cost.h"
#include <string.h>

// clang-format off
static const char *const math_functions[] = {
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "cospi",
    "cyl_bessel_i0", "cyl_bessel_i1", "erf", "erfc", "erfcinv", "erfcx", "erfinv", "exp", "exp10",
    "exp2", "expm1", "fdim", "fmod", "frexp", "hypot", "ilogb", "j0", "j1", "jn", "ldexp", "lgamma",
    "llround", "log", "log10", "log1p", "log2", "logb", "modf", "nextafter", "norm", "norm3d",
    "norm4d", "normcdf", "normcdfinv", "pow", "powi", "rcbrt", "remainder", "remquo", "rhypot",
    "rnorm", "rnorm3d", "rnorm4d", "round", "rsqrt", "scalbn", "sin", "sincos", "sincospi", "sinh",
    "sinpi", "sqrt", "tan", "tanh", "tanpi", "tgamma", "y0", "y1", "yn", NULL};
// clang-format on

static const char *after_prefix(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix)) ? text + strlen(prefix) : NULL;
}

char *math_function_name(LLVMValueRef callee) {
  const char *symbol = ir_name(callee), *stem = after_prefix(symbol, "__nv_fast_");
  if (!stem) stem = after_prefix(symbol, "__nv_");
  if (!stem) stem = after_prefix(symbol, "llvm.");
  if (!stem) return NULL;
  g_autofree char *name = g_strndup(stem, strcspn(stem, "."));
  if (!g_strv_contains(math_functions, name) && g_str_has_suffix(name, "f"))
    name[strlen(name) - 1] = '\0';
  return g_strv_contains(math_functions, name) ? g_steal_pointer(&name) : NULL;
}

CallKind call_kind(const Pass *pass, LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction)) return CALL_NONE;
  if (is_ptx_call(instruction)) return CALL_PTX;
  LLVMValueRef callee = ir_callee(instruction);
  if (!callee) return CALL_OPEN;
  g_autofree char *math = pass->options.source_level ? math_function_name(callee) : NULL;
  if (math) return CALL_MATH;
  if (LLVMGetIntrinsicID(callee) || g_str_has_prefix(ir_name(callee), "__nvvm_reflect"))
    return CALL_INTRINSIC;
  if (LLVMIsDeclaration(callee))
    return ptx_is_system_call(ir_name(callee)) ? CALL_SYSTEM : CALL_OPEN;
  LLVMLinkage linkage = LLVMGetLinkage(callee);
  bool replaceable = linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage;
  return replaceable && pass->invocation.open_world ? CALL_OPEN : CALL_DIRECT;
}

bool statement_exits(const PtxStatement *statement) {
  return ptx_is(statement, "exit") || ptx_is(statement, "ret");
}

static bool ptx_may_exit(Pass *pass, LLVMValueRef instruction) {
  if (ir_callee(instruction)) return !strcmp(ir_name(ir_callee(instruction)), "llvm.nvvm.exit");
  size_t length;
  const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
  if (!strstr(text, "exit") && !strstr(text, "ret") && !strstr(text, "call")) return false;
  g_autoptr(PtxCall) call = ptx_call_read(pass->spellings, instruction);
  if (!call->program) return true;
  FOR_EACH (PtxStatement, statement, call->program->statements)
    if (statement_exits(statement) || ptx_is(statement, "call")) return true;
  return false;
}

bool call_may_exit(Pass *pass, const Unit *unit, LLVMValueRef instruction) {
  switch (call_kind(pass, instruction)) {
  case CALL_PTX: return ptx_may_exit(pass, instruction);
  case CALL_OPEN: return true;
  case CALL_DIRECT:
    return unit->is_guest ||
           ((Member *)g_hash_table_lookup(pass->members, ir_callee(instruction)))->may_exit;
  default: return false;
  }
}
