// Comparisons, selections, moves and conversions.
#include "ptx/execute/values.h"

INLINE bool compare_lane(const Operation *op, PtxType type, const uint64_t *in, unsigned lane) {
  uint64_t left = lane_of(type, in[0], lane);
  uint64_t right = lane_of(type, in[1], lane);
  if (type.kind != TYPE_FLOAT) {
    return holds(op, wide_integer_of(type, left) < wide_integer_of(type, right), left == right,
                 false);
  }
  double a = real_of(op, type, left);
  double b = real_of(op, type, right);
  return holds(op, a < b, a == b, a != a || b != b);
}

INLINE bool combine(const Operation *op, bool result, const uint64_t *in) {
  if (input_count(op) < 3)
    return result;
  bool other = in[2] & 1;
  return HAS(op, and) ? result && other : HAS(op, or) ? result || other : result != other;
}

OPERATION(setp) {
  PtxType type = op->types[0];
  bool first = compare_lane(op, type, in, 0);
  if (op->results > 1)
    out[1] = combine(op, type.lanes > 1 ? compare_lane(op, type, in, 1) : !first, in);
  out[0] = combine(op, first, in);
}

OPERATION(set) {
  PtxType to = op->types[0];
  PtxType from = op->types[1];
  unsigned bits = from.lanes > 1 ? from.bits : to.bits;
  uint64_t yes = to.kind == TYPE_FLOAT ? bits_of(op, to, 1) : low_bits(~0ull, bits);
  uint64_t high =
      from.lanes > 1 && combine(op, compare_lane(op, from, in, 1), in) ? yes << bits : 0;
  out[0] = high | (combine(op, compare_lane(op, from, in, 0), in) ? yes : 0);
}

OPERATION(selp) {
  out[0] = in[2] & 1 ? in[0] : in[1];
}

OPERATION(slct) {
  PtxType type = op->types[1];
  bool takes_first =
      type.kind == TYPE_FLOAT ? real_of(op, type, in[2]) >= 0 : integer_of(type, in[2]) >= 0;
  out[0] = takes_first ? in[0] : in[1];
}

OPERATION(testp) {
  PtxType type = op->types[0];
  uint64_t exponent = low_bits(in[0] >> type.fraction_bits, type.exponent_bits);
  uint64_t fraction = low_bits(in[0], type.fraction_bits);
  bool finite = exponent != low_bits(~0ull, type.exponent_bits), not_a_number = !finite && fraction,
       subnormal = !exponent && fraction;
  out[0] = HAS(op, finite)       ? finite
           : HAS(op, infinite)   ? !finite && !fraction
           : HAS(op, number)     ? !not_a_number
           : HAS(op, notanumber) ? not_a_number
           : HAS(op, normal)     ? finite && !subnormal
                                 : subnormal;
}

// With several operands on one side, it packs or unpacks them.
OPERATION(mov) {
  unsigned bits = op->types[0].bits * op->types[0].lanes;
  unsigned inputs = input_count(op);
  uint64_t whole = 0;
  for (unsigned i = 0; i < inputs; i++)
    whole |= low_bits(in[i], bits / inputs) << (i * bits / inputs);
  for (unsigned i = 0; i < op->results; i++) {
    out[i] = inputs == op->results
                 ? in[i]
                 : low_bits(whole >> (i * bits / op->results), bits / op->results);
  }
}

INLINE double round_to_whole(const Operation *op, double real) {
  return HAS(op, rni)   ? __builtin_rint(real)
         : HAS(op, rzi) ? __builtin_trunc(real)
         : HAS(op, rmi) ? __builtin_floor(real)
         : HAS(op, rpi) ? __builtin_ceil(real)
                        : real;
}

INLINE uint64_t real_to_integer(PtxType to, PtxType from, double real) {
  uint64_t most = saturate(to, (__int128)1 << 64);
  uint64_t least = saturate(to, -((__int128)1 << 64));
  if (real != real)
    return from.bits == 64 || to.bits == 64 ? sign_bit(to) : 0;
  if (real >= (double)most)
    return most;
  if (real <= (double)(int64_t)least)
    return least;
  return to.kind == TYPE_SIGNED ? (uint64_t)(int64_t)real : (uint64_t)real;
}

INLINE uint64_t convert(const Operation *op, PtxType to, PtxType from, uint64_t word) {
  if (from.kind == TYPE_FLOAT) {
    double real = round_to_whole(op, real_of(op, from, word));
    return to.kind == TYPE_FLOAT ? bits_of(op, to, real) : real_to_integer(to, from, real);
  }
  __int128 value = wide_integer_of(from, word);
  if (to.kind != TYPE_FLOAT)
    return HAS(op, sat) || HAS(op, pack) ? saturate(to, value) : integer_of(to, (uint64_t)value);
  if (from.bits <= 32)
    return bits_of(op, to, (double)(int64_t)value);
  return ptx_encode_integer(to, (uint64_t)(value < 0 ? -value : value), value < 0, rounding_of(op));
}

OPERATION(cvt) {
  PtxType to = op->types[0];
  PtxType from = op->types[1];
  uint64_t first = convert(op, to, from, low_bits(in[0], from.bits));
  if (input_count(op) == 1) {
    out[0] = first;
    return;
  }
  uint64_t pair = low_bits(first, to.bits) << to.bits |
                  low_bits(convert(op, to, from, low_bits(in[1], from.bits)), to.bits);
  out[0] = input_count(op) > 2 ? in[2] << (2 * to.bits) | pair : pair;
}
