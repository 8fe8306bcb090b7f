// Lanes leave a loop and end, while the others wait at a barrier or a vote.
// RUN: %expect %s
// RUN: %expect %s --detail
// RUN: %real_counters %expect %s %oldest_gpu
// RUN: for flags in "" --detail; do \
// RUN:   flopmeter c++ --device gpu -arch=sm_90 -S --cuda-device-only -emit-llvm -g0 $flags %s -o - | FileCheck %s; done
#include "expect.h"

// No block of counters lies between such a loop and the end.
// CHECK-LABEL: define {{.*}} @voting(
// CHECK-NOT: .counted{{.*}} preds = %for.body{{$}}
KERNEL voting(int n, float *x) {
#pragma unroll 1
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    x[i] *= (float)__popc(__ballot_sync(~0u, x[i] > 0));
}

static __device__ __noinline__ void meet() {
  __syncthreads();
}

// CHECK-LABEL: define {{.*}} @switching(
// CHECK: preds = %for.cond, %for.cond
// CHECK-NEXT: ret void
KERNEL switching(const int *ways, float *x) {
#pragma unroll 1
  for (int i = THREAD;; i++) {
    meet();
    switch (ways[i % 4]) {
    case 0:
    case 5:
      return;
    case 1:
      x[THREAD] *= 3;
      break;
    case 2:
      x[THREAD + 64] = 1;
      break;
    default:
      x[THREAD + 128] /= 5;
    }
  }
}

// CHECK-LABEL: define {{.*}} @halving(
// CHECK-NOT: .counted{{.*}} preds = %for.body{{$}}
// CHECK-LABEL: define {{.*}} @flopmeter_drain(
KERNEL halving(const float *x, float *sum) {
  __shared__ float parts[64];
  unsigned thread = threadIdx.x;
  parts[thread] = x[thread];
#pragma unroll 1
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (thread >= half)
      return;
    parts[thread] += parts[thread + half];
  }
  *sum = parts[0];
}

int main() {
  float *x = filled(1000, 1.f);
  halving<<<1, 64>>>(x, x + 999);
  expect("halving", {{"flops", 63}});
  REQUIRE(download(x, 1000)[999] == 64);
  voting<<<2, 64>>>(300, x);
  expect("voting", {{"flops", 300}});
  // A quarter of the threads start at each of the four ways.
  switching<<<1, 64>>>(upload<int>({1, 2, 7, 5}), x);
  expect("switching", {{"flops_fp32_mul", 16}, {"flops_fp32_div", 48}});
}
