// Traces a pointer back through offsets, casts, phis and calls to where it was made.
#include "units/spaces.h"
#include "units/parameters.h"
#include <string.h>

enum { UNKNOWN = 1u << SPACE_GENERIC, TRACE_LIMIT = 512 };

static Space space_of_type(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
    return SPACE_GENERIC;
  switch (LLVMGetPointerAddressSpace(type)) {
  case ADDRESS_GLOBAL:
    return SPACE_GLOBAL;
  case ADDRESS_SHARED:
  case ADDRESS_CLUSTER:
    return SPACE_SHARED;
  case ADDRESS_CONSTANT:
    return SPACE_CONSTANT;
  case ADDRESS_LOCAL:
    return SPACE_LOCAL;
  case ADDRESS_PARAMETER:
    return SPACE_PARAMETER;
  default:
    return SPACE_GENERIC;
  }
}

static bool gives_out_parameter(LLVMValueRef function) {
  for (unsigned i = 0; ir_is_kernel(function) && i < LLVMCountParams(function); i++)
    if (parameter_escapes(LLVMGetParam(function, i)))
      return true;
  return false;
}

unsigned spaces_of_module(const Pass *pass) {
  unsigned spaces = space_bit(SPACE_GLOBAL);
  if (pass->settings.open_world)
    return spaces | space_bit(SPACE_CONSTANT) | space_bit(SPACE_PARAMETER);
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    if (gives_out_parameter(function))
      spaces |= space_bit(SPACE_PARAMETER);
  }
  FOR_EACH_GLOBAL (global, pass->ir.module) {
    if (space_of_type(LLVMTypeOf(global)) == SPACE_CONSTANT)
      spaces |= space_bit(SPACE_CONSTANT);
  }
  return spaces;
}

static unsigned spaces_mentioned(LLVMValueRef value) {
  size_t length;
  if (LLVMIsAInlineAsm(value)) {
    const char *text = LLVMGetInlineAsmAsmString(value, &length);
    return (strstr(text, "shared") ? space_bit(SPACE_SHARED) : 0) |
           (strstr(text, "local") ? space_bit(SPACE_LOCAL) : 0);
  }
  if (LLVMIsAAllocaInst(value) || (LLVMIsAArgument(value) && by_value_parameter_type(value) &&
                                   !ir_is_kernel(LLVMGetParamParent(value)))) {
    return space_bit(SPACE_LOCAL);
  }
  unsigned spaces = space_bit(space_of_type(LLVMTypeOf(value)));
  if (LLVMIsAConstantExpr(value) || LLVMIsAConstantStruct(value) || LLVMIsAConstantArray(value) ||
      LLVMIsAConstantVector(value)) {
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      spaces |= spaces_mentioned(LLVMGetOperand(value, i));
  }
  return spaces;
}

// Pointers to shared memory, local memory and parameters cannot come from outside a launch, so the
// unit must make them itself.
unsigned spaces_of_unit(const Unit *unit, unsigned module_spaces) {
  unsigned both = space_bit(SPACE_SHARED) | space_bit(SPACE_LOCAL);
  unsigned spaces = 0;
  if (!unit->is_indirect_callee && !gives_out_parameter(unit->root))
    module_spaces &= ~space_bit(SPACE_PARAMETER);
  if (unit->is_indirect_callee || unit->layout.has_indirect_calls)
    return module_spaces | both;
  for (unsigned i = 0; i < unit->members->len; i++) {
    FOR_EACH_BLOCK (block, ((Member *)unit->members->pdata[i])->function) {
      FOR_EACH_INSTRUCTION (instruction, block) {
        for (int j = 0; j < LLVMGetNumOperands(instruction); j++)
          spaces |= spaces_mentioned(LLVMGetOperand(instruction, j));
      }
    }
  }
  return module_spaces | (spaces & both);
}

LLVMValueRef pointer_base(LLVMValueRef address) {
  for (int step = 0; step < TRACE_LIMIT && ir_opcode(address) == LLVMGetElementPtr; step++)
    address = LLVMGetOperand(address, 0);
  return address;
}

// The host can only pass global pointers, also inside a structure that the kernel never changes.
static bool is_loaded_from_parameter(LLVMValueRef load) {
  return ir_is_fixed_kernel_parameter(pointer_base(LLVMGetOperand(load, 0)));
}

static unsigned trace_parameter(const Pass *pass, const Unit *unit, LLVMValueRef parameter,
                                GPtrArray *pending) {
  LLVMValueRef function = LLVMGetParamParent(parameter);
  bool by_value = ir_parameter_attribute(parameter, "byval");
  if (ir_is_kernel(function))
    return space_bit(by_value ? SPACE_PARAMETER : SPACE_GLOBAL);
  if (by_value)
    return space_bit(is_copied_by_callee(pass, parameter) ? SPACE_LOCAL : SPACE_PARAMETER);
  if (unit->is_indirect_callee)
    return UNKNOWN;
  unsigned index = ir_parameter_index(parameter);
  FOR_EACH_USE (use, function) {
    g_ptr_array_add(pending, LLVMGetOperand(LLVMGetUser(use), index));
  }
  return 0;
}

// Returns the spaces that a value is known to be in, and adds the values that it may come from.
static unsigned trace_step(const Pass *pass, const Unit *unit, LLVMValueRef value,
                           GPtrArray *pending) {
  Space declared = space_of_type(LLVMTypeOf(value));
  if (declared != SPACE_GENERIC)
    return space_bit(declared);
  if (LLVMIsAArgument(value))
    return trace_parameter(pass, unit, value, pending);
  if (LLVMIsAGlobalVariable(value))
    return space_bit(SPACE_GLOBAL);
  if (LLVMIsUndef(value) || LLVMIsAConstantPointerNull(value))
    return 0;
  switch (ir_opcode(value)) {
  case LLVMAlloca:
    return space_bit(SPACE_LOCAL);
  case LLVMLoad:
    return is_loaded_from_parameter(value) ? space_bit(SPACE_GLOBAL) : UNKNOWN;
  case LLVMAdd:
    if (!LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
      return UNKNOWN;
    G_GNUC_FALLTHROUGH;
  case LLVMGetElementPtr:
    if (LLVMIsAConstantPointerNull(LLVMGetOperand(value, 0)))
      return UNKNOWN;
    G_GNUC_FALLTHROUGH;
  case LLVMAddrSpaceCast:
  case LLVMIntToPtr:
  case LLVMPtrToInt:
  case LLVMFreeze:
    g_ptr_array_add(pending, LLVMGetOperand(value, 0));
    return 0;
  case LLVMSelect:
  case LLVMPHI:
    for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
      g_ptr_array_add(pending, LLVMGetOperand(value, i));
    return 0;
  default:
    return UNKNOWN;
  }
}

static unsigned trace(Pass *pass, const Unit *unit, LLVMValueRef address) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  unsigned spaces = 0;
  g_ptr_array_add(pending, address);
  while (pending->len > 0 && !(spaces & UNKNOWN)) {
    LLVMValueRef value = g_ptr_array_steal_index(pending, pending->len - 1);
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(pass->pointer_spaces, value));
    if (known)
      spaces |= known;
    else if (g_hash_table_add(seen, value))
      spaces |= trace_step(pass, unit, value, pending);
    if (g_hash_table_size(seen) > TRACE_LIMIT)
      spaces |= UNKNOWN;
  }
  g_hash_table_insert(pass->pointer_spaces, address, GUINT_TO_POINTER(spaces));
  return spaces;
}

unsigned spaces_of_access(Pass *pass, const Unit *unit, LLVMValueRef address, AccessKind kind) {
  unsigned spaces = trace(pass, unit, address);
  if (spaces == space_bit(SPACE_PARAMETER))
    return spaces;
  if (spaces & UNKNOWN)
    spaces |= unit->spaces;
  if (kind != ACCESS_LOAD)
    spaces &= ~(space_bit(SPACE_CONSTANT) | space_bit(SPACE_PARAMETER));
  spaces &= ~UNKNOWN;
  return spaces ? spaces : space_bit(SPACE_GLOBAL);
}

static LLVMValueRef build_generic_pointer(const Ir *ir, LLVMValueRef address) {
  if (LLVMGetTypeKind(LLVMTypeOf(address)) == LLVMPointerTypeKind)
    return LLVMBuildPointerCast(ir->builder, address, ir->pointer, "");
  return LLVMBuildIntToPtr(ir->builder, address, ir->pointer, "");
}

LLVMValueRef build_space_test(const Pass *pass, LLVMValueRef address, Space space) {
  const Ir *ir = &pass->ir;
  static const char *const tests[] = {[SPACE_GLOBAL] = "llvm.nvvm.isspacep.global",
                                      [SPACE_SHARED] = "llvm.nvvm.isspacep.shared",
                                      [SPACE_LOCAL] = "llvm.nvvm.isspacep.local",
                                      [SPACE_CONSTANT] = "llvm.nvvm.isspacep.const"};
  LLVMValueRef pointer = build_generic_pointer(ir, address);
  // Another block's shared memory fails the plain test.
  if (space == SPACE_SHARED && pass->architecture >= FIRST_WITH_CLUSTERS)
    return ir_call(ir, "llvm.nvvm.isspacep.shared.cluster", ir->i1, VALUES(pointer));
  if (space != SPACE_PARAMETER)
    return ir_call(ir, tests[space], ir->i1, VALUES(pointer));
  // LLVM has no intrinsic for this one.
  LLVMValueRef inside = ir_build_pure_asm(
      ir, "{ .reg .pred inside; isspacep.param inside, $1; selp.u32 $0, 1, 0, inside; }", "=r,l",
      ir->i32, VALUES(pointer));
  return LLVMBuildIsNotNull(ir->builder, inside, "");
}
