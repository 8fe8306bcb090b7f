// The copies that the backend adds for parameters and arguments are work.
// RUN: %expect %s
// RUN: %expect %s -O1
// RUN: flopmeter c++ --device gpu -arch=sm_80 -ptx %s -o - | FileCheck %s
#include "expect.h"

template <int n> struct Floats {
  float v[n];
};

template <int n> __device__ __noinline__ float sum(Floats<n> values) {
  float total = 0;
#pragma unroll
  for (int i = 0; i < n; i++)
    total += values.v[i];
  return total;
}

__device__ __noinline__ float pick(Floats<12> values, int index) {
  return values.v[index];
}

KERNEL from_global(const Floats<24> *in, float *out) {
  out[THREAD] = sum(in[THREAD]);
}

KERNEL from_shared(const Floats<8> *in, float *out) {
  __shared__ Floats<8> staged[32];
  staged[THREAD] = in[THREAD];
  __syncthreads();
  out[THREAD] = sum(staged[31 - THREAD]);
}

// The callee cannot index a parameter, so it copies it to local memory first.
KERNEL indexed_in_callee(const Floats<12> *in, int index, float *out) {
  out[THREAD] = pick(in[THREAD], index);
}

// CHECK-LABEL: .entry only_read(
// CHECK-NOT: .local
KERNEL only_read(Floats<32> table, const int *index, float *out) {
  out[THREAD] = table.v[index[THREAD]];
}

// CHECK-LABEL: .entry written_in_place(
// CHECK-NOT: .local
KERNEL written_in_place(Floats<4> values, float *out) {
  values.v[1] += out[THREAD];
  out[THREAD] = values.v[1] * values.v[2];
}

// CHECK-LABEL: .entry written_by_index(
// CHECK: st.local
KERNEL written_by_index(Floats<32> table, const int *index, float *out) {
  table.v[index[THREAD]] = 1;
  out[THREAD] = table.v[index[THREAD + 32]];
}

int main() {
  float *in = filled(32 * 24, 1.f);
  float *out = filled(32, 0.f);
  int *index = filled(64, 3);
  from_global<<<1, 32>>>((Floats<24> *)in, out);
  expect("from_global", {{"global_load_bytes", 32 * 96}, {"local_bytes", 0}});
  from_shared<<<1, 32>>>((Floats<8> *)in, out);
  expect("from_shared", {{"global_load_bytes", 32 * 32}, {"shared_bytes", 2 * 32 * 32}});
  indexed_in_callee<<<1, 32>>>((Floats<12> *)in, 5, out);
  expect("indexed_in_callee", {{"global_load_bytes", 32 * 48}, {"local_bytes", 32 * (48 + 4)}});
  only_read<<<1, 32>>>({}, index, out);
  expect("only_read", {{"global_load_bytes", 32 * 4}, {"local_bytes", 0}});
  written_in_place<<<1, 32>>>({}, out);
  expect("written_in_place", {{"global_load_bytes", 32 * 4}, {"local_bytes", 0}});
  written_by_index<<<1, 32>>>({}, index, out);
  expect("written_by_index", {{"global_bytes", 32 * 12}, {"local_bytes", 32 * (128 + 4 + 4)}});
}
