// The CPU device cannot run these, so the test reads their costs from PTX and assembles the probes.
// RUN: flopmeter c++ --device gpu -arch=sm_90a -c %s
// RUN: flopmeter static %s -arch=sm_90a --grid 1 --block 128 | FileCheck %s

// CHECK: flops_tensor 128 16,384
// CHECK: shared_load_bytes 18 2,304
// CHECK: unsized_transfers 0..1 1
extern "C" __global__ void hopper(unsigned long long descriptor, const void *map, const char *from,
                                  unsigned size, float4 *out) {
  __shared__ __align__(128) char staged[1024];
  unsigned to = __cvta_generic_to_shared(staged);
  if (threadIdx.x == 0) {
    asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2}], [%0];"
                 :
                 : "r"(to), "l"(map), "r"(size)
                 : "memory");
  }
  asm volatile("{ .reg .pred first; elect.sync _|first, 0xffffffff;\n"
               "@first cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
               "[%1], %2, [%0]; }"
               :
               : "r"(to), "l"(from), "r"(size)
               : "memory");
  float4 sum = {};
  asm volatile(
      "wgmma.fence.sync.aligned;\n"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;\n"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
      : "l"(descriptor));
  out[threadIdx.x] = sum;
}
