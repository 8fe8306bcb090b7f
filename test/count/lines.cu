// Library code is booked to the user's line, inlined or not, and lines add up to their kernel.
// RUN: flopmeter run -o profile --detail %s
// RUN: flopmeter report profile --by line --format csv --columns line,branches,flops_fp64,via | FileCheck %s
// RUN: flopmeter report profile --by function --format csv --columns function,flops | FileCheck %s --check-prefix=FUNCTION
// RUN: %python %S/Inputs/adds_up.py profile
// RUN: flopmeter run -o profile %s -O0
// RUN: flopmeter report profile --by line --format csv --columns line,branches,flops_fp64,via | FileCheck %s
// RUN: %python %S/Inputs/adds_up.py profile
#include "expect.h"

// FUNCTION-DAG: cube,64
// FUNCTION-DAG: sinf,
// FUNCTION-DAG: pow,
__device__ float cube(float v) {
  return v * v * v;
}

KERNEL no_if(float *x, double *y) {
  // CHECK: {{^}}[[#@LINE+1]],{{[1-9][0-9]*}},{{[0-9]+}},{{.*}}sinf
  x[threadIdx.x] = cube(sinf(x[threadIdx.x]));
  // CHECK: {{^}}[[#@LINE+1]],{{[0-9]+}},{{[0-9][0-9][0-9][0-9]}},{{.*}}pow
  y[threadIdx.x] = pow(y[threadIdx.x], 1.7);
  // CHECK: {{^}}[[#@LINE+1]],{{[0-9]+}},{{[0-9][0-9][0-9][0-9]}},{{.*}}pow
  y[threadIdx.x + 32] = pow(y[threadIdx.x + 32], 2.3);
}

int main() {
  no_if<<<1, 32>>>(filled(32, 1.f), filled(64, 1.5));
}
