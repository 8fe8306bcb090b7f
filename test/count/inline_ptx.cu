// What only the asm itself knows: guards, loops, sizes and addresses. The extended asm must still
// satisfy ptxas, and compute what it did.
// RUN: %expect %s
// RUN: %expect %s -O0
// RUN: %expect %s --detail
// RUN: flopmeter c++ --device gpu -arch=sm_80 -c %s
#include "expect.h"

KERNEL looping(float *x) {
  float v = 0;
  asm volatile("{ .reg .pred more; .reg .u32 left; mov.u32 left, %1;\n"
               "again: add.f32 %0, %0, 0f3F800000; sub.u32 left, left, 1;\n"
               "setp.ne.u32 more, left, 0; @more bra again; }"
               : "+f"(v)
               : "r"(threadIdx.x + 1));
  x[THREAD] = v;
}

KERNEL guarded_store(float *x) {
  asm volatile("{ .reg .pred odd; setp.ne.u32 odd, %1, 0; @!odd st.f32 [%0+4], 2.5; }"
               :
               : "l"(x + THREAD), "r"(THREAD % 2)
               : "memory");
}

KERNEL inner_address(float *x) {
  __shared__ float staged[32];
  staged[threadIdx.x] = 3;
  asm volatile("{ .reg .u64 at; .reg .pred low; setp.lt.u32 low, %3, 8; selp.u64 at, %1, %2, low; "
               "ld.f32 %0, [at]; }"
               : "=f"(x[32 + THREAD])
               : "l"(staged + threadIdx.x), "l"(x), "r"(threadIdx.x)
               : "memory");
}

KERNEL partial_copy(const int *from, int *to) {
  __shared__ int4 staged[2][32];
  unsigned size = threadIdx.x % 5 * 4;
  unsigned first = __cvta_generic_to_shared(&staged[0][threadIdx.x]);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(first), "l"(from), "r"(size)
               : "memory");
  asm volatile("{ .reg .pred skip; setp.lt.u32 skip, %2, 8; cp.async.ca.shared.global [%0+512], "
               "[%1], 8, skip; }"
               :
               : "r"(first), "l"(from), "r"(threadIdx.x)
               : "memory");
  asm volatile("cp.async.wait_all;" : : : "memory");
  int4 got = staged[0][threadIdx.x];
  to[THREAD] = got.x + got.y + got.z + got.w + 10 * staged[1][threadIdx.x].y;
}

KERNEL guarded_exit(float *x) {
  asm volatile("{ .reg .pred leave; setp.ge.u32 leave, %0, 5; @leave exit; }"
               :
               : "r"(threadIdx.x)
               : "memory");
  x[THREAD] *= 3;
}

int main() {
  float *x = filled(128, 0.f);
  looping<<<1, 32>>>(x);
  expect("looping", {{"flops", 32 * 33 / 2}, {"branches", 32 * 33 / 2}});
  REQUIRE(download(x, 32)[31] == 32);
  guarded_store<<<1, 32>>>(x);
  expect("guarded_store", {{"global_store_bytes", 4 * 16}});
  REQUIRE(download(x, 3)[1] == 2.5 && download(x, 3)[2] == 3);
  inner_address<<<1, 32>>>(x);
  expect("inner_address", {{"shared_load_bytes", 4 * 8}, {"global_load_bytes", 4 * 24}});
  REQUIRE(download(x, 64)[39] == 3 && download(x, 64)[40] == 1);
  partial_copy<<<1, 30>>>(filled(4, 1), (int *)x);
  expect("partial_copy", {{"global_load_bytes", 6 * 40 + 22 * 8}, {"shared_store_bytes", 30 * 24}});
  REQUIRE(download((int *)x, 30)[3] == 3 && download((int *)x, 30)[9] == 14);
  guarded_exit<<<1, 32>>>(x);
  expect("guarded_exit", {{"flops", 5}});
}
