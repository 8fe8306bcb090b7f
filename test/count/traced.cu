// --detail sees every way to reach memory, or gives no verdict.
// RUN: %expect %s --detail -arch=sm_80
// RUN: flopmeter report profile --format csv --columns kernel,verdict | FileCheck %s
// CHECK-DAG: tiles,memory
// CHECK-DAG: from_texture,unknown
// RUN: not flopmeter check profile --expect 'from_texture: footprint_bytes < 1000000'
// RUN: flopmeter check profile --expect 'from_texture: flops > 0'
// RUN: flopmeter c++ --device gpu --detail -arch=sm_90 -c %s
#include "expect.h"
#include <mma.h>

namespace wmma = nvcuda::wmma;

// Each block takes a tile out of a matrix that is 16 rows high.
KERNEL tiles(const half *a, float *c, int width) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> product;
  wmma::fill_fragment(product, 0.f);
  wmma::load_matrix_sync(left, a + 16 * blockIdx.x, width);
  wmma::load_matrix_sync(right, a + 16 * blockIdx.x, width);
  wmma::mma_sync(product, left, right, product);
  wmma::store_matrix_sync(c + 16 * blockIdx.x, product, width, wmma::mem_row_major);
}

KERNEL asynchronous(const float4 *in) {
  __shared__ float4 staged[32];
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;"
               :
               : "r"((unsigned)__cvta_generic_to_shared(staged + THREAD)), "l"(in + 4 * THREAD));
}

KERNEL guarded(const float *in) {
  asm volatile("{ .reg .pred p; .reg .f32 t; setp.lt.u32 p, %1, 5; @p ld.global.f32 t, [%0+64]; }"
               :
               : "l"(in + 32 * THREAD), "r"(THREAD));
}

// All eight rows start in the same bank.
KERNEL matrix_rows(unsigned *out) {
  __shared__ __align__(16) unsigned rows[8][32];
  unsigned word;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(word)
               : "r"((unsigned)__cvta_generic_to_shared(rows[THREAD % 8])));
  out[THREAD] = word;
}

KERNEL from_texture(cudaTextureObject_t texture, float *out) {
  float value = tex1Dfetch<float>(texture, THREAD);
  for (int i = 0; i < 1000; i++)
    value = value * value + 1;
  if (value == 0)
    *out = value;
}

int main() {
  const int width = 4096;
  float *in = filled(16 * width, 0.f);
  float *out = filled(16 * width, 0.f);
  tiles<<<width / 16, 32>>>((half *)in, out, width);
  expect("tiles", {{"footprint_bytes", 16 * width * (2 + 4)}, {"untraced_accesses", 0}});
  asynchronous<<<1, 32>>>((float4 *)in);
  expect("asynchronous",
         {{"footprint_bytes", 32 * 32}, {"global_load_sectors", 32}, {"untraced_accesses", 0}});
  guarded<<<1, 32>>>(in);
  expect("guarded",
         {{"footprint_bytes", 5 * 32}, {"global_load_sectors", 5}, {"untraced_accesses", 0}});
  matrix_rows<<<1, 32>>>((unsigned *)out);
  expect("matrix_rows", {{"bank_conflicts", 7}, {"untraced_accesses", 0}});

  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {in, cudaCreateChannelDesc<float>(), 16 * width * sizeof(float)};
  cudaTextureDesc description = {};
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  from_texture<<<16, 256>>>(texture, out);
  expect("from_texture", {{"untraced_accesses", 4096}});
}
