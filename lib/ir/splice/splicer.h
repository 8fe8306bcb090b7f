// The state of the splicer, and its steps.
#ifndef FLOPMETER_IR_SPLICE_SPLICER_H
#define FLOPMETER_IR_SPLICE_SPLICER_H

#include "ir/splice.h"
#include "lift/marks.h"

// Precedes the name of a function whose body is to go there.
#define INLINE_MARKER "// flopmeter.inline "

typedef enum { CLASS_PREDICATE, CLASS_16, CLASS_32, CLASS_64, CLASS_COUNT } RegisterClass;

typedef struct {
  const Lifted *lifted;
  LLVMTargetDataRef layout;
  GString *out;
  unsigned copied;  // How far the text has been copied.
  GPtrArray *moved; // Declarations that have been taken out of the function in hand.
  // Of the function in hand.
  const PtxFunction *source;
  GHashTable *homes;  // A value to the empty asm that follows the statement that computes it.
  GHashTable *needed; // The values that added code uses, and that code itself.
  GHashTable *names;  // A value, a phi's incoming use or a block, to its register or label.
  GStringChunk *strings;
  unsigned registers[CLASS_COUNT];
  unsigned labels;
} Splicer;

// output.c
void copy_text(Splicer *splicer, unsigned end);
// Copies up to `start`, and leaves out what is from there to `end`.
void skip_text(Splicer *splicer, unsigned start, unsigned end);
G_GNUC_PRINTF(2, 3) void write_line(Splicer *splicer, const char *format, ...);
G_GNUC_PRINTF(2, 3) const char *make_text(Splicer *splicer, const char *format, ...);
unsigned bits_of(const Splicer *splicer, LLVMValueRef value);
const char *new_register(Splicer *splicer, unsigned bits);
// The register that belongs to `key`.
const char *named_register(Splicer *splicer, void *key, unsigned bits);
void write_move(Splicer *splicer, unsigned bits, const char *to, const char *from);
// Declares the registers that have been given out.
void insert_registers(Splicer *splicer, size_t position);

// needs.c: fills in `homes` and `needed`.
void find_needs(Splicer *splicer, LLVMValueRef function);
// The register whose value a phi is, or NULL if it was added.
const PtxSymbol *register_of_phi(const Splicer *splicer, LLVMValueRef phi);

// values.c
// The register that a value is defined in.
const char *result_register(Splicer *splicer, LLVMValueRef value);
// A register or a literal. It may write instructions.
const char *operand_text(Splicer *splicer, LLVMValueRef value);
void write_argument(Splicer *splicer, LLVMValueRef argument);
void write_instruction(Splicer *splicer, LLVMValueRef instruction);

// body.c: from just after the opening brace to the end.
void splice_body(Splicer *splicer, LLVMValueRef function);

// own_code.c: returns `spliced` with the functions and variables that were added.
char *with_own_code(const Lifted *lifted, const GString *spliced, LLVMModuleRef module,
                    LLVMTargetMachineRef machine);

#endif
