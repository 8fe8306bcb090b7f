// Thin conveniences over the C API. Nothing here knows about counting.
#include "ir/ir.h"
#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

// How LLVM encodes memory(none) and memory(inaccessiblemem: readwrite).
enum { NO_MEMORY = 0, INACCESSIBLE_MEMORY_ONLY = 3 << 2 };

Ir ir_open(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  return (Ir){.module = module,
              .context = context,
              .builder = LLVMCreateBuilderInContext(context),
              .layout = LLVMGetModuleDataLayout(module),
              .nothing = LLVMVoidTypeInContext(context),
              .i1 = LLVMInt1TypeInContext(context),
              .i8 = LLVMInt8TypeInContext(context),
              .i32 = LLVMInt32TypeInContext(context),
              .i64 = LLVMInt64TypeInContext(context),
              .pointer = LLVMPointerTypeInContext(context, ADDRESS_GENERIC)};
}

void ir_close(Ir *ir) {
  LLVMDisposeBuilder(ir->builder);
}

LLVMValueRef ir_i32(const Ir *ir, uint32_t value) {
  return LLVMConstInt(ir->i32, value, false);
}

LLVMValueRef ir_i64(const Ir *ir, uint64_t value) {
  return LLVMConstInt(ir->i64, value, false);
}

static LLVMTypeRef type_of_call(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
  g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 1);
  for (unsigned i = 0; i < count; i++)
    types[i] = LLVMTypeOf(arguments[i]);
  return LLVMFunctionType(result, types, count, false);
}

LLVMValueRef ir_build_call(const Ir *ir, LLVMValueRef callee, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count) {
  return LLVMBuildCall2(ir->builder, type_of_call(result, arguments, count), callee, arguments,
                        count, "");
}

LLVMValueRef ir_call(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                     unsigned count) {
  LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
  if (!function)
    function = LLVMAddFunction(ir->module, name, type_of_call(result, arguments, count));
  return ir_build_call(ir, function, result, arguments, count);
}

LLVMValueRef ir_build_asm(const Ir *ir, const char *text, const char *constraints,
                          LLVMTypeRef result, LLVMValueRef *arguments, unsigned count,
                          bool has_effects) {
  LLVMTypeRef type = type_of_call(result, arguments, count);
  LLVMValueRef assembly =
      LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), has_effects,
                       false, LLVMInlineAsmDialectATT, false);
  return LLVMBuildCall2(ir->builder, type, assembly, arguments, count, "");
}

static LLVMValueRef build_asm(const Ir *ir, const char *text, const char *constraints,
                              LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
  bool has_effects = result == ir->nothing;
  LLVMValueRef call = ir_build_asm(ir, text, constraints, result, arguments, count, has_effects);
  ir_add_attribute(ir, call, "nounwind", 0);
  ir_add_attribute(ir, call, "willreturn", 0);
  ir_add_attribute(ir, call, "memory", has_effects ? INACCESSIBLE_MEMORY_ONLY : NO_MEMORY);
  return call;
}

LLVMValueRef ir_build_pure_asm(const Ir *ir, const char *text, const char *constraints,
                               LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
  return build_asm(ir, text, constraints, result, arguments, count);
}

LLVMValueRef ir_build_side_effect(const Ir *ir, const char *text, const char *constraints,
                                  LLVMValueRef *arguments, unsigned count) {
  return build_asm(ir, text, constraints, ir->nothing, arguments, count);
}

LLVMValueRef ir_begin_function(const Ir *ir, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = LLVMAddFunction(ir->module, name, type);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  return function;
}

LLVMValueRef ir_special_register(const Ir *ir, const char *name) {
  g_autofree char *intrinsic = g_strconcat("llvm.nvvm.read.ptx.sreg.", name, NULL);
  return LLVMBuildZExt(ir->builder, ir_call(ir, intrinsic, ir->i32, NULL, 0), ir->i64, "");
}

LLVMValueRef ir_constant_global(const Ir *ir, const char *name, LLVMValueRef value,
                                unsigned address_space) {
  LLVMValueRef global =
      LLVMAddGlobalInAddressSpace(ir->module, LLVMTypeOf(value), name, address_space);
  LLVMSetInitializer(global, value);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMSetGlobalConstant(global, true);
  return global;
}

LLVMValueRef ir_string(const Ir *ir, const char *text) {
  return ir_constant_global(ir, "flopmeter.text",
                            LLVMConstStringInContext2(ir->context, text, strlen(text), false),
                            ADDRESS_GENERIC);
}

void ir_replace_variable(LLVMValueRef old, LLVMValueRef with) {
  g_autofree char *name = g_strdup(ir_name(old));
  LLVMReplaceAllUsesWith(old, with);
  LLVMDeleteGlobal(old);
  LLVMSetValueName2(with, name, strlen(name));
}

bool ir_link_bitcode(const Ir *ir, const char *bitcode, size_t size) {
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "flopmeter", false);
  LLVMModuleRef library;
  bool failed = LLVMParseBitcodeInContext2(ir->context, buffer, &library);
  LLVMDisposeMemoryBuffer(buffer);
  if (failed)
    return false;
  LLVMSetTarget(library, LLVMGetTarget(ir->module));
  LLVMSetModuleDataLayout(library, ir->layout);
  return !LLVMLinkModules2(ir->module, library);
}

char *ir_run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (!error)
    return NULL;
  char *message = LLVMGetErrorMessage(error);
  char *copy = g_strdup(message);
  LLVMDisposeErrorMessage(message);
  return copy;
}

void ir_delete_global(LLVMValueRef global) {
  LLVMReplaceAllUsesWith(global, LLVMGetPoison(LLVMTypeOf(global)));
  (LLVMIsAFunction(global) ? LLVMDeleteFunction : LLVMDeleteGlobal)(global);
}

void ir_empty_module(LLVMModuleRef module) {
  LLVMStripModuleDebugInfo(module);
  LLVMSetModuleInlineAsm2(module, "", 0);
  FOR_EACH_GLOBAL (variable, module) {
    ir_delete_global(variable);
  }
  g_free(ir_run_passes(module, "internalize,globaldce", NULL));
}

char *ir_emit_text(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  char *error = NULL;
  LLVMMemoryBufferRef buffer = NULL;
  LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &error, &buffer);
  LLVMDisposeMessage(error);
  char *text = g_strndup(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  return text;
}

const char *ir_name(LLVMValueRef value) {
  size_t length;
  return LLVMGetValueName2(value, &length);
}

char *ir_name_in_ptx(LLVMValueRef global) {
  g_auto(GStrv) parts = g_strsplit_set(ir_name(global), ".@<>", 0);
  return g_strjoinv("_$_", parts);
}

LLVMOpcode ir_opcode(LLVMValueRef value) {
  return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

LLVMValueRef ir_callee(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

bool ir_calls(LLVMValueRef value, const char *prefix) {
  return ir_callee(value) && g_str_has_prefix(ir_name(ir_callee(value)), prefix);
}

unsigned ir_argument_alignment(LLVMValueRef call, unsigned index) {
  LLVMAttributeRef alignment =
      LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("align"));
  return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

LLVMValueRef ir_function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef ir_first_non_phi(LLVMBasicBlockRef block) {
  LLVMValueRef instruction = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(instruction))
    instruction = LLVMGetNextInstruction(instruction);
  return instruction;
}

bool ir_is_kernel(LLVMValueRef function) {
  return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
}

bool ir_is_file_local(LLVMValueRef global) {
  return LLVMGetLinkage(global) == LLVMInternalLinkage ||
         LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

bool ir_is_address_taken(LLVMValueRef function) {
  FOR_EACH_USE (use, function) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!LLVMIsACallInst(user) || LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) != use)
      return true;
  }
  return false;
}

bool ir_calls_function(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction) &&
         !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

const char *ir_asm_or_intrinsic(LLVMValueRef instruction) {
  size_t length;
  if (LLVMIsAIntrinsicInst(instruction))
    return ir_name(ir_callee(instruction));
  if (LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
    return LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
  return "";
}

typedef struct {
  GPtrArray *functions;
  GHashTable *seen;
  bool has_all_addresses;
} Reach;

static void reach_function(Reach *reach, LLVMValueRef function) {
  if (!LLVMIsDeclaration(function) && g_hash_table_add(reach->seen, function))
    g_ptr_array_add(reach->functions, function);
}

static void reach_callees(Reach *reach, LLVMValueRef call) {
  if (ir_callee(call)) {
    reach_function(reach, ir_callee(call));
    return;
  }
  if (reach->has_all_addresses)
    return;
  reach->has_all_addresses = true;
  FOR_EACH_FUNCTION (function, LLVMGetGlobalParent(ir_function_of(call))) {
    if (!ir_is_kernel(function) && ir_is_address_taken(function))
      reach_function(reach, function);
  }
}

GPtrArray *ir_reachable_functions(LLVMValueRef function) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  Reach reach = {g_ptr_array_new(), seen};
  reach_function(&reach, function);
  for (unsigned i = 0; i < reach.functions->len; i++) {
    FOR_EACH_BLOCK (block, reach.functions->pdata[i]) {
      FOR_EACH_INSTRUCTION (instruction, block) {
        if (ir_calls_function(instruction))
          reach_callees(&reach, instruction);
      }
    }
  }
  return reach.functions;
}

unsigned ir_parameter_index(LLVMValueRef parameter) {
  unsigned index = 0;
  while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
    index++;
  return index;
}

char *ir_string_attribute(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  unsigned length = 0;
  const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return g_strndup(value, length);
}

unsigned ir_number_attribute(LLVMValueRef function, const char *name, unsigned otherwise) {
  g_autofree char *text = ir_string_attribute(function, name);
  if (!text)
    return otherwise;
  unsigned product = 1;
  for (char *at = text; (at = strpbrk(at, "0123456789"));)
    product *= g_ascii_strtoull(at, &at, 10);
  return product;
}

void ir_set_number_attribute(LLVMValueRef function, const char *name, unsigned number) {
  g_autofree char *text = g_strdup_printf("%u", number);
  LLVMAddTargetDependentFunctionAttr(function, name, text);
}

unsigned ir_attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_parameter_attribute(LLVMValueRef parameter, const char *name) {
  return LLVMGetEnumAttributeAtIndex(LLVMGetParamParent(parameter),
                                     ir_parameter_index(parameter) + 1, ir_attribute_kind(name));
}

bool ir_is_fixed_kernel_parameter(LLVMValueRef value) {
  return LLVMIsAArgument(value) && ir_is_kernel(LLVMGetParamParent(value)) &&
         ir_parameter_attribute(value, "byval") && ir_parameter_attribute(value, "readonly");
}

void ir_add_attribute(const Ir *ir, LLVMValueRef function_or_call, const char *name,
                      uint64_t value) {
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(ir->context, ir_attribute_kind(name), value);
  if (LLVMIsAFunction(function_or_call))
    LLVMAddAttributeAtIndex(function_or_call, LLVMAttributeFunctionIndex, attribute);
  else
    LLVMAddCallSiteAttribute(function_or_call, LLVMAttributeFunctionIndex, attribute);
}

void ir_remove_attribute(LLVMValueRef function_or_call, const char *name) {
  unsigned kind = ir_attribute_kind(name);
  if (LLVMIsAFunction(function_or_call))
    LLVMRemoveEnumAttributeAtIndex(function_or_call, LLVMAttributeFunctionIndex, kind);
  else
    LLVMRemoveCallSiteEnumAttribute(function_or_call, LLVMAttributeFunctionIndex, kind);
}

void ir_admit_side_effects(const Ir *ir, LLVMValueRef function_or_call) {
  unsigned kind = ir_attribute_kind("memory");
  LLVMAttributeRef memory =
      LLVMIsAFunction(function_or_call)
          ? LLVMGetEnumAttributeAtIndex(function_or_call, LLVMAttributeFunctionIndex, kind)
          : LLVMGetCallSiteEnumAttribute(function_or_call, LLVMAttributeFunctionIndex, kind);
  if (memory) {
    ir_add_attribute(ir, function_or_call, "memory",
                     LLVMGetEnumAttributeValue(memory) | INACCESSIBLE_MEMORY_ONLY);
  }
  ir_remove_attribute(function_or_call, "speculatable");
  ir_remove_attribute(function_or_call, "nosync");
}

LLVMTypeRef ir_lane_type(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

unsigned ir_lane_count(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}
