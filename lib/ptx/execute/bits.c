// Logic, shifts and bit fields.
#include "ptx/execute/values.h"

INLINE unsigned width(const Operation *op) {
  return op->types[0].bits;
}

INLINE uint64_t unsigned_input(const Operation *op, uint64_t word) {
  return low_bits(word, width(op));
}

INLINE uint32_t at_most(uint32_t value, uint32_t limit) {
  return value < limit ? value : limit;
}

INLINE unsigned leading_zeros(const Operation *op, uint64_t word) {
  return unsigned_input(op, word) ? __builtin_clzll(unsigned_input(op, word)) - (64 - width(op))
                                  : width(op);
}

OPERATION(and) {
  out[0] = in[0] & in[1];
}

OPERATION(or) {
  out[0] = in[0] | in[1];
}

OPERATION(xor) {
  out[0] = in[0] ^ in[1];
}

OPERATION(not) {
  out[0] = unsigned_input(op, ~in[0]);
}

OPERATION(cnot) {
  out[0] = !unsigned_input(op, in[0]);
}

OPERATION(popc) {
  out[0] = __builtin_popcountll(unsigned_input(op, in[0]));
}

OPERATION(clz) {
  out[0] = leading_zeros(op, in[0]);
}

OPERATION(shl) {
  out[0] = (uint32_t)in[1] < width(op) ? in[0] << (uint32_t)in[1] : 0;
}

OPERATION(shr) {
  out[0] = (uint64_t)(wide_integer_of(op->types[0], in[0]) >> at_most(in[1], width(op)));
}

OPERATION(brev) {
  out[0] = 0;
  for (unsigned i = 0; i < width(op); i++)
    out[0] = out[0] << 1 | (in[0] >> i & 1);
}

OPERATION(lop3) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; row++) {
    if (in[3] >> row & 1) {
      result |=
          (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) & (row & 1 ? in[2] : ~in[2]);
    }
  }
  out[0] = result;
}

INLINE uint32_t clamp_or_wrap(const Operation *op, uint64_t amount) {
  return HAS(op, clamp) ? at_most(amount, 32) : amount % 32;
}

OPERATION(shf) {
  uint64_t both = in[1] << 32 | (uint32_t)in[0];
  out[0] = HAS(op, l) ? both << clamp_or_wrap(op, in[2]) >> 32 : both >> clamp_or_wrap(op, in[2]);
}

OPERATION(bmsk) {
  out[0] = low_bits(~0ull, clamp_or_wrap(op, in[1])) << clamp_or_wrap(op, in[0]);
}

OPERATION(szext) {
  PtxType field = {op->types[0].kind, clamp_or_wrap(op, in[1]), 1, 0, 0};
  out[0] = field.bits ? integer_of(field, in[0]) : 0;
}

OPERATION(bfe) {
  PtxType field = {op->types[0].kind, at_most(in[2] & 0xff, width(op)), 1, 0, 0};
  uint64_t shifted =
      (uint64_t)(wide_integer_of(op->types[0], in[0]) >> at_most(in[1] & 0xff, width(op)));
  out[0] = field.bits ? integer_of(field, shifted) : 0;
}

OPERATION(bfi) {
  unsigned start = in[2] & 0xff;
  uint64_t mask = start < width(op) ? low_bits(~0ull, in[3] & 0xff) << start : 0;
  out[0] = (in[1] & ~mask) | (in[0] << start % 64 & mask);
}

OPERATION(bfind) {
  unsigned zeros = leading_zeros(
      op, integer_of(op->types[0], in[0]) < 0 && op->types[0].kind == TYPE_SIGNED ? ~in[0] : in[0]);
  out[0] = zeros == width(op) ? ~0u : HAS(op, shiftamt) ? zeros : width(op) - 1 - zeros;
}

OPERATION(fns) {
  int32_t offset = (int32_t)in[2];
  int32_t step = offset > 0 ? 1 : -1;
  uint32_t wanted = offset < 0 ? -(uint32_t)offset : (uint32_t)offset;
  uint32_t at = in[1];
  for (; at < 32 && wanted > 0; at += step)
    if (in[0] >> at & 1 && --wanted == 0)
      break;
  out[0] = at < 32 && in[0] >> at & 1 ? at : ~0u;
}

OPERATION(prmt) {
  uint64_t both = in[1] << 32 | (uint32_t)in[0];
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; i++) {
    unsigned selector = in[2] >> (4 * i);
    int8_t byte = (int8_t)(both >> (8 * (selector & 7)));
    result |= (uint64_t)(uint8_t)(selector & 8 ? byte >> 7 : byte) << (8 * i);
  }
  out[0] = result;
}
