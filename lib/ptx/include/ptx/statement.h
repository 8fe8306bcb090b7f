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
  bool negated;  // !p or -r
  bool address;  // Inside [ ].
  bool listed;   // Inside the ( ) of a call.
  bool selects;  // It is a part of a register, such as r.x or r.b0.
  bool is_array; // Of a declared name.
  unsigned position;
  unsigned offset;      // Where the name starts in the text.
  unsigned initialiser; // Where a declared name's starts, or 0.
} PtxOperand;

// What a .loc says.
typedef struct PtxLocation {
  const char *file;     // NULL if no .file names it.
  const char *function; // Its symbol. NULL for the function that the code stands in.
  const struct PtxLocation *inlined_at;
  unsigned line;
  unsigned depth; // How many locations it is inlined at.
} PtxLocation;

// Each is a list of declarations, or of directives with numbers as operands.
typedef struct {
  GArray *results, *parameters, *directives;
} PtxSignature;

typedef enum {
  PTX_INSTRUCTION,
  PTX_LABEL,       // words[0] is the label.
  PTX_DECLARATION, // Operands are the names; a value is the n of name<n> or name[n].
  PTX_FUNCTION,    // A definition, whose body follows. The operand is its name.
  PTX_OPEN,
  PTX_CLOSE
} PtxStatementKind;

typedef struct {
  PtxStatementKind kind;
  const char **words;     // The opcode and its modifiers, without dots. Ends in NULL.
  const PtxSymbol *label; // Of a PTX_LABEL.
  bool guarded;
  PtxOperand guard;
  GArray *operands;                   // PtxOperand
  PtxSignature *signature;            // If it defines or declares a function.
  unsigned alignment;                 // Of a declaration, or 0.
  unsigned offset, words_offset, end; // In the text: its start, that of its words, and its end.
  unsigned line;
  const PtxLocation *location; // NULL before the function's first .loc.
} PtxStatement;

bool ptx_is(const PtxStatement *statement, const char *opcode);
bool ptx_has(const PtxStatement *statement, const char *modifier);
// Whether a declaration has this word anywhere, such as "extern" or "reg".
bool ptx_declares(const PtxStatement *statement, const char *word);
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
