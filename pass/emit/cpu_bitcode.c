// For the CPU device, swaps the module for one that holds it as bitcode. That passes through
// ptxas, nvlink and fatbinary as plain data, so every way of building works unchanged.
#include "emit/cpu_bitcode.h"
#include "abi/cpu_device.h"
#include "compiler/ptxas.h"
#include "emit/module.h"
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

static void empty_module(const Ir *ir) {
  static const char *const lists[] = {"llvm.used", "llvm.compiler.used"};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    if (LLVMGetNamedGlobal(ir->module, lists[i]))
      LLVMDeleteGlobal(LLVMGetNamedGlobal(ir->module, lists[i]));
  g_free(ir_run_passes(ir->module, "internalize,globaldce", NULL));
}

// So that the CPU device can refuse the launches that a GPU would.
static void note_registers(Pass *pass) {
  g_autoptr(GHashTable) usages = measure_usage(pass, LLVMCloneModule(pass->ir.module));
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    unsigned registers = usage_of(usages, function).registers;
    if (registers)
      ir_set_number_attribute(function, REGISTERS_ATTRIBUTE, registers);
  }
}

void embed_for_cpu(Pass *pass) {
  const Ir *ir = &pass->ir;
  if (pass->settings.ptxas)
    note_registers(pass);
  LLVMStripModuleDebugInfo(ir->module);
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(ir->module);
  uint64_t size = LLVMGetBufferSize(bitcode);
  g_autoptr(GString) data = g_string_new(BITCODE_MARKER);
  g_string_append_len(data, (const char *)&size, sizeof size);
  g_string_append_len(data, LLVMGetBufferStart(bitcode), (ssize_t)size);
  LLVMDisposeMemoryBuffer(bitcode);
  empty_module(ir);

  // A kernel refers to the data, so that no linker drops it.
  g_autofree char *name = pass_symbol(pass, "keep");
  LLVMValueRef keeper =
      LLVMAddFunction(ir->module, name, LLVMFunctionType(ir->nothing, NULL, 0, false));
  LLVMSetFunctionCallConv(keeper, LLVMPTXKernelCallConv);
  LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, keeper, ""));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  LLVMValueRef address =
      LLVMConstPtrToInt(add_bytes(ir, "flopmeter_bitcode", data->str, data->len), ir->i64);
  ir_build_side_effect(ir, "st.global.u64 [$0], $0;", "l", VALUES(address));
  LLVMBuildRetVoid(ir->builder);
}
