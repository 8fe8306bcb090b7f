// Optimises translated modules and compiles them with ORC. Callers serialise these functions.
#ifndef FLOPMETER_CPU_ENGINE_JIT_COMPILE_H
#define FLOPMETER_CPU_ENGINE_JIT_COMPILE_H

#include "engine/jit/translate.h"

// The one context that all modules live in.
LLVMContextRef jit_context(void);
// Makes internal all that is defined and not marked as exported, and drops what is then dead.
void keep_only_exports(LLVMModuleRef module);
// Marks a symbol that other modules, or jit_address, may refer to.
void export_symbol(LLVMValueRef global, const char *name);
// Translates and compiles a module, which it takes. If the module defines cpu_thread, `entry` is
// the name to give the function that runs it. Returns false after printing a message.
bool jit_add(Translation *translation, const char *entry);
void *jit_address(const char *name);
G_GNUC_PRINTF(1, 2) void jit_complain(const char *format, ...);

#endif
