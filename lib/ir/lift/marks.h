// How the lifter tells the splicer where in the text each part of the IR belongs. Names and
// attributes serve for that, since they survive when a function is copied.
#ifndef FLOPMETER_IR_LIFT_MARKS_H
#define FLOPMETER_IR_LIFT_MARKS_H

#include "ir/lift.h"

// A function attribute: the number of its header among the statements.
#define HEADER_ATTRIBUTE "ptx-header"
// The section of the text's own variables.
#define LIFTED_SECTION "ptx"

enum {
  REGISTER_MARK = '%', // Starts the name of a register's phi. The number of its symbol follows.
  BLOCK_MARK = '@',    // Starts the name of a block. Its kind and a statement's number follow.
  SCOPE_MARK = '#'     // On both sides of the name of a variable that is declared in a function.
};

typedef enum {
  BLOCK_ADDED = 0, // It is not in the text.
  BLOCK_AT_LABEL = 'L',
  BLOCK_AFTER = 'A',      // It is entered only from the statement before it.
  BLOCK_GUARDED = 'G',    // A guarded statement that cannot be carried as asm, such as ret.
  BLOCK_PAST_GUARD = 'P', // Where that is skipped to.
} BlockKind;

static inline const PtxStatement *statement_numbered(const Lifted *lifted, unsigned number) {
  return AT(PtxStatement, lifted->program->statements, number);
}

static inline unsigned statement_number(const Lifted *lifted, const PtxStatement *statement) {
  return statement - statement_numbered(lifted, 0);
}

// Sets *statement, if it is in the text, to the one that the block is named for.
BlockKind block_kind(const Lifted *lifted, LLVMBasicBlockRef block, const PtxStatement **statement);

#endif
