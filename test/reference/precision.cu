// Narrow types, tensor cores and asynchronous copies. The CUDA headers write most
// of these as inline PTX, which is opaque to a count of IR opcodes. Needs sm_80.
// RUN: %expect %s
// RUN: %real_counters %expect %s
#include "expect.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda;

KERNEL half_product(const __half *a, __half *b) {
  b[THREAD] = __hmul(a[THREAD], b[THREAD]);
}

KERNEL half2_fma(const __half2 *a, __half2 *b) {
  b[THREAD] = __hfma2(a[THREAD], b[THREAD], a[THREAD]);
}

KERNEL bfloat2_fma(const __nv_bfloat162 *a, __nv_bfloat162 *b) {
  b[THREAD] = __hfma2(a[THREAD], b[THREAD], a[THREAD]);
}

KERNEL bfloat2_add(const __nv_bfloat162 *a, __nv_bfloat162 *b) {
  b[THREAD] = __hadd2(a[THREAD], b[THREAD]);
}

KERNEL inline_ptx(const float *in, float *out) {
  float x;
  float y;
  asm volatile("ld.global.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(in + 2 * THREAD));
  asm("{ .reg .f32 t; mul.rn.f32 t, %0, %1;\n\t fma.rn.f32 %0, t, %1, %0; }" : "+f"(x) : "f"(y));
  out[THREAD] = x;
}

// The guard is made inside the asm, as in CUB's reductions: lanes 27 to 31 add nothing.
KERNEL guarded_add(float *x) {
  float v = x[THREAD];
  asm volatile("{ .reg .f32 other; .reg .pred inside;"
               "  shfl.sync.down.b32 other|inside, %0, 5, 31, 0xffffffff;"
               "  @inside add.f32 %0, %0, other; }"
               : "+f"(v));
  x[THREAD] = v;
}

KERNEL wmma_gemm(int n, const __half *a, const __half *b, float *c) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> fa;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> fb;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(fa, a + blockIdx.y * 16 * n + k, n);
    wmma::load_matrix_sync(fb, b + blockIdx.x * 16 * n + k, n);
    wmma::mma_sync(sum, fa, fb, sum);
  }
  wmma::store_matrix_sync(c + blockIdx.y * 16 * n + blockIdx.x * 16, sum, n, wmma::mem_row_major);
}

KERNEL inline_mma(int steps, unsigned a, unsigned b, float4 *out) {
  float4 c = {};
  for (int s = 0; s < steps; s++) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0,%1,%2,%3}, {%4,%4,%4,%4}, {%5,%5}, {%0,%1,%2,%3};"
                 : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
                 : "r"(a), "r"(b));
  }
  out[THREAD] = c;
}

KERNEL async_copy(const float4 *in, float *out) {
  __shared__ float4 staged[128];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in[THREAD], sizeof(float4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[THREAD] = staged[127 - threadIdx.x].y;
}

int main() {
  const u64 n = 1280;
  const u64 T = 64;
  float *f = filled(n * 8, 0.f);
  float *g = filled(n * 8, 0.f);
  float *h = filled(n * 8, 0.f);

  half_product<<<10, 128>>>((__half *)f, (__half *)g);
  expect("half_product", {{"flops_fp16", n}, {"global_load_bytes", 4 * n}});
  half2_fma<<<10, 128>>>((__half2 *)f, (__half2 *)g);
  expect("half2_fma", {{"flops_fp16", 4 * n}, {"global_load_bytes", 8 * n}});
  bfloat2_fma<<<10, 128>>>((__nv_bfloat162 *)f, (__nv_bfloat162 *)g);
  expect("bfloat2_fma", {{"flops_bf16", 4 * n}, {"flops_fp16", 0}});
  bfloat2_add<<<10, 128>>>((__nv_bfloat162 *)f, (__nv_bfloat162 *)g);
  expect("bfloat2_add", {{"flops_bf16", 2 * n}});
  inline_ptx<<<10, 128>>>(f, g);
  expect("inline_ptx", {{"flops_fp32", 3 * n}, {"global_load_bytes", 8 * n}});
  guarded_add<<<10, 128>>>(g);
  expect("guarded_add", {{"flops_fp32", 27 * n / 32}});
  wmma_gemm<<<dim3(T / 16, T / 16), 32>>>(T, (__half *)f, (__half *)g, h);
  expect("wmma_gemm", {{"flops_tensor", 2 * T * T * T},
                       {"flops", 2 * T * T * T},
                       {"global_load_bytes", 4 * T * T * T / 16},
                       {"global_store_bytes", 4 * T * T}});
  inline_mma<<<10, 128>>>(9, 0, 0, (float4 *)h);
  expect("inline_mma", {{"flops_tensor", 2 * 16 * 8 * 16 * 9 * (n / 32)}});
  async_copy<<<10, 128>>>((float4 *)f, g);
  expect("async_copy", {{"global_load_bytes", 16 * n},
                        {"shared_store_bytes", 16 * n},
                        {"shared_load_bytes", 4 * n}});
}
