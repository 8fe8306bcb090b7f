// Describes the GPU that the module is compiled for, and makes PTX for it.
#ifndef FLOPMETER_PASS_COMPILER_TARGET_H
#define FLOPMETER_PASS_COMPILER_TARGET_H

#include "pass.h"

// A machine like the compiler's own, or NULL if this LLVM lacks the NVPTX backend.
LLVMTargetMachineRef target_machine(LLVMModuleRef module, const Settings *settings);
// The value of a string attribute of the module's functions, such as "target-cpu". Free with
// g_free.
char *target_attribute(LLVMModuleRef module, const char *name);
// Takes over `module`, which is a clone of the pass's. Free with g_free.
char *emit_ptx(const Pass *pass, LLVMModuleRef module);

#endif
