// Describes the GPU that the module is compiled for.
#ifndef FLOPMETER_PASS_COMPILER_TARGET_H
#define FLOPMETER_PASS_COMPILER_TARGET_H

#include "compiler/settings.h"
#include "ir/ir.h"

// A machine like the compiler's own, or NULL if this LLVM lacks the NVPTX backend.
LLVMTargetMachineRef target_machine(LLVMModuleRef module, const Settings *settings);
// The value of a string attribute of the module's functions, such as "target-cpu". Free with
// g_free.
char *target_attribute(LLVMModuleRef module, const char *name);
// The backend respells names that PTX does not allow. Free with g_free.
char *name_in_ptx(LLVMValueRef function);

#endif
