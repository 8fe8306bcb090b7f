// Helpers for defining operations. The CPU device inlines them with a constant Operation, so that
// the tests of its types and modifiers fold away.
#ifndef FLOPMETER_PTX_EXECUTE_VALUES_H
#define FLOPMETER_PTX_EXECUTE_VALUES_H

#include "ptx/execute/operation.h"

#define INLINE static inline __attribute__((always_inline))
#ifndef OPERATION_ATTRIBUTES
#define OPERATION_ATTRIBUTES
#endif
#define OPERATION(name)                                                                            \
  OPERATION_ATTRIBUTES void ptx_##name(                                                            \
      __attribute__((unused)) Registers *self, __attribute__((unused)) const Operation *op,        \
      __attribute__((unused)) uint64_t *out, __attribute__((unused)) const uint64_t *in)

typedef union {
  uint32_t bits;
  float real;
} Single;

typedef union {
  uint64_t bits;
  double real;
} Double;

INLINE unsigned input_count(const Operation *op) {
  return op->operands - op->results;
}

INLINE bool is_single(PtxType type) {
  return type.fraction_bits == SINGLE_FRACTION_BITS;
}

INLINE uint64_t sign_bit(PtxType type) {
  return 1ull << (type.bits - 1);
}

INLINE uint64_t lane_of(PtxType type, uint64_t word, unsigned lane) {
  return low_bits(word >> (lane * type.bits), type.bits);
}

INLINE uint64_t flush_subnormal(const Operation *op, PtxType type, uint64_t bits) {
  bool is_subnormal = low_bits(bits >> type.fraction_bits, type.exponent_bits) == 0;
  return HAS(op, ftz) && is_subnormal ? bits & sign_bit(type) : bits;
}

INLINE double real_of(const Operation *op, PtxType type, uint64_t bits) {
  bits = flush_subnormal(op, type, bits);
  if (type.bits == 64)
    return (Double){bits}.real;
  return is_single(type) ? (Single){bits}.real : ptx_decode(type, bits);
}

// Applies .sat, .relu, the rounding mode and .ftz.
INLINE uint64_t bits_of(const Operation *op, PtxType type, double real) {
  if (HAS(op, sat))
    real = real > 0 ? __builtin_fmin(real, 1) : 0;
  if (HAS(op, relu) && real <= 0)
    real = 0;
  if (type.bits == 64)
    return (Double){.real = real}.bits;
  bool plain = is_single(type) && rounding_of(op) == ROUND_NEAREST;
  return flush_subnormal(op, type,
                         plain ? (Single){.real = (float)real}.bits
                               : ptx_encode(type, real, rounding_of(op), HAS(op, satfinite)));
}

// Whether an instruction's comparison holds, given how its operands relate.
INLINE bool holds(const Operation *op, bool less, bool equal, bool unordered) {
  if (unordered) {
    return HAS(op, equ) || HAS(op, neu) || HAS(op, ltu) || HAS(op, leu) || HAS(op, gtu) ||
           HAS(op, geu) || HAS(op, nan);
  }
  if (HAS(op, eq) || HAS(op, equ))
    return equal;
  if (HAS(op, ne) || HAS(op, neu))
    return !equal;
  if (HAS(op, lt) || HAS(op, ltu) || HAS(op, lo))
    return less;
  if (HAS(op, le) || HAS(op, leu) || HAS(op, ls))
    return less || equal;
  if (HAS(op, gt) || HAS(op, gtu) || HAS(op, hi))
    return !less && !equal;
  if (HAS(op, ge) || HAS(op, geu) || HAS(op, hs))
    return !less;
  return HAS(op, num);
}

INLINE int64_t saturate(PtxType type, __int128 value) {
  __int128 most = ((__int128)1 << (type.bits - (type.kind == TYPE_SIGNED))) - 1;
  __int128 least = type.kind == TYPE_SIGNED ? -most - 1 : 0;
  if (value > most)
    return (int64_t)most;
  return (int64_t)(value < least ? least : value);
}

INLINE __int128 wide_integer_of(PtxType type, uint64_t word) {
  return type.kind == TYPE_SIGNED ? (__int128)integer_of(type, word)
                                  : (__int128)low_bits(word, type.bits);
}

#endif
