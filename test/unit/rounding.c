// The software formats against the host's own conversions.
#include "ptx/execute/operation.h"
#include "unit.h"
#include <fenv.h>
#include <glib.h>
#include <math.h>
#include <string.h>

static const PtxType single = {TYPE_FLOAT, 32, 1, 8, 23}, half = {TYPE_FLOAT, 16, 1, 5, 10},
                     tf32 = {TYPE_FLOAT, 32, 1, 8, 10};

static uint32_t bits_of(float real) {
  uint32_t bits;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

TEST(floats_round_as_the_host_does_in_every_mode) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < 200000; i++) {
    // Few digits make ties common.
    volatile double real =
        ldexp(g_rand_int_range(random, -(1 << 26), 1 << 26), g_rand_int_range(random, -190, 120));
    volatile int64_t whole = (int64_t)g_rand_int(random) << g_rand_int_range(random, 0, 31);
    fesetround(modes[i % 4]);
    volatile float from_real = (float)real;
    volatile float from_whole = (float)-whole;
    fesetround(FE_TONEAREST);
    assert_int_equal(ptx_encode(single, real, i % 4, false), bits_of(from_real));
    assert_int_equal(ptx_encode_integer(single, whole, whole != 0, i % 4), bits_of(from_whole));
    assert_true(ptx_decode(single, bits_of(from_real)) == from_real);
  }
}

TEST(narrow_formats_keep_their_limits) {
  for (uint64_t bits = 0; bits <= 0x7c00; bits++) {
    assert_int_equal(ptx_encode(half, -ptx_decode(half, bits), ROUND_NEAREST, false),
                     bits | 0x8000);
  }
  assert_true(ptx_decode(half, 0x7bff) == 65504 && ptx_decode(half, 1) == 0x1p-24);
  assert_int_equal(ptx_encode(half, 65520, ROUND_NEAREST, false), 0x7c00);
  assert_int_equal(ptx_encode(half, 65520, ROUND_NEAREST, true), 0x7bff);
  assert_int_equal(ptx_encode(tf32, 1 + 0x1p-11, ROUND_AWAY, false), bits_of(1 + 0x1p-10f));
  assert_int_equal(ptx_encode(tf32, 1 + 0x1p-11, ROUND_NEAREST, false), bits_of(1));
}

RUN_TESTS(cmocka_unit_test(floats_round_as_the_host_does_in_every_mode),
          cmocka_unit_test(narrow_formats_keep_their_limits))
