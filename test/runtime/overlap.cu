// Launches that may overlap are one group, and others are not. Kernels that wait for each other
// across streams still finish, also when they share a callee.
// RUN: %late_drains %expect %s
// RUN: %expect %s
// RUN: flopmeter report profile --by launch --format csv --columns kernel,launches,arguments,flops | FileCheck %s
// RUN: flopmeter check profile --expect 'meet: flops = 2 * steps * threads'
#include "work.h"

__device__ __noinline__ void shared_work(int steps, float *x) {
  work(steps, x);
}

__device__ void (*pointer)(int, float *) = shared_work;

__device__ void meet_and_work(int steps, int parties, int *arrived, float *x) {
  pointer(steps, x);
  if (threadIdx.x == 0)
    atomicAdd(arrived, 1);
  while (*(volatile int *)arrived < parties) {
  }
}

KERNEL meet(int steps, int parties, int *arrived, float *x) {
  meet_and_work(steps, parties, arrived, x);
}

KERNEL other(int steps, int parties, int *arrived, float *x) {
  meet_and_work(steps, parties, arrived, x);
}

int main() {
  cudaStream_t streams[3];
  cudaFuncAttributes attributes;
  for (cudaStream_t &stream : streams)
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaFuncGetAttributes(&attributes, other)); // Loading it later could wait for `meet`.
  float *x = filled(96, 0.f);
  int *arrived = filled(1, 0);

  // CHECK: meet,2,various,1920
  // CHECK-NEXT: other,1,steps=400 parties=3,25600
  meet<<<1, 32, 0, streams[0]>>>(10, 3, arrived, x);
  meet<<<1, 32, 0, streams[1]>>>(20, 3, arrived, x + 32);
  other<<<1, 32, 0, streams[2]>>>(400, 3, arrived, x + 64);
  CHECK(cudaDeviceSynchronize());

  // CHECK-NEXT: meet,1,steps=1 parties=0,64
  // CHECK-NEXT: meet,1,steps=2 parties=0,128
  // CHECK-NEXT: meet,1,steps=3 parties=0,192
  meet<<<1, 32, 0, streams[0]>>>(1, 0, arrived, x);
  meet<<<1, 32, 0, streams[0]>>>(2, 0, arrived, x);
  CHECK(cudaDeviceSynchronize());
  meet<<<1, 32, 0, streams[1]>>>(3, 0, arrived, x);
  expect("meet", {{"flops", 64 * 36}, {"launches", 5}});
}
