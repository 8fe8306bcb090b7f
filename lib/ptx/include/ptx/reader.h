// Reads PTX text, be it a piece of inline asm or a whole file, into a flat list of statements
// whose names are resolved.
#ifndef FLOPMETER_PTX_READER_H
#define FLOPMETER_PTX_READER_H

#include "ptx/function.h"

enum { PTX_MAX_NESTING = 256 }; // Of braces, and of constant expressions.

typedef struct {
  GArray *statements;   // PtxStatement
  GPtrArray *functions; // PtxFunction. The first is all that is outside the others.
  const char *target;   // Of the .target directive, or NULL.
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

#endif
