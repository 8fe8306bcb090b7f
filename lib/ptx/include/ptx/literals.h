// What a constant in the text means to an instruction.
#ifndef FLOPMETER_PTX_LITERALS_H
#define FLOPMETER_PTX_LITERALS_H

#include "ptx/scalar.h"
#include "ptx/statement.h"

// A floating-point constant is rounded to a floating-point type. Any other keeps its bits.
uint64_t ptx_literal_bits(PtxLiteral literal, uint64_t value, PtxType type);

#endif
