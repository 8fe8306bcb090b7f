// Code that is held as an array passes through ptxas, nvlink and fatbinary as plain data, so every way
// of building works unchanged. Registers are noted so that the CPU device can refuse the launches
// that a GPU would.
#include "emit/cpu_code.h"
#include "abi/cpu_device.h"
#include "compiler/ptxas.h"
#include "emit/module.h"
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

static void note_registers(Pass *pass) {
  g_autoptr(GHashTable) usages = measure_usage(pass, LLVMCloneModule(pass->ir.module));
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    unsigned registers = usage_of(usages, function).registers;
    if (registers)
      ir_set_number_attribute(function, REGISTERS_ATTRIBUTE, registers);
  }
}

char *list_registers(Pass *pass) {
  GString *lines = g_string_new("\n");
  if (pass->settings.ptxas)
    note_registers(pass);
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    g_autofree char *name = ir_name_in_ptx(function);
    unsigned registers = ir_number_attribute(function, REGISTERS_ATTRIBUTE, 0);
    if (registers)
      g_string_append_printf(lines, REGISTERS_MARKER "%s %u\n", name, registers);
  }
  return g_string_free(lines, FALSE);
}

void embed_code(Pass *pass, const char *code, uint64_t size) {
  const Ir *ir = &pass->ir;
  g_autoptr(GString) data = g_string_new(CODE_MARKER);
  g_string_append_len(data, (const char *)&size, sizeof size);
  g_string_append_len(data, code, (ssize_t)size);
  ir_empty_module(ir->module);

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

void embed_bitcode(Pass *pass) {
  if (pass->settings.ptxas)
    note_registers(pass);
  LLVMStripModuleDebugInfo(pass->ir.module);
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(pass->ir.module);
  embed_code(pass, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
  LLVMDisposeMemoryBuffer(bitcode);
}
