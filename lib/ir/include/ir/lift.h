// Lifts a file of PTX to LLVM IR, for the pass to count and for the CPU device to run.
//
// Registers become SSA values, and branches and calls LLVM's own. So does the integer arithmetic
// that a loop's trip count may depend on. Every other instruction is carried as inline asm:
//
//     add.s32 %r2, %r1, 4;                 %2 = add i32 %1, 4
//                                          call asm ""(%2), !ptx 17
//     @%p1 ld.global.f32 %f1, [%rd1+8];    %4 = call asm "@$1 ld.global.f32 $0, [$2+8];"(...), !ptx 18
//
// One instruction is the *anchor* of each statement. It has the statement's number, by which the
// pass finds its cost and its line, and ir/splice.h its text. Where the IR has no instruction to
// spare for that, as an addition may fold away, empty asm follows with the statement's results.
#ifndef FLOPMETER_IR_LIFT_H
#define FLOPMETER_IR_LIFT_H

#include "ir/ir.h"
#include "ptx/reader.h"

typedef enum {
  LIFT_TO_COUNT,
  LIFT_TO_RUN // It has no anchors.
} LiftPurpose;

typedef struct {
  char *text;
  PtxProgram *program;  // An operand's asm_index is its $n in the anchor.
  LLVMModuleRef module; // Not freed with the rest.
  unsigned anchor_kind;
} Lifted;

// Returns NULL and sets *error, which names the line, if the text has something that it cannot take.
// The context must keep the names of values.
Lifted *lift_ptx(const char *text, LLVMContextRef context, LiftPurpose purpose, char **error);
void lifted_free(Lifted *lifted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lifted, lifted_free)

// These hold for copies too, and give NULL for what did not come from the text.
const PtxStatement *lifted_statement(const Lifted *lifted, LLVMValueRef anchor);
const PtxStatement *lifted_header(const Lifted *lifted, LLVMValueRef function);

#endif
