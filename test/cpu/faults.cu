// A fault is a CUDA error that names the kernel, and what was counted before it is kept.
// REQUIRES: cpu-device
// RUN: flopmeter c++ --device cpu %s -o faults
// RUN: for kind in 0 1 2 3 4; do FLOPMETER_OUTPUT=profile$kind ./faults $kind; done 2>&1 | FileCheck %s
// RUN: flopmeter report profile0 --format csv --columns kernel,flops | FileCheck %s --check-prefix=KEPT
// RUN: not --crash ./faults 5
#include "expect.h"
#include <cassert>

KERNEL fine(float *x) {
  x[THREAD] *= 3;
}

// KEPT: fine,32,incomplete

// CHECK: error: kernel wild, block (1,0,0): illegal address 0x10
// CHECK: an illegal memory access was encountered
// CHECK: INCOMPLETE: launches of wild are missing
KERNEL wild(float *x) {
  float *target = blockIdx.x ? (float *)16 : x;
  *target = 1;
}

// CHECK: error: kernel stuck, block ({{.}},0,0): a barrier or warp operation can never complete
KERNEL stuck(float *) {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1;");
  else
    asm volatile("bar.sync 2;");
}

// CHECK: error: kernel asserts, block ({{.}},0,0): {{.*}}faults.cu:[[#@LINE+3]]: {{.*}} thread (7,0,0): assertion `threadIdx.x != 7` failed
// CHECK: device-side assert triggered
KERNEL asserts(float *) {
  assert(threadIdx.x != 7);
}

// CHECK: error: kernel traps, block ({{.}},0,0): trap
KERNEL traps(float *) {
  __trap();
}

// CHECK: error: kernel recurses, block ({{.}},0,0): stack overflow
__device__ __noinline__ float deeper(volatile float *x) {
  return *x < 0 ? 0 : deeper(x) * *x + deeper(x);
}

KERNEL recurses(float *x) {
  *x = deeper(x);
}

int main(int, char **words) {
  void (*kernels[])(float *) = {wild, stuck, asserts, traps, recurses};
  float *x = filled(64, 1.f);
  fine<<<1, 32>>>(x);
  CHECK(cudaDeviceSynchronize());
  if (atoi(words[1]) == 5)
    return *(volatile int *)16; // The host's own faults stay its own.
  kernels[atoi(words[1])]<<<2, 64>>>(x);
  fprintf(stderr, "%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
