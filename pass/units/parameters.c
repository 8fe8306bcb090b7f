// A parameter cannot be written where it lies, and outside kernels it has no address there. So what
// the backend does with one follows from how it is used, as in LLVM's NVPTXLowerArgs.
#include "units/parameters.h"

// Each kind of use asks more of a parameter than the one before.
typedef enum {
  USE_FIXED_LOAD,   // At an offset that is a constant.
  USE_INDEXED_LOAD, // At an offset that is known only at run time.
  USE_COPY,         // As the source of a memcpy.
  USE_MIXED,        // Compared, or chosen among other pointers, but only read.
  USE_ANY
} Use;

LLVMTypeRef by_value_parameter_type(LLVMValueRef parameter) {
  LLVMAttributeRef by_value = ir_parameter_attribute(parameter, "byval");
  return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

LLVMTypeRef by_value_argument_type(LLVMValueRef call, unsigned index) {
  LLVMAttributeRef by_value =
      LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("byval"));
  return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

static Use kind_of_use(LLVMValueRef user, LLVMValueRef pointer) {
  switch (ir_opcode(user)) {
  case LLVMLoad:
    return USE_FIXED_LOAD;
  case LLVMGetElementPtr:
    for (int i = 1; i < LLVMGetNumOperands(user); i++)
      if (!LLVMIsAConstantInt(LLVMGetOperand(user, i)))
        return USE_INDEXED_LOAD;
    return USE_FIXED_LOAD;
  case LLVMICmp:
  case LLVMPHI:
  case LLVMSelect:
    return USE_MIXED;
  case LLVMCall: {
    bool is_copy = LLVMIsAMemCpyInst(user) || LLVMIsAMemMoveInst(user);
    return is_copy && LLVMGetOperand(user, 0) != pointer ? USE_COPY : USE_ANY;
  }
  default:
    return USE_ANY;
  }
}

static Use heaviest_use(LLVMValueRef parameter) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  Use heaviest = USE_FIXED_LOAD;
  g_ptr_array_add(pending, parameter);
  while (pending->len > 0 && heaviest < USE_ANY) {
    LLVMValueRef pointer = g_ptr_array_steal_index(pending, pending->len - 1);
    FOR_EACH_USE (use, pointer) {
      LLVMValueRef user = LLVMGetUser(use);
      Use kind = kind_of_use(user, pointer);
      heaviest = MAX(heaviest, kind);
      bool passes_on =
          LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user);
      if (passes_on && g_hash_table_add(seen, user))
        g_ptr_array_add(pending, user);
    }
  }
  return heaviest;
}

bool is_copied_by_callee(const Pass *pass, LLVMValueRef parameter) {
  if (!by_value_parameter_type(parameter))
    return false;
  if (pass->settings.optimisation == '0')
    return LLVMGetFirstUse(parameter) != NULL;
  return heaviest_use(parameter) > USE_FIXED_LOAD;
}

bool parameter_escapes(LLVMValueRef parameter) {
  return by_value_parameter_type(parameter) && heaviest_use(parameter) >= USE_MIXED;
}

static bool is_read_in_place(LLVMValueRef parameter) {
  if (llvm_is_grid_constant(parameter))
    return true;
  return heaviest_use(parameter) <= (llvm_points_into_parameters() ? USE_MIXED : USE_INDEXED_LOAD);
}

// In the form that this LLVM's backend has it, which it then does not copy again.
static void copy_parameter(const Ir *ir, LLVMValueRef parameter) {
  LLVMTypeRef type = by_value_parameter_type(parameter);
  LLVMAttributeRef stated = ir_parameter_attribute(parameter, "align");
  unsigned alignment =
      stated ? LLVMGetEnumAttributeValue(stated) : LLVMPreferredAlignmentOfType(ir->layout, type);
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetParamParent(parameter));
  LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(entry));
  LLVMValueRef copy = LLVMBuildAlloca(ir->builder, type, "");
  LLVMSetAlignment(copy, alignment);
  LLVMReplaceAllUsesWith(parameter, copy);
  if (llvm_points_into_parameters()) {
    LLVMBuildMemCpy(ir->builder, copy, alignment, parameter, alignment,
                    ir_i64(ir, LLVMABISizeOfType(ir->layout, type)));
    return;
  }
  LLVMValueRef whole = LLVMBuildLoad2(ir->builder, type, parameter, "");
  LLVMSetAlignment(whole, alignment);
  LLVMSetAlignment(LLVMBuildStore(ir->builder, whole, copy), alignment);
}

void copy_kernel_parameters(Pass *pass) {
  const Ir *ir = &pass->ir;
  bool has_copied = false;
  FOR_EACH_FUNCTION (function, ir->module) {
    if (!ir_is_kernel(function) || LLVMIsDeclaration(function))
      continue;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
      LLVMValueRef parameter = LLVMGetParam(function, i);
      if (!by_value_parameter_type(parameter))
        continue;
      if (!is_read_in_place(parameter)) {
        copy_parameter(ir, parameter);
        has_copied = true;
      }
      // Without this, testing a pointer that may point into it would bring about a copy.
      if (ir_parameter_attribute(parameter, "readnone"))
        continue;
      LLVMRemoveEnumAttributeAtIndex(function, i + 1, ir_attribute_kind("writeonly"));
      LLVMAddAttributeAtIndex(
          function, i + 1, LLVMCreateEnumAttribute(ir->context, ir_attribute_kind("readonly"), 0));
    }
  }
  // The backend then keeps a copy in registers if it can.
  if (has_copied && pass->settings.optimisation != '0')
    g_free(ir_run_passes(ir->module, "function(sroa)", NULL));
}
