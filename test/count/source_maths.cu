// At the source level a maths function is one call, whatever its precision or rounding.
// RUN: %expect %s --level source -arch=sm_80
// RUN: %expect %s --level source -arch=sm_80 --use_fast_math
#include "expect.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>

KERNEL halves(__half *x) {
  *x = hsqrt(hlog(hexp(hsin(*x))));
}

KERNEL brain_floats(__nv_bfloat16 *x) {
  *x = hrsqrt(hexp2(hcos(*x)));
}

KERNEL rounded(float *x) {
  *x = __fsqrt_rd(__frsqrt_rn(sqrtf(*x))) + (float)__dsqrt_ru(x[1]);
}

KERNEL half_division(__half *x) {
  *x = __hdiv(x[0], x[1]);
}

KERNEL singles(float *x) {
  *x = tanhf(tanf(powf(log10f(exp10f(*x)), x[1])));
}

// A function of the user's is counted by what it does, even with a name like those of CUDA's.
__device__ float hnorm(__half value) {
  float wide = __half2float(value);
  return wide * wide + 1;
}

KERNEL own_function(float *x) {
  *x = hnorm(*(__half *)x);
}

int main() {
  float *x = filled(2, 1.f);
  halves<<<1, 1>>>((__half *)x);
  expect("halves", {{"flops", 0}, {"math_calls", 4}, {"calls_log", 1}, {"calls_sin", 1}});
  brain_floats<<<1, 1>>>((__nv_bfloat16 *)x);
  expect("brain_floats", {{"flops", 0}, {"math_calls", 3}, {"calls_exp2", 1}});
  rounded<<<1, 1>>>(x);
  expect("rounded", {{"flops", 1}, {"calls_sqrt", 3}, {"calls_rsqrt", 1}});
  half_division<<<1, 1>>>((__half *)x);
  expect("half_division", {{"flops", 1}, {"flops_fp16", 1}, {"math_calls", 0}});
  own_function<<<1, 1>>>(x);
  expect("own_function", {{"flops", 2}, {"math_calls", 0}});
  singles<<<1, 1>>>(x);
  expect("singles", {{"flops", 0}, {"math_calls", 5}, {"calls_tanh", 1}, {"calls_pow", 1}});
}
