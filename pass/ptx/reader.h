// Reads PTX text, be it a piece of inline asm or a whole file, into a flat list of statements.
#ifndef FLOPMETER_PTX_READER_H
#define FLOPMETER_PTX_READER_H

#include "arrays.h"
#include <stdbool.h>
#include <stdint.h>

enum { PTX_MAX_NESTING = 256 }; // Of braces, and of constant expressions.

typedef enum { PTX_INTEGER, PTX_FLOAT32, PTX_FLOAT64 } PtxLiteral;

// A name plus a constant offset, or a constant alone. Vectors, pairs and lists are flattened into
// operands that share a position.
typedef struct {
  const char *name; // NULL for a constant.
  int asm_index;    // The n of $n, or -1.
  uint64_t value;
  PtxLiteral literal;
  bool negated; // !p or -r
  bool address; // Inside [ ].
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
  const char **words; // The opcode and its modifiers, without dots. Ends in NULL.
  bool guarded;
  PtxOperand guard;
  GArray *operands; // PtxOperand
  size_t offset;    // Where the statement starts in the text.
  unsigned line;
  unsigned source_line; // From the last .loc, or 0.
} PtxStatement;

typedef struct {
  GArray *statements; // PtxStatement
  const char *target; // Of the .target directive, or NULL.
  GStringChunk *strings;
} PtxProgram;

// What is known of an inline asm's $n before it runs.
typedef struct {
  bool known;
  uint64_t value;
} PtxConstant;

// Returns NULL and sets *error, which names the line, if the text is not PTX.
PtxProgram *ptx_read(const char *text, const PtxConstant *constants, unsigned constant_count,
                     char **error);
void ptx_free(PtxProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxProgram, ptx_free)

bool ptx_is(const PtxStatement *statement, const char *opcode);
bool ptx_has(const PtxStatement *statement, const char *modifier);
// The first operand at a position, or NULL.
const PtxOperand *ptx_operand(const PtxStatement *statement, unsigned position);
unsigned ptx_operands_at(const PtxStatement *statement, unsigned position);
// How many of the leading operands an instruction writes.
unsigned ptx_result_count(const PtxStatement *statement);
char *ptx_mnemonic(const PtxStatement *statement);

#endif
