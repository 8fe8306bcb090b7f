// One operation for each of 1024 threads. Division and square root are one FLOP each;
// the hardware runs them as short sequences (see h100.csv). A library function costs
// the instructions on the path that its argument takes.
// RUN: %expect %s
// RUN: %real_counters %expect %s
// RUN: %real_counters %expect %s %oldest_gpu
#include "expect.h"

#define UNARY(name, type, expression)                                                              \
  KERNEL name(const type *in, type *out) {                                                         \
    type x = in[THREAD];                                                                           \
    out[THREAD] = expression;                                                                      \
  }

UNARY(divide_fp32, float, 3.f / x)
UNARY(divide_fp64, double, 3. / x)
UNARY(reciprocal_fp32, float, 1.f / x)
UNARY(reciprocal_fp64, double, 1. / x)
UNARY(root_fp32, float, sqrtf(x))
UNARY(rounded_root_fp32, float, __fsqrt_rn(x))
UNARY(root_fp64, double, sqrt(x))
UNARY(inverse_root_fp32, float, rsqrtf(x))
UNARY(inverse_root_fp64, double, rsqrt(x))
UNARY(fast_divide_fp32, float, __fdividef(3.f, x))
UNARY(fast_sine_fp32, float, __sinf(x))
UNARY(fast_exp_fp32, float, __expf(x))
UNARY(negate_fp32, float, -x)
UNARY(maximum_fp32, float, fmaxf(x, 2.f))
UNARY(sine_fp32, float, sinf(x))
UNARY(sine_fp64, double, sin(x))
UNARY(exp_fp32, float, expf(x))
UNARY(exp_fp64, double, exp(x))
UNARY(log_fp32, float, logf(x))
UNARY(log_fp64, double, log(x))

int main() {
  float *f = filled(1024, 1.7f);
  float *g = filled(1024, 0.f);
  double *d = filled(1024, 1.7);
  double *e = filled(1024, 0.);
#define RUN(name, in, out, ...)                                                                    \
  name<<<4, 256>>>(in, out);                                                                       \
  expect(#name, {__VA_ARGS__})
  RUN(divide_fp32, f, g, {"flops_fp32", 1024});
  RUN(divide_fp64, d, e, {"flops_fp64", 1024});
  RUN(reciprocal_fp32, f, g, {"flops_fp32", 1024});
  RUN(reciprocal_fp64, d, e, {"flops_fp64", 1024});
  RUN(root_fp32, f, g, {"flops_fp32", 1024});
  RUN(rounded_root_fp32, f, g, {"flops_fp32", 1024});
  RUN(root_fp64, d, e, {"flops_fp64", 1024});
  RUN(inverse_root_fp32, f, g, {"flops_fp32", 1024});
  RUN(inverse_root_fp64, d, e, {"flops_fp64", 1024});
  RUN(fast_divide_fp32, f, g, {"flops_fp32", 1024});
  RUN(fast_sine_fp32, f, g, {"flops_fp32", 1024});
  RUN(fast_exp_fp32, f, g, {"flops_fp32", 2 * 1024});
  RUN(negate_fp32, f, g, {"flops", 0});
  RUN(maximum_fp32, f, g, {"flops", 0});
  RUN(sine_fp32, f, g, {"launches", 1});
  RUN(sine_fp64, d, e, {"launches", 1});
  RUN(exp_fp32, f, g, {"flops_fp32", 11 * 1024});
  RUN(exp_fp64, d, e, {"launches", 1});
  RUN(log_fp32, f, g, {"flops_fp32", BY_COMPILER(27, 25) * 1024});
  RUN(log_fp64, d, e, {"launches", 1});
}
