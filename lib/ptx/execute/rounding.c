// Floating-point formats and rounding modes that the host's arithmetic lacks.
#include "ptx/execute/operation.h"
#include <fenv.h>
#include <glib.h>
#include <math.h>
#include <string.h>

enum {
  DOUBLE_FRACTION_BITS = 52,
  DOUBLE_EXPONENT_BITS = 11,
  DOUBLE_BIAS = 1023,
  DOUBLE_SIGN_BIT = 63
};

// tf32 is kept in the high bits of its word.
static unsigned padding_of(PtxType type) {
  return type.bits - 1 - type.exponent_bits - type.fraction_bits;
}

static int least_exponent(PtxType type) {
  return 2 - (1 << (type.exponent_bits - 1));
}

static uint64_t infinity_of(PtxType type) {
  return low_bits(~0ull, type.exponent_bits) << type.fraction_bits;
}

double ptx_decode(PtxType type, uint64_t bits) {
  uint64_t magnitude = low_bits(bits, type.bits - 1) >> padding_of(type);
  uint64_t fraction = low_bits(magnitude, type.fraction_bits);
  int field = (int)(magnitude >> type.fraction_bits);
  double value = magnitude >= infinity_of(type)
                     ? (fraction ? NAN : INFINITY)
                     : ldexp((double)(fraction | (uint64_t)(field > 0) << type.fraction_bits),
                             MAX(field - 1, 0) + least_exponent(type) - type.fraction_bits);
  return bits >> (type.bits - 1) & 1 ? -value : value;
}

static uint64_t with_sign(PtxType type, uint64_t magnitude, bool negative) {
  return (uint64_t)negative << (type.bits - 1) | magnitude << padding_of(type);
}

// Rounds significand * 2^exponent.
static uint64_t encode(PtxType type, bool negative, uint64_t significand, int exponent,
                       Rounding rounding, bool finite) {
  if (significand == 0)
    return with_sign(type, 0, negative);
  int leading = MAX(exponent + 63 - __builtin_clzll(significand), least_exponent(type));
  int dropped = MIN(leading - type.fraction_bits - exponent, 100);
  unsigned __int128 wide = (unsigned __int128)significand << MAX(-dropped, 0);
  unsigned __int128 unit = (unsigned __int128)1 << MAX(dropped, 0);
  uint64_t kept = (uint64_t)(wide >> MAX(dropped, 0));
  unsigned __int128 twice_rest = 2 * (wide & (unit - 1));
  bool outward = rounding == (negative ? ROUND_DOWN : ROUND_UP),
       nearest = rounding == ROUND_NEAREST || rounding == ROUND_AWAY;
  kept += nearest
              ? twice_rest > unit || (twice_rest == unit && (rounding == ROUND_AWAY || kept & 1))
              : outward && twice_rest > 0;
  uint64_t magnitude = ((uint64_t)(leading - least_exponent(type)) << type.fraction_bits) + kept;
  uint64_t largest = infinity_of(type) - (finite || !(nearest || outward));
  return with_sign(type, MIN(magnitude, largest), negative);
}

uint64_t ptx_encode(PtxType type, double value, Rounding rounding, bool finite) {
  if (isnan(value))
    return with_sign(type, low_bits(~0ull, type.exponent_bits + type.fraction_bits), false);
  if (isinf(value))
    return with_sign(type, infinity_of(type) - finite, value < 0);
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  int field = (int)low_bits(bits >> DOUBLE_FRACTION_BITS, DOUBLE_EXPONENT_BITS);
  return encode(type, bits >> DOUBLE_SIGN_BIT,
                low_bits(bits, DOUBLE_FRACTION_BITS) | (uint64_t)(field > 0)
                                                           << DOUBLE_FRACTION_BITS,
                MAX(field, 1) - DOUBLE_BIAS - DOUBLE_FRACTION_BITS, rounding, finite);
}

uint64_t ptx_encode_integer(PtxType type, uint64_t magnitude, bool negative, Rounding rounding) {
  return encode(type, negative, magnitude, 0, rounding, false);
}

// The volatiles keep the arithmetic between the two changes of mode.
double ptx_round_directed(BasicOperation operation, bool single, Rounding rounding, double a,
                          double b, double c) {
  fesetround(rounding == ROUND_ZERO   ? FE_TOWARDZERO
             : rounding == ROUND_DOWN ? FE_DOWNWARD
                                      : FE_UPWARD);
  volatile double first = a;
  volatile double result = BASIC_RESULT(operation, first, b, c, fma, sqrt);
  if (single)
    result = (float)result; // Rounding twice in one direction is rounding once.
  fesetround(FE_TONEAREST);
  return result;
}
