// Decodes the modifiers of a PTX instruction that name types, shapes and state spaces.
#ifndef FLOPMETER_PTX_TYPES_H
#define FLOPMETER_PTX_TYPES_H

#include "abi/metrics.h"
#include "ptx/reader.h"
#include "ptx/scalar.h"

// The n-th type among the modifiers; its kind is TYPE_NONE if there are fewer.
PtxType ptx_type(const PtxStatement *statement, unsigned n);
// The type of a declaration, or of an instruction whose last type is the one that matters.
PtxType ptx_last_type(const PtxStatement *statement);
// The n-th state space among the modifiers, or SPACE_GENERIC.
Space ptx_space(const PtxStatement *statement, unsigned n);
// The number in a modifier such as .v4 or .x2, or 1.
unsigned ptx_count(const PtxStatement *statement, char prefix);
// All zero without a modifier such as .m16n8k16.
PtxShape ptx_shape(const PtxStatement *statement);

#endif
