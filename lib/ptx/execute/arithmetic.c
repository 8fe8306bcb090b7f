// Floating-point and integer arithmetic. Approximate instructions give the correctly rounded
// result.
#include "ptx/execute/values.h"

INLINE double compute(const Operation *op, BasicOperation operation, double a, double b, double c) {
  PtxType type = op->types[0];
  if (type.bits >= 32 && rounding_of(op) != ROUND_NEAREST)
    return ptx_round_directed(operation, is_single(type), rounding_of(op), a, b, c);
  if (is_single(type))
    return BASIC_RESULT(operation, (float)a, (float)b, (float)c, __builtin_fmaf, __builtin_sqrtf);
  return BASIC_RESULT(operation, a, b, c, __builtin_fma, __builtin_sqrt);
}

#define LANE_OF_INPUT(read, index)                                                                 \
  (input_count(op) > (index) ? read(op, type, lane_of(type, in[index], lane)) : 0)

// Sets the result to an expression of a, b and c, in each lane of a packed type.
#define EACH_LANE(Type, read, expression)                                                          \
  do {                                                                                             \
    PtxType type = op->types[0];                                                                   \
    uint64_t packed = 0;                                                                           \
    for (unsigned lane = 0; lane < type.lanes; lane++) {                                           \
      __attribute__((unused)) Type a = read(op, type, lane_of(type, in[0], lane));                 \
      __attribute__((unused)) Type b = LANE_OF_INPUT(read, 1);                                     \
      __attribute__((unused)) Type c = LANE_OF_INPUT(read, 2);                                     \
      packed |= low_bits(expression, type.bits) << (lane * type.bits);                             \
    }                                                                                              \
    out[0] = packed;                                                                               \
  } while (0)

INLINE int64_t read_integer(__attribute__((unused)) const Operation *op, PtxType type,
                            uint64_t word) {
  return integer_of(type, word);
}

#define REAL_LANES(expression) EACH_LANE(double, real_of, bits_of(op, type, expression))
#define INTEGER_LANES(expression) EACH_LANE(int64_t, read_integer, expression)

INLINE bool is_real(const Operation *op) {
  return op->types[0].kind == TYPE_FLOAT;
}

// Subtraction adds the complement and 1, and its carry flag is the borrow.
INLINE uint64_t add_integers(Registers *self, const Operation *op, uint64_t a, uint64_t b,
                             bool subtracts, bool carries) {
  PtxType type = op->types[0];
  if (HAS(op, sat)) {
    return saturate(type, subtracts ? wide_integer_of(type, a) - integer_of(type, b)
                                    : wide_integer_of(type, a) + integer_of(type, b));
  }
  unsigned __int128 sum = (unsigned __int128)low_bits(a, type.bits) +
                          low_bits(subtracts ? ~b : b, type.bits) +
                          ((carries ? self->carry : 0) ^ subtracts);
  if (HAS(op, cc))
    self->carry = (uint32_t)(sum >> type.bits) ^ subtracts;
  return (uint64_t)sum;
}

INLINE uint64_t multiply(const Operation *op, PtxType type, uint64_t a, uint64_t b,
                         unsigned high_shift) {
  unsigned __int128 product =
      (unsigned __int128)wide_integer_of(type, a) * (unsigned __int128)wide_integer_of(type, b);
  return (uint64_t)(HAS(op, hi) ? product >> high_shift : product);
}

INLINE uint64_t product_of(const Operation *op, const uint64_t *in) {
  return multiply(op, op->types[0], in[0], in[1], op->types[0].bits);
}

OPERATION(add) {
  if (is_real(op))
    REAL_LANES(compute(op, BASIC_ADD, a, b, c));
  else
    INTEGER_LANES(add_integers(self, op, a, b, false, false));
}

OPERATION(sub) {
  if (is_real(op))
    REAL_LANES(compute(op, BASIC_SUB, a, b, c));
  else
    INTEGER_LANES(add_integers(self, op, a, b, true, false));
}

OPERATION(mul) {
  if (is_real(op))
    REAL_LANES(compute(op, BASIC_MUL, a, b, c));
  else
    out[0] = product_of(op, in);
}

OPERATION(mad) {
  if (is_real(op)) {
    REAL_LANES(compute(op, BASIC_FMA, a, b, c));
  } else {
    out[0] = HAS(op, wide) ? product_of(op, in) + in[2]
                           : add_integers(self, op, product_of(op, in), in[2], false, false);
  }
}

OPERATION(addc) {
  out[0] = add_integers(self, op, in[0], in[1], false, true);
}

OPERATION(subc) {
  out[0] = add_integers(self, op, in[0], in[1], true, true);
}

OPERATION(madc) {
  out[0] = add_integers(self, op, product_of(op, in), in[2], false, true);
}

OPERATION(mul24) {
  PtxType narrow = {op->types[0].kind, 24, 1, 0, 0};
  out[0] = multiply(op, narrow, in[0], in[1], 16) + (input_count(op) > 2 ? in[2] : 0);
}

INLINE uint64_t divide(PtxType type, int64_t a, int64_t b, bool remainder) {
  if (b == 0)
    return ~0ull;
  if (type.kind != TYPE_SIGNED)
    return remainder ? (uint64_t)a % b : (uint64_t)a / b;
  if (b == -1)
    return remainder ? 0 : -(uint64_t)a;
  return remainder ? a % b : a / b;
}

OPERATION(div) {
  if (is_real(op))
    REAL_LANES(compute(op, BASIC_DIV, a, b, c));
  else
    INTEGER_LANES(divide(type, a, b, false));
}

OPERATION(rem) {
  INTEGER_LANES(divide(type, a, b, true));
}

OPERATION(rcp) {
  REAL_LANES(compute(op, BASIC_DIV, 1, a, 0));
}

OPERATION(sqrt) {
  REAL_LANES(compute(op, BASIC_SQRT, a, b, c));
}

OPERATION(rsqrt) {
  REAL_LANES(1 / __builtin_sqrt(a));
}

OPERATION(sin) {
  REAL_LANES(__builtin_sin(a));
}

OPERATION(cos) {
  REAL_LANES(__builtin_cos(a));
}

OPERATION(ex2) {
  REAL_LANES(__builtin_exp2(a));
}

OPERATION(lg2) {
  REAL_LANES(__builtin_log2(a));
}

OPERATION(tanh) {
  REAL_LANES(__builtin_tanh(a));
}

OPERATION(copysign) {
  REAL_LANES(__builtin_copysign(b, a));
}

OPERATION(abs) {
  if (is_real(op))
    INTEGER_LANES(flush_subnormal(op, type, a) & ~sign_bit(type));
  else
    INTEGER_LANES(a < 0 ? -(uint64_t)a : (uint64_t)a);
}

OPERATION(neg) {
  if (is_real(op))
    INTEGER_LANES(flush_subnormal(op, type, a) ^ sign_bit(type));
  else
    INTEGER_LANES(-(uint64_t)a);
}

INLINE double real_extreme(const Operation *op, double a, double b, bool greatest) {
  double sign = __builtin_copysign(1, a) * __builtin_copysign(1, b);
  if (HAS(op, abs)) {
    a = __builtin_fabs(a);
    b = __builtin_fabs(b);
  }
  if (a != a || b != b)
    return HAS(op, NaN) || HAS(op, nan) ? __builtin_nan("") : a != a ? b : a;
  bool a_is_less = a < b || (a == b && __builtin_signbit(a));
  double chosen = a_is_less == greatest ? b : a;
  return HAS(op, xorsign) ? __builtin_copysign(chosen, sign) : chosen;
}

INLINE uint64_t integer_extreme(const Operation *op, PtxType type, int64_t a, int64_t b,
                                bool greatest) {
  int64_t chosen = (wide_integer_of(type, a) < wide_integer_of(type, b)) == greatest ? b : a;
  return HAS(op, relu) && chosen < 0 ? 0 : chosen;
}

OPERATION(min) {
  if (is_real(op))
    REAL_LANES(real_extreme(op, a, b, false));
  else
    INTEGER_LANES(integer_extreme(op, type, a, b, false));
}

OPERATION(max) {
  if (is_real(op))
    REAL_LANES(real_extreme(op, a, b, true));
  else
    INTEGER_LANES(integer_extreme(op, type, a, b, true));
}

OPERATION(sad) {
  INTEGER_LANES(c + integer_extreme(op, type, a, b, true) - integer_extreme(op, type, a, b, false));
}

INLINE int64_t part_of(PtxType type, unsigned bits, uint64_t word, unsigned index) {
  return integer_of((PtxType){type.kind, bits, 1, 0, 0}, word >> (index * bits));
}

INLINE uint64_t dot_product(const Operation *op, const uint64_t *in, unsigned count) {
  uint64_t sum = in[2];
  for (unsigned i = 0; i < count; i++) {
    sum += part_of(op->types[0], 32 / count, in[0], i) *
           part_of(op->types[1], 8, in[1], i + (HAS(op, hi) ? 2 : 0));
  }
  return sum;
}

OPERATION(dp2a) {
  out[0] = dot_product(op, in, 2);
}

OPERATION(dp4a) {
  out[0] = dot_product(op, in, 4);
}

// The SIMD video instructions, on two halves or four bytes.
#define VIDEO(name, count, expression)                                                             \
  OPERATION(name##count) {                                                                         \
    const unsigned bits = 32 / (count);                                                            \
    PtxType result = {op->types[HAS(op, sat) ? 0 : 1].kind, bits, 1, 0, 0};                        \
    bool compares = op->types[2].kind == TYPE_NONE;                                                \
    uint64_t packed = 0;                                                                           \
    uint64_t sum = in[2];                                                                          \
    for (unsigned i = 0; i < (count); i++) {                                                       \
      int64_t a = part_of(op->types[!compares], bits, in[0], i);                                   \
      int64_t b = part_of(op->types[!compares + 1], bits, in[1], i);                               \
      int64_t value = expression;                                                                  \
      sum += value;                                                                                \
      packed |= low_bits(HAS(op, sat) ? saturate(result, value) : value, bits) << (i * bits);      \
    }                                                                                              \
    out[0] = HAS(op, add) ? sum : packed;                                                          \
  }
#define VIDEO_PAIR(name, expression) VIDEO(name, 2, expression) VIDEO(name, 4, expression)

VIDEO_PAIR(vadd, a + b)
VIDEO_PAIR(vsub, a - b)
VIDEO_PAIR(vavrg, (a + b + (a + b >= 0)) >> 1)
VIDEO_PAIR(vabsdiff, a > b ? a - b : b - a)
VIDEO_PAIR(vmin, a < b ? a : b)
VIDEO_PAIR(vmax, a > b ? a : b)
VIDEO_PAIR(vset, holds(op, a < b, a == b, false))
