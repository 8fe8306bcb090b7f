// ptxas ignores setmaxnreg unless it knows how many registers the kernel starts with. A limit would
// tell it, and the kernel would then wait for ever.
// DEFINE: %{build} = flopmeter c++ --device gpu -arch=sm_90a %s
// RUN: %{build} -ptx -o - | FileCheck %s
// RUN: %{build} -cubin --detail -Xptxas -v 2>&1 | FileCheck %s --check-prefix=DETAIL
// RUN: %if sm_90 %{ %expect %s -arch=sm_90a %}
// RUN: %if sm_90 %{ %expect %s -arch=sm_90a --detail %}
#include "expect.h"

// CHECK-LABEL: .entry ignored(
// CHECK-NOT: .maxnreg
// CHECK: setmaxnreg.inc
KERNEL ignored(float *x) {
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    x[threadIdx.x] *= 3;
  }
}

// This one has no room for its counters, so it needs a limit.
// CHECK-LABEL: .entry crowded(
// CHECK: .maxnreg
// CHECK-NOT: setmaxnreg
KERNEL crowded(const int *next, int *x) {
  if (threadIdx.x >= 128)
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  int sums[14] = {};
#pragma unroll 1
  for (int at = threadIdx.x; at > 0; at = next[at]) {
#pragma unroll
    for (int i = 0; i < 14; i++) {
      if (at >> i & 1) {
        sums[i] += next[i];
        asm volatile("");
      }
    }
  }
#pragma unroll
  for (int i = 0; i < 14; i++)
    x[i] = sums[i];
}

// CHECK-LABEL: .entry honoured(
// CHECK-NOT: .maxnreg
// CHECK: setmaxnreg.inc
// DETAIL: entry function 'honoured'
// DETAIL-NOT: entry function
// DETAIL: Used 168 registers
KERNEL __launch_bounds__(384, 1) honoured(int steps, float *out) {
  __shared__ __align__(128) short zeros[4096];
  for (int i = threadIdx.x; i < 4096; i += 384)
    zeros[i] = 0;
  __syncthreads();
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    return;
  }
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  u64 tile = __cvta_generic_to_shared(zeros) >> 4 | 8ull << 16 | 16ull << 32;
  float4 sum = {};
#pragma unroll 1
  for (int i = 0; i < steps; i++) {
    asm volatile(
        "wgmma.fence.sync.aligned;\n"
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;"
        : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
        : "l"(tile));
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;"
               : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w));
  out[threadIdx.x] = sum.x;
}

int main() {
  float *x = filled(384, 1.f);
  ignored<<<1, 384>>>(x);
  expect("ignored", {{"flops", 256}});
  crowded<<<1, 384>>>(filled(384, 0), filled(14, 0));
  expect("crowded", {{"global_store_bytes", 384 * 14 * 4}});
  honoured<<<2, 384>>>(5, x);
  expect("honoured", {{"flops_tensor", 2 * 2 * 5 * 2 * 64 * 8 * 16}});
}
