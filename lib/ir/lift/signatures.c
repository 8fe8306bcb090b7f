// Scalars are passed as integers, and arrays by their addresses. Only a kernel's floating-point
// parameters keep their types, so that the pass can record them as such.
#include "lift/lifter.h"
#include <llvm-c/Comdat.h>
#include <string.h>

bool is_array(const PtxStatement *parameter) {
  return ptx_operand(parameter, 0)->is_array;
}

bool returns_array(const PtxStatement *header) {
  const GArray *results = header->signature->results;
  return results->len > 0 && is_array(AT(PtxStatement, results, 0));
}

static LLVMTypeRef parameter_type(Lifter *lifter, const PtxStatement *parameter, bool of_kernel) {
  if (is_array(parameter))
    return lifter->ir.pointer;
  if (of_kernel && ptx_count(parameter, 'v') == 1 && ptx_has(parameter, "f32"))
    return LLVMFloatTypeInContext(lifter->ir.context);
  if (of_kernel && ptx_count(parameter, 'v') == 1 && ptx_has(parameter, "f64"))
    return LLVMDoubleTypeInContext(lifter->ir.context);
  return element_type(lifter, parameter);
}

static LLVMTypeRef function_type(Lifter *lifter, const PtxStatement *header) {
  const PtxSignature *signature = header->signature;
  bool is_kernel = ptx_declares(header, "entry");
  if (signature->results->len > !is_kernel)
    lift_fail(lifter, "%s has too many results", ptx_operand(header, 0)->name);
  g_autoptr(GPtrArray) types = g_ptr_array_new();
  LLVMTypeRef result = lifter->ir.nothing;
  if (returns_array(header))
    g_ptr_array_add(types, lifter->ir.pointer);
  else if (signature->results->len > 0)
    result = element_type(lifter, AT(PtxStatement, signature->results, 0));
  FOR_EACH (PtxStatement, parameter, signature->parameters) {
    g_ptr_array_add(types, parameter_type(lifter, parameter, is_kernel));
  }
  return LLVMFunctionType(result, (LLVMTypeRef *)types->pdata, types->len, false);
}

static void describe_kernel(Lifter *lifter, LLVMValueRef kernel, const PtxSignature *signature) {
  const Ir *ir = &lifter->ir;
  LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
  for (unsigned i = 0; i < signature->parameters->len; i++) {
    const PtxStatement *parameter = AT(PtxStatement, signature->parameters, i);
    if (!is_array(parameter))
      continue;
    LLVMTypeRef type = declared_type(lifter, parameter, ptx_operand(parameter, 0));
    LLVMAddAttributeAtIndex(kernel, i + 1,
                            LLVMCreateTypeAttribute(ir->context, ir_attribute_kind("byval"), type));
    LLVMAddAttributeAtIndex(kernel, i + 1,
                            LLVMCreateEnumAttribute(ir->context, ir_attribute_kind("readonly"), 0));
  }
  FOR_EACH (PtxStatement, directive, signature->directives) {
    if (!ptx_declares(directive, "maxntid") && !ptx_declares(directive, "reqntid"))
      continue;
    unsigned threads = 1;
    FOR_EACH (PtxOperand, size, directive->operands) {
      threads *= size->value;
    }
    ir_set_number_attribute(kernel, "nvvm.maxntid", threads);
  }
}

static void describe_definition(Lifter *lifter, LLVMValueRef function, const PtxStatement *header) {
  bool is_kernel = ptx_declares(header, "entry");
  if (is_kernel && ptx_declares(header, "weak")) {
    LLVMSetLinkage(function, LLVMWeakODRLinkage);
    LLVMSetComdat(function, LLVMGetOrInsertComdat(lifter->ir.module, ir_name(function)));
  } else if (ptx_declares(header, "weak")) {
    LLVMSetLinkage(function, LLVMWeakAnyLinkage);
  } else if (!is_kernel && !ptx_declares(header, "visible")) {
    LLVMSetLinkage(function, LLVMInternalLinkage);
  }
  LLVMAddTargetDependentFunctionAttr(function, "target-cpu", lifter->lifted->program->target);
}

void declare_function(Lifter *lifter, const PtxStatement *header) {
  const char *name = ptx_operand(header, 0)->name;
  LLVMTypeRef type = function_type(lifter, header);
  LLVMValueRef function = LLVMGetNamedFunction(lifter->ir.module, name);
  const PtxStatement *earlier = function ? lifted_header(lifter->lifted, function) : NULL;
  bool is_kernel = ptx_declares(header, "entry");
  if (earlier && earlier->kind == PTX_FUNCTION && header->kind == PTX_FUNCTION)
    lift_fail(lifter, "%s is defined twice", name);
  if (earlier && (LLVMGlobalGetValueType(function) != type || ir_is_kernel(function) != is_kernel))
    lift_fail(lifter, "%s was declared differently on line %u", name, earlier->line);
  if (lifter->error || (earlier && header->kind != PTX_FUNCTION))
    return;
  if (!function)
    function = LLVMAddFunction(lifter->ir.module, name, type);
  ir_set_number_attribute(function, HEADER_ATTRIBUTE, statement_number(lifter->lifted, header));
  if (is_kernel)
    describe_kernel(lifter, function, header->signature);
  if (header->kind == PTX_FUNCTION)
    describe_definition(lifter, function, header);
}
