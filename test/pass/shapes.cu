// Where counters go. The scheme is only cheap if hot code stays as it was.
// RUN: %clang -fpass-plugin=%plugin -O2 --cuda-gpu-arch=sm_80 --cuda-device-only -S -emit-llvm -fno-discard-value-names %s -o - | FileCheck %s
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// Threads that pass a bounds check count nothing.
// CHECK-LABEL: define {{.*}} @guarded(
// CHECK: {{^}}if.then:
// CHECK-NOT: flopmeter.add
// CHECK: store float
// CHECK-NEXT: br label
KERNEL guarded(int n, float *x) {
  if ((int)THREAD < n)
    x[THREAD] *= 2;
}

// One thread adds the trips of a uniform loop for all.
// CHECK-LABEL: define {{.*}} @uniform_loop(
// CHECK: {{^}}flopmeter.first_thread:
// CHECK: %trips
// CHECK: {{^}}entry:
// CHECK-NOT: flopmeter.add
// CHECK: {{^}}}
KERNEL uniform_loop(int n, float *x) {
  for (int i = 0; i < n; i++)
    x[i * 64 + THREAD] *= 2;
}

// A loop whose end depends on data counts in a register, and the warp adds it up afterwards.
// CHECK-LABEL: define {{.*}} @search(
// CHECK: {{^}}do.body:
// CHECK-NEXT: %count{{.*}} = phi i64
// CHECK-NOT: flopmeter.add
// CHECK: br i1
// CHECK: redux.sync
KERNEL search(const int *next, int *x) {
  int at = THREAD;
  do {
    at = next[at];
  } while (at > 0);
  x[THREAD] = at;
}

// A grid-stride loop ends within 2^32 trips, so 32 bits will do.
// CHECK-LABEL: define {{.*}} @grid_stride(
// CHECK: %count{{.*}} = phi i32
KERNEL grid_stride(int n, float *x) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    x[i] *= 2;
}

// A straight callee runs as often as it is called, so it needs no counter.
// CHECK-LABEL: define internal {{.*}}@straight
// CHECK-NOT: flopmeter.add
// CHECK: ret float
extern "C" __device__ __noinline__ float straight(float v) {
  return v * v + v;
}

KERNEL caller(float *x) {
  x[THREAD] = straight(x[THREAD]);
}
