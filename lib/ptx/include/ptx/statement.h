// A statement of PTX and its operands.
#ifndef FLOPMETER_PTX_STATEMENT_H
#define FLOPMETER_PTX_STATEMENT_H

#include "support/arrays.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct PtxSymbol PtxSymbol;

typedef enum { PTX_INTEGER, PTX_FLOAT32, PTX_FLOAT64 } PtxLiteral;

// A name plus a constant offset, or a constant alone. Vectors, pairs and lists are flattened into
// operands that share a position.
typedef struct {
  const char *name;        // NULL for a constant.
  const PtxSymbol *symbol; // What the name of an instruction's operand means.
  int asm_index;           // The n of $n, or -1.
  uint64_t value;
  PtxLiteral literal;
  bool negated; // !p or -r
  bool address; // Inside [ ].
  bool listed;  // Inside the ( ) of a call.
  unsigned position;
} PtxOperand;

typedef enum {
  PTX_INSTRUCTION,
  PTX_LABEL,       // words[0] is the label.
  PTX_DECLARATION, // Operands are the names; a value is the n of name<n> or name[n].
  PTX_FUNCTION,    // A definition, whose body follows. Operands: its name, then its parameters.
  PTX_OPEN,
  PTX_CLOSE
} PtxStatementKind;

typedef struct {
  PtxStatementKind kind;
  const char **words;     // The opcode and its modifiers, without dots. Ends in NULL.
  const PtxSymbol *label; // Of a PTX_LABEL.
  bool guarded;
  PtxOperand guard;
  GArray *operands; // PtxOperand
  size_t offset;    // Where the statement starts in the text.
  unsigned line;
  unsigned source_line; // From the last .loc, or 0.
} PtxStatement;

bool ptx_is(const PtxStatement *statement, const char *opcode);
bool ptx_has(const PtxStatement *statement, const char *modifier);
// The first operand at a position, or NULL.
const PtxOperand *ptx_operand(const PtxStatement *statement, unsigned position);
unsigned ptx_operands_at(const PtxStatement *statement, unsigned position);
// Whether it ends the function or the thread.
bool ptx_leaves(const PtxStatement *statement);
// The function or pointer that a call names, or NULL for any other statement.
const PtxOperand *ptx_callee(const PtxStatement *statement);
// How many of the leading operands an instruction writes.
unsigned ptx_result_count(const PtxStatement *statement);
char *ptx_mnemonic(const PtxStatement *statement);

#endif
