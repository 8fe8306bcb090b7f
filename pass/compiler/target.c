// Clang leaves the GPU's name and features on each function, and nowhere else.
#include "compiler/target.h"
#include "ir/splice.h"

char *target_attribute(LLVMModuleRef module, const char *name) {
  FOR_EACH_FUNCTION (function, module) {
    char *value = LLVMIsDeclaration(function) ? NULL : ir_string_attribute(function, name);
    if (value)
      return value;
  }
  return g_strdup("");
}

LLVMTargetMachineRef target_machine(LLVMModuleRef module, const Settings *settings) {
  const char *triple = LLVMGetTarget(module);
  LLVMTargetRef target = LLVMGetTargetFromName("nvptx64");
  if (!target)
    return NULL;
  g_autofree char *cpu = target_attribute(module, "target-cpu");
  g_autofree char *features = target_attribute(module, "target-features");
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(target, triple, cpu, features, settings->optimisation - '0',
                              LLVMRelocDefault, LLVMCodeModelDefault);
  llvm_allow_fusion(machine, settings->fuses);
  return machine;
}

char *emit_ptx(const Pass *pass, LLVMModuleRef module) {
  LLVMTargetMachineRef machine =
      pass->lifted
          ? LLVMCreateTargetMachine(LLVMGetTargetFromName("nvptx64"), LLVMGetTarget(module),
                                    "sm_75", "", LLVMCodeGenLevelDefault, LLVMRelocDefault,
                                    LLVMCodeModelDefault)
          : target_machine(pass->ir.module, &pass->settings);
  char *text =
      pass->lifted ? splice_ptx(pass->lifted, module, machine) : ir_emit_text(module, machine);
  LLVMDisposeTargetMachine(machine);
  LLVMDisposeModule(module);
  return text;
}
