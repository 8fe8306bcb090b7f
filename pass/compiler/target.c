// Describes the GPU that the module is compiled for.
#include "pass.h"

char *target_attribute(LLVMModuleRef module, const char *name) {
  FOR_EACH_FUNCTION (function, module) {
    char *value = LLVMIsDeclaration(function) ? NULL : ir_string_attribute(function, name);
    if (value) return value;
  }
  return g_strdup("");
}

LLVMTargetMachineRef target_machine(const Pass *pass) {
  const char *triple = LLVMGetTarget(pass->ir.module);
  LLVMTargetRef target = LLVMGetTargetFromName("nvptx64");
  if (!target) return NULL;
  g_autofree char *cpu = target_attribute(pass->ir.module, "target-cpu");
  g_autofree char *features = target_attribute(pass->ir.module, "target-features");
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(target, triple, cpu, features, pass->invocation.optimisation - '0',
                              LLVMRelocDefault, LLVMCodeModelDefault);
  llvm_allow_fusion(machine, pass->invocation.fuses);
  return machine;
}
