// The one C++ file: it registers a pass, and has the calls that LLVM's C API lacks.
#ifndef FLOPMETER_PASS_COMPILER_LLVM_EXTRAS_H
#define FLOPMETER_PASS_COMPILER_LLVM_EXTRAS_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { STAGE_BEFORE_OPTIMISER, STAGE_AFTER_OPTIMISER, STAGE_BY_NAME } Stage;

// `options` has the value of each -flopmeter=, and then NULL. Returns whether the module changed.
typedef bool PassFunction(LLVMModuleRef module, Stage stage, const char *const *options);
// To be called once, as the plugin loads.
void llvm_register_pass(PassFunction *pass);

void llvm_report_error(LLVMContextRef context, const char *message);
char *llvm_demangle(const char *symbol); // Free with free.
// A function's qualified name, and its scope. Each is NULL or is to be freed with free.
void llvm_split_name(const char *symbol, char **whole, char **scope);
void llvm_keep_global(LLVMValueRef global);
void llvm_add_constructor(LLVMValueRef function);
LLVMValueRef llvm_clone_function(LLVMValueRef function);
// Puts a new block on all edges from one block to another.
LLVMBasicBlockRef llvm_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);
void llvm_promote_to_registers(LLVMValueRef *allocas, unsigned count);
void llvm_drop_poison_flags(LLVMValueRef instruction);
bool llvm_is_identical(LLVMValueRef instruction, LLVMValueRef other);
bool llvm_may_write_memory(LLVMValueRef instruction);
LLVMValueRef llvm_switch_case(LLVMValueRef instruction, unsigned successor);
const char *llvm_function_name_at(LLVMMetadataRef location);
void llvm_allow_fusion(LLVMTargetMachineRef machine, bool allowed);
// Gives kernels that LLVM 19 marks with metadata the calling convention of later versions.
void llvm_mark_kernels(LLVMModuleRef module);
// Must come before the optimiser, in a module whose kernels will get register limits.
void llvm_prepare_limits(LLVMModuleRef module);
// This must be the last use of `kernel`.
void llvm_limit_registers(LLVMValueRef kernel, unsigned registers);
// Whether the backend may give out the address of a kernel's parameter, whatever is done with it.
bool llvm_is_grid_constant(LLVMValueRef parameter);
// Whether it does so for any parameter that is only read. LLVM 19 makes a copy instead.
bool llvm_points_into_parameters(void);
// LLVM 20 put four more fields in front of an offload entry, and renamed its section.
bool llvm_has_short_offload_entries(void);

#ifdef __cplusplus
}
#endif

#endif
