// Tensor-core instructions against a plain product. Small whole numbers keep all formats exact.
// RUN: %expect %s
#include "expect.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

__host__ __device__ int a_at(int row, int k) {
  return (row * 3 + k) % 5 - 2;
}

__host__ __device__ int b_at(int k, int column) {
  return (k + column * 2) % 7 - 3;
}

template <int M, int N, int K, class Stored, class Input, class Sum>
__device__ void with_wmma(float *out) {
  __shared__ __align__(32) char raw[2][M * K * 8 + K * N * 8];
  __shared__ __align__(32) Sum c[M * N];
  Stored *a = (Stored *)raw[0];
  Stored *b = (Stored *)raw[1];
  for (int i = threadIdx.x; i < M * K; i += 32)
    a[i] = (Stored)(float)a_at(i / K, i % K);
  for (int i = threadIdx.x; i < K * N; i += 32)
    b[i] = (Stored)(float)b_at(i % K, i / K);
  __syncwarp();
  wmma::fragment<wmma::matrix_a, M, N, K, Input, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Input, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
  wmma::fill_fragment(sum, 1);
  wmma::load_matrix_sync(left, a, K);
  wmma::load_matrix_sync(right, b, K);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, N, wmma::mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x; i < M * N; i += 32)
    out[i] = (float)c[i] - 1;
}

KERNEL wmma_half(float *out) {
  with_wmma<32, 8, 16, half, half, float>(out);
}

KERNEL wmma_bfloat(float *out) {
  with_wmma<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>(out);
}

KERNEL wmma_tf32(float *out) {
  with_wmma<16, 16, 8, float, wmma::precision::tf32, float>(out);
}

KERNEL wmma_double(float *out) {
  with_wmma<8, 8, 4, double, double, double>(out);
}

KERNEL wmma_bytes(float *out) {
  with_wmma<16, 16, 16, signed char, signed char, int>(out);
}

__device__ void store_16x8(float *out, const float *sum) {
  for (int i = 0; i < 4; i++)
    out[(threadIdx.x / 4 + i / 2 * 8) * 8 + threadIdx.x % 4 * 2 + i % 2] = sum[i];
}

// ldmatrix and mma must agree on where elements go. The sparse A keeps columns 0 and 2 of each four.
template <bool sparse> __device__ void with_mma(float *out) {
  __shared__ __align__(16) half a[16][16], b[16][8];
  int lane = threadIdx.x;
  for (int i = lane; i < 256; i += 32)
    a[i / 16][i % 16] = a_at(i / 16, sparse ? i % 16 * 2 : i % 16);
  for (int i = lane; i < 128; i += 32)
    b[i / 8][i % 8] = b_at(i / 8, i % 8);
  __syncwarp();
  unsigned x[4];
  unsigned y[2];
  float sum[4] = {};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
               : "r"((unsigned)__cvta_generic_to_shared(&a[lane % 16][lane / 16 * 8]))
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(y[0]), "=r"(y[1])
               : "r"((unsigned)__cvta_generic_to_shared(b[lane % 16]))
               : "memory");
  if (sparse) {
    asm volatile("mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, "
                 "{%6, %7}, {%0, %1, %2, %3}, %8, 0;"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(x[0]), "r"(x[1]), "r"(y[0]), "r"(y[1]), "r"(0x88888888));
  } else {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, "
                 "%7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  }
  store_16x8(out, sum);
}

KERNEL mma_dense(float *out) {
  with_mma<false>(out);
}

KERNEL mma_sparse(float *out) {
  with_mma<true>(out);
}

void check(void (*kernel)(float *), const char *name, const char *column, int m, int n, int k,
           int step = 1) {
  float *out = filled(256, 0.f);
  kernel<<<1, 32>>>(out);
  if (column)
    expect(name, {{column, 2ull * m * n * k}});
  std::vector<float> got = download(out, m * n);
  for (int i = 0; i < m * n; i++) {
    int sum = 0;
    for (int p = 0; p < k; p += step)
      sum += a_at(i / n, p) * b_at(p, i % n);
    REQUIRE(got[i] == sum);
  }
}

int main() {
  check(wmma_half, "wmma_half", "flops_tensor_fp16", 32, 8, 16);
  check(wmma_bfloat, "wmma_bfloat", "flops_tensor_bf16", 8, 32, 16);
  check(wmma_tf32, "wmma_tf32", "flops_tensor_tf32", 16, 16, 8);
  check(wmma_double, "wmma_double", "flops_tensor_fp64", 8, 8, 4);
  check(wmma_bytes, "wmma_bytes", nullptr, 16, 16, 16);
  expect("wmma_bytes", {{"flops_tensor", 0}});
  check(mma_dense, "mma_dense", "flops_tensor_fp16", 16, 8, 16);
  expect("mma_dense", {{"shared_load_bytes", 6 * 128}});
  check(mma_sparse, "mma_sparse", "flops_tensor_fp16", 16, 8, 16, 2);
}
