// It rounds as the instructions that convert do.
#include "ptx/literals.h"
#include "ptx/execute/operation.h"

uint64_t ptx_literal_bits(PtxLiteral literal, uint64_t value, PtxType type) {
  static const PtxType single = {TYPE_FLOAT, 32, 1, 8, 23};
  static const PtxType wide = {TYPE_FLOAT, 64, 1, 11, 52};
  PtxType written = literal == PTX_FLOAT32 ? single : wide;
  if (literal == PTX_INTEGER || type.kind != TYPE_FLOAT ||
      type.fraction_bits == written.fraction_bits)
    return value;
  return ptx_encode(type, ptx_decode(written, value), ROUND_NEAREST, false);
}
