// Iteration and small questions about LLVM IR, shared by the pass and the CPU device.
#ifndef FLOPMETER_IR_IR_H
#define FLOPMETER_IR_IR_H

#include "support/arrays.h"
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a declarator.
// Each of these allows the body to delete the item in hand, and skips what it inserts next to it.
#define FOR_EACH_IN_LIST(Type, item, first, next)                                                  \
  for (Type item = (first), item##_next = item ? next(item) : NULL; item;                          \
       item = item##_next, item##_next = item ? next(item) : NULL)
#define FOR_EACH_FUNCTION(function, module)                                                        \
  FOR_EACH_IN_LIST(LLVMValueRef, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(global, module)                                                            \
  FOR_EACH_IN_LIST(LLVMValueRef, global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_BLOCK(block, function)                                                            \
  FOR_EACH_IN_LIST(LLVMBasicBlockRef, block, LLVMGetFirstBasicBlock(function),                     \
                   LLVMGetNextBasicBlock)
#define FOR_EACH_INSTRUCTION(instruction, block)                                                   \
  FOR_EACH_IN_LIST(LLVMValueRef, instruction, LLVMGetFirstInstruction(block),                      \
                   LLVMGetNextInstruction)
#define FOR_EACH_USE(use, value)                                                                   \
  FOR_EACH_IN_LIST(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)
// NOLINTEND(bugprone-macro-parentheses)

// The pointer and count of a list of values, as LLVM's builders take them.
#define VALUES(...)                                                                                \
  (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

enum {
  ADDRESS_GENERIC = 0,
  ADDRESS_GLOBAL = 1,
  ADDRESS_SHARED = 3,
  ADDRESS_CONSTANT = 4,
  ADDRESS_LOCAL = 5,
  ADDRESS_CLUSTER = 7,
  ADDRESS_PARAMETER = 101
};

// A module, a builder for it, and the types that everything uses.
typedef struct {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef builder;
  LLVMTargetDataRef layout;
  LLVMTypeRef nothing, i1, i8, i32, i64, pointer;
} Ir;

Ir ir_open(LLVMModuleRef module);
void ir_close(Ir *ir);

LLVMValueRef ir_i32(const Ir *ir, uint32_t value);
LLVMValueRef ir_i64(const Ir *ir, uint64_t value);
LLVMValueRef ir_build_call(const Ir *ir, LLVMValueRef callee, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count);
// Calls a function by name, declaring it from the arguments' types if the module lacks it.
LLVMValueRef ir_call(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                     unsigned count);
// Calls inline asm of which nothing more is known.
LLVMValueRef ir_build_asm(const Ir *ir, const char *text, const char *constraints,
                          LLVMTypeRef result, LLVMValueRef *arguments, unsigned count,
                          bool has_effects);
// Calls inline asm whose result depends on its arguments alone.
LLVMValueRef ir_build_pure_asm(const Ir *ir, const char *text, const char *constraints,
                               LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
// Calls inline asm that has effects, but none on memory that the program can see.
LLVMValueRef ir_build_side_effect(const Ir *ir, const char *text, const char *constraints,
                                  LLVMValueRef *arguments, unsigned count);
// Adds a file-local function, and puts the builder in its first block.
LLVMValueRef ir_begin_function(const Ir *ir, const char *name, LLVMTypeRef type);
// Reads a 32-bit special register such as "tid.x", widened to 64 bits.
LLVMValueRef ir_special_register(const Ir *ir, const char *name);
LLVMValueRef ir_constant_global(const Ir *ir, const char *name, LLVMValueRef value,
                                unsigned address_space);
LLVMValueRef ir_string(const Ir *ir, const char *text);
// Deletes a global variable, and gives its uses and its name to another.
void ir_replace_variable(LLVMValueRef old, LLVMValueRef with);
// Links bitcode into the module. Returns false if it does not read or link.
bool ir_link_bitcode(const Ir *ir, const char *bitcode, size_t size);
// Returns NULL or a message to free. `machine` may be NULL.
char *ir_run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine);
// A function or a variable, even if it is in use.
void ir_delete_global(LLVMValueRef global);
void ir_empty_module(LLVMModuleRef module);
// Runs the backend, which changes the module. Free with g_free.
char *ir_emit_text(LLVMModuleRef module, LLVMTargetMachineRef machine);

const char *ir_name(LLVMValueRef value);
// As the backend spells it. Free with g_free.
char *ir_name_in_ptx(LLVMValueRef global);
// The opcode of an instruction or constant expression, or 0.
LLVMOpcode ir_opcode(LLVMValueRef value);
// The function that an instruction calls directly, or NULL.
LLVMValueRef ir_callee(LLVMValueRef instruction);
// Whether a value is a direct call of a function whose name starts so.
bool ir_calls(LLVMValueRef value, const char *prefix);
// What a call says of the alignment of a pointer that it passes; at least 1.
unsigned ir_argument_alignment(LLVMValueRef call, unsigned index);
LLVMValueRef ir_function_of(LLVMValueRef instruction);
LLVMValueRef ir_first_non_phi(LLVMBasicBlockRef block);
bool ir_is_kernel(LLVMValueRef function);
bool ir_is_file_local(LLVMValueRef global);
bool ir_is_address_taken(LLVMValueRef function);
// Whether it is a call, direct or not, and of neither asm nor an intrinsic.
bool ir_calls_function(LLVMValueRef instruction);
// The asm's text or the intrinsic's name, if an instruction calls either; otherwise "".
const char *ir_asm_or_intrinsic(LLVMValueRef instruction);
// The function and all with a body that it may call, directly or not. A call through a pointer may
// reach any whose address is taken.
GPtrArray *ir_reachable_functions(LLVMValueRef function);
unsigned ir_parameter_index(LLVMValueRef parameter);
LLVMAttributeRef ir_parameter_attribute(LLVMValueRef parameter, const char *name);
// Whether a value is a structure that a kernel takes by value and never changes.
bool ir_is_fixed_kernel_parameter(LLVMValueRef value);
// Free with g_free; NULL if the function lacks it.
char *ir_string_attribute(LLVMValueRef function, const char *name);
// The number in a string attribute such as "sm_80". Several, as in "16,16", are multiplied.
unsigned ir_number_attribute(LLVMValueRef function, const char *name, unsigned otherwise);
void ir_set_number_attribute(LLVMValueRef function, const char *name, unsigned number);
unsigned ir_attribute_kind(const char *name);
void ir_add_attribute(const Ir *ir, LLVMValueRef function_or_call, const char *name,
                      uint64_t value);
void ir_remove_attribute(LLVMValueRef function_or_call, const char *name);
// Weakens its attributes, so that it may hold what ir_build_side_effect makes.
void ir_admit_side_effects(const Ir *ir, LLVMValueRef function_or_call);
LLVMTypeRef ir_lane_type(LLVMTypeRef type);
unsigned ir_lane_count(LLVMTypeRef type);

#endif
