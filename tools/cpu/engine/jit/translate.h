// The steps from NVPTX IR to IR for the host.
#ifndef FLOPMETER_CPU_ENGINE_JIT_TRANSLATE_H
#define FLOPMETER_CPU_ENGINE_JIT_TRANSLATE_H

#include "engine/jit/jit.h"
#include "ir/ptx_call.h"

typedef struct {
  Ir ir;
  PtxSpellings *spellings;
  GHashTable *shared_offsets; // A shared variable's name to its place in the window.
  uint32_t shared_end;
  bool needs_fibers;
  uint32_t site;
} Translation;

// lower_ptx.c: replaces a call of inline PTX or of an NVVM intrinsic.
void lower_ptx(Translation *translation, LLVMValueRef instruction);

// operations.c
typedef struct {
  const char *opcode;
  const char *inlined; // The function in inline/, or NULL.
  NativeOperation *native;
  bool needs_fibers;
} Implementation;

// NULL if the CPU device cannot run the statement. Otherwise it fills in what the modifiers say.
const Implementation *describe_operation(const PtxStatement *statement, Operation *operation);
// Whether a thread might loop on this until another changes memory.
bool may_spin(const PtxStatement *statement, const Operation *operation);

// retarget.c: makes every function of a module fit for the host.
void retarget(Translation *translation);

// fusion.c
void settle_fusion(const Ir *ir, LLVMValueRef function);

// builders.c
void replace_instruction(LLVMValueRef instruction, LLVMValueRef with);
LLVMValueRef build_self(const Ir *ir);
void build_refusal(const Ir *ir, const char *what);
void build_spin(Translation *translation);
// Both values are i64.
void build_polled(const Ir *ir, LLVMValueRef address, LLVMValueRef value);
// Any value of up to 64 bits as an i64; of a wider one, the first 64.
LLVMValueRef to_word(const Ir *ir, LLVMValueRef value);
LLVMValueRef from_word(const Ir *ir, LLVMValueRef word, LLVMTypeRef type);

#endif
