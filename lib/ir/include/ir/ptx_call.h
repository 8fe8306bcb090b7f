// Views a call of inline asm or of an llvm.nvvm.* intrinsic as PTX with numbered operands.
#ifndef FLOPMETER_IR_PTX_CALL_H
#define FLOPMETER_IR_PTX_CALL_H

#include "ir/ir.h"
#include "ptx/intrinsics.h"
#include "ptx/reader.h"

typedef struct {
  LLVMValueRef call;
  char *text;
  PtxProgram *program; // NULL if the text does not read; `error` then says why.
  char *error;
  const PtxStatement *lifted; // If not NULL, the call is just this statement of the program.
  unsigned results, operands; // $0 onwards are the results, then the arguments.
  LLVMValueRef *inputs;       // For each $n, its value on entry, or NULL.
} PtxCall;

bool is_ptx_call(LLVMValueRef instruction);
PtxCall *ptx_call_read(PtxSpellings *spellings, LLVMValueRef instruction);
// The anchor of a lifted statement. It has no text, and has operands only if it carries the statement.
PtxCall *ptx_call_of_anchor(PtxProgram *program, const PtxStatement *statement,
                            LLVMValueRef anchor);
void ptx_call_free(PtxCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxCall, ptx_call_free)

// The IR value of an operand that the PTX only reads, or NULL.
LLVMValueRef ptx_call_argument(const PtxCall *call, const PtxOperand *operand);
LLVMTypeRef ptx_call_result_type(const PtxCall *call, unsigned index);
// The value that a call has whose results are these.
LLVMValueRef ptx_call_pack_results(const Ir *ir, const PtxCall *call, LLVMValueRef *results);

#endif
