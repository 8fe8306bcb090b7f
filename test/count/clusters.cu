// A pointer may lead to another block's shared memory.
// RUN: flopmeter c++ --device gpu -arch=sm_90 -ptx %s -o - | FileCheck %s
// RUN: %if sm_90 %{ %expect %s -arch=sm_90 %}
#include "expect.h"

// CHECK-LABEL: .entry neighbour(
// CHECK-NOT: isspacep.shared{{[[:space:]]}}
// CHECK: isspacep.shared::cluster
// CHECK-NOT: isspacep.shared{{[[:space:]]}}
KERNEL neighbour(float *out) {
#if __CUDA_ARCH__ >= 900
  __shared__ float own[32];
  own[threadIdx.x] = (float)blockIdx.x;
  __nvvm_barrier_cluster_arrive();
  __nvvm_barrier_cluster_wait();
  float value =
      ((float *)__nvvm_mapa(own, __nvvm_read_ptx_sreg_cluster_ctarank() ^ 1))[threadIdx.x];
  __nvvm_barrier_cluster_arrive();
  __nvvm_barrier_cluster_wait();
  out[THREAD] = value;
#endif
}

int main() {
  float *out = filled(64, 0.f);
  cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
  pairs.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {2, 32, 0, nullptr, &pairs, 1};
  CHECK(cudaLaunchKernelEx(&config, neighbour, out));
  expect("neighbour", {{"shared_load_bytes", 256}, {"global_load_bytes", 0}});
  REQUIRE(download(out, 64)[0] == 1);
}
