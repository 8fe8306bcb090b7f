// Reads PTX text, be it a piece of inline asm or a whole file, into a flat list of statements
// whose names are resolved.
#ifndef FLOPMETER_PTX_READER_H
#define FLOPMETER_PTX_READER_H

#include "ptx/function.h"

enum {
  PTX_MAX_NESTING = 256, // Of braces, and of constant expressions.
  PTX_MAX_BYTES = 1 << 30
};

typedef struct {
  GArray *statements;   // PtxStatement
  GPtrArray *functions; // PtxFunction. The first is all that is outside the others.
  const char *target;   // Of the .target directive, or NULL.
  bool has_debug_info;  // So its sections refer to labels in all its functions.
  unsigned address_bits;
  unsigned contents_offset; // Just after .address_size.
  GPtrArray *locations;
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

// One element of an initialiser: a constant, or the address of a name plus a constant.
typedef struct {
  const char *name;
  uint64_t value;
  PtxLiteral literal;
  bool is_generic;
  uint64_t mask; // If not 0, the element is the one byte of the value that this picks.
} PtxInitial;

// Returns a PtxInitial for each element, or NULL and an error. `text` is what the program came from.
GArray *ptx_read_initialiser(PtxProgram *program, const char *text, const PtxStatement *declaration,
                             const PtxOperand *declared, char **error);

#endif
