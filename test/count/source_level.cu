// --level source counts what is written, whatever the optimiser makes of it.
// RUN: %expect %s --level source -O0
// RUN: %expect %s --level source -O1
// RUN: %expect %s --level source -O3 --use_fast_math
// RUN: %expect %s --level source -O2 -ffp-contract=on
// RUN: flopmeter report profile --kernel maths --weights div=4,exp=8 --columns flops,weighted_flops | FileCheck %s
// RUN: not flopmeter report profile --columns global_bytes 2>&1 | FileCheck %s --check-prefix=BYTES
// RUN: flopmeter run -o optimised %s
// RUN: flopmeter check optimised --expect 'ten_additions: int_ops <= 3 * threads'
// RUN: flopmeter c++ --device gpu --level source -c %s
#include "expect.h"

KERNEL ten_additions(int step, int *x) {
  int sum = x[threadIdx.x];
  for (int i = 0; i != 10; i++)
    sum += step;
  x[threadIdx.x] = sum;
}

__device__ float square(float v) {
  return v * v;
}

// CHECK: 160 864
// CHECK: In weighted_flops, div counts 4, exp counts 8, any other maths function 1
// BYTES: error: this profile does not have global_bytes; build without --level source
KERNEL maths(float *x) {
  float v = x[threadIdx.x];
  x[threadIdx.x] = square(expf(v) + __expf(v)) / sqrtf(v) + sinf(v) + (float)pow((double)v, 2.0);
}

int main() {
  float *x = filled(32, 1.f);
  ten_additions<<<1, 32>>>(3, (int *)x);
  expect("ten_additions", {{"int_ops", 32 * (10 + 10)}});
  maths<<<1, 32>>>(x);
  expect("maths", {{"flops", 32 * 5},
                   {"calls_exp", 64},
                   {"calls_sqrt", 32},
                   {"calls_sin", 32},
                   {"calls_pow", 32}});
}
