// Spells llvm.nvvm.* intrinsics as inline PTX, so that one cost table and one executor serve both.
#ifndef FLOPMETER_PTX_INTRINSICS_H
#define FLOPMETER_PTX_INTRINSICS_H

#include <glib.h>

typedef struct PtxSpellings PtxSpellings;

PtxSpellings *ptx_spellings_new(void);
void ptx_spellings_free(PtxSpellings *spellings);

// `name` lacks the "llvm.nvvm." prefix, and `type` is the PTX type of the first result.
// In the text, $0 onwards are the results and then the arguments. It belongs to `spellings`.
const char *ptx_spell_intrinsic(PtxSpellings *spellings, const char *name, const char *type,
                                unsigned results, unsigned arguments);

#endif
