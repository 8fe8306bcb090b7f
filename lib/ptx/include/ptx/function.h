// The one model of a PTX function: what each name in it means, where each branch goes, and what
// each call calls. A piece of inline asm is a function without a header.
#ifndef FLOPMETER_PTX_FUNCTION_H
#define FLOPMETER_PTX_FUNCTION_H

#include "ptx/statement.h"

typedef struct {
  const PtxStatement *header;     // NULL for the text outside all definitions.
  const PtxStatement *body, *end; // Of a definition: its braces and all between them.
  unsigned index;                 // Among the functions of its text.
  GPtrArray *symbols;             // PtxSymbol, by number.
} PtxFunction;

typedef enum {
  SYMBOL_OUTSIDE, // Not declared in the function: a special register, a $n or a name in the file.
  SYMBOL_REGISTER,
  SYMBOL_VARIABLE,
  SYMBOL_PARAMETER,
  SYMBOL_LABEL
} PtxSymbolKind;

// Operands that mean the same thing share one symbol.
struct PtxSymbol {
  PtxSymbolKind kind;
  const char *name;
  unsigned number;                 // In its function.
  const PtxStatement *declaration; // Or the label. NULL if it is outside.
  unsigned position;               // Of a parameter, from 0.
  const PtxFunction *function;     // The one that it names, if the text defines that.
};

// Gives each operand its symbol, and returns the functions. Sets *error if a label is missing or
// defined twice, or if a call has no callee.
GPtrArray *ptx_resolve(GArray *statements, char **error);

// A function that is no kernel may have registers as its parameters.
bool ptx_is_register(const PtxSymbol *symbol);
// The labels that a statement may jump to, as operands. Sets *count to 0 if it is no branch.
const PtxOperand *ptx_branch_targets(const PtxStatement *statement, unsigned *count);

#endif
