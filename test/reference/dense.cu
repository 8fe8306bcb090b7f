// Regular kernels whose sizes are no multiple of the warp or the block.
// RUN: %expect %s
// RUN: %real_counters %expect %s
// RUN: %real_counters %expect %s %oldest_gpu
// RUN: %expect %s -O3 -g
#include "expect.h"

KERNEL saxpy(int n, float a, const float *x, float *y) {
  int i = THREAD;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

KERNEL grid_stride_triad(int n, double a, const double *x, const double *y, double *z) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    z[i] = x[i] + a * y[i];
}

KERNEL naive_gemm(int m, int n, int k, const float *a, const float *b, float *c) {
  int col = THREAD;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n)
    return;
  float sum = 0;
  for (int p = 0; p < k; p++)
    sum += a[row * k + p] * b[p * n + col];
  c[row * n + col] = sum;
}

KERNEL tiled_gemm(int n, const float *a, const float *b, float *c) {
  __shared__ float ta[16][16], tb[16][16];
  int x = threadIdx.x;
  int y = threadIdx.y;
  int col = blockIdx.x * 16 + x;
  int row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    ta[y][x] = a[row * n + t + x];
    tb[y][x] = b[(t + y) * n + col];
    __syncthreads();
    for (int p = 0; p < 16; p++)
      sum += ta[y][p] * tb[p][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

KERNEL stencil_3d(int n, double w, const double *in, double *out) {
  int x = THREAD;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1)
    return;
  int i = (z * n + y) * n + x;
  out[i] = w * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

KERNEL tree_sum(const float *in, float *out) {
  extern __shared__ float part[];
  part[threadIdx.x] = in[THREAD];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    out[blockIdx.x] = part[0];
}

KERNEL shuffle_sum(const float *in, float *out) {
  float v = in[THREAD];
  for (int d = 16; d > 0; d /= 2)
    v += __shfl_down_sync(~0u, v, d);
  if (threadIdx.x % 32 == 0)
    atomicAdd(out, v);
}

KERNEL vector_scale(float a, float4 *v) {
  float4 t = v[THREAD];
  v[THREAD] = make_float4(a * t.x, a * t.y, a * t.z, a * t.w);
}

// Converts 16-bit complex samples and rotates the first `turned` of each row.
KERNEL convert_and_turn(int width, int turned, const short2 *in, const float2 *phase, float2 *out) {
  int x = THREAD;
  int row = blockIdx.y;
  if (x >= width)
    return;
  short2 raw = in[row * width + x];
  float2 v = make_float2(raw.x, raw.y);
  if (x < turned) {
    float2 p = phase[row * turned + x];
    v = make_float2(v.x * p.x - v.y * p.y, v.x * p.y + v.y * p.x);
  }
  out[row * width + x] = v;
}

KERNEL past_32_bits(int steps, float a, float *x) {
  float v = x[THREAD];
  for (int s = 0; s < steps; s++)
    v = v * a + a;
  x[THREAD] = v;
}

int main() {
  const u64 n = 100003;
  const u64 pool = 1 << 18;
  float *f = filled(pool, 1.f);
  float *g = filled(pool, 1.f);
  float *h = filled(pool, 1.f);
  double *d = filled(pool, 1.);
  double *e = filled(pool, 1.);
  double *o = filled(pool, 1.);

  saxpy<<<blocks(n, 250), 250>>>(n, 2, f, g);
  expect("saxpy", {{"flops", 2 * n},
                   {"flops_fp32", 2 * n},
                   {"global_load_bytes", 8 * n},
                   {"global_store_bytes", 4 * n},
                   {"launches", 1},
                   {"threads", 250 * blocks(n, 250)}});

  grid_stride_triad<<<7, 96>>>(n, 2, d, e, o);
  expect("grid_stride_triad", {{"flops_fp64", 2 * n},
                               {"flops_fp32", 0},
                               {"global_load_bytes", 16 * n},
                               {"global_store_bytes", 8 * n}});

  const u64 M = 67;
  const u64 N = 45;
  const u64 K = 131;
  naive_gemm<<<dim3(blocks(N, 16), blocks(M, 16)), dim3(16, 16)>>>(M, N, K, f, g, h);
  expect("naive_gemm", {{"flops", 2 * M * N * K},
                        {"global_load_bytes", 8 * M * N * K},
                        {"global_store_bytes", 4 * M * N}});

  const u64 T = 96;
  tiled_gemm<<<dim3(T / 16, T / 16), dim3(16, 16)>>>(T, f, g, h);
  expect("tiled_gemm", {{"flops", 2 * T * T * T},
                        {"global_load_bytes", 8 * T * T * T / 16},
                        {"shared_store_bytes", 8 * T * T * T / 16},
                        {"shared_load_bytes", 8 * T * T * T}});

  const u64 S = 37;
  const u64 inner = (S - 2) * (S - 2) * (S - 2);
  stencil_3d<<<dim3(blocks(S, 8), blocks(S, 4), blocks(S, 3)), dim3(8, 4, 3)>>>(S, .1, d, o);
  expect("stencil_3d", {{"flops_fp64", 6 * inner},
                        {"global_load_bytes", 48 * inner},
                        {"global_store_bytes", 8 * inner}});

  tree_sum<<<50, 256, 256 * sizeof(float)>>>(f, h);
  expect("tree_sum", {{"flops", 50 * 255},
                      {"shared_load_bytes", 50 * (255 * 8 + 4)},
                      {"shared_store_bytes", 50 * (256 + 255) * 4},
                      {"global_store_bytes", 50 * 4}});

  shuffle_sum<<<10, 128>>>(f, h);
  // Clang sinks the last add into the branch, as the hardware counters in h100.csv confirm.
  u64 last_adds = BY_COMPILER(40, 1280);
  expect("shuffle_sum", {{"flops", 1280 * 4 + last_adds + 40}, {"global_atomic_bytes", 40 * 4}});

  vector_scale<<<9, 64>>>(2, (float4 *)h);
  expect("vector_scale",
         {{"flops", 4 * 576}, {"global_load_bytes", 16 * 576}, {"global_store_bytes", 16 * 576}});

  const u64 W = 1000;
  const u64 R = 12;
  const u64 turned = 300;
  convert_and_turn<<<dim3(blocks(W, 128), R), 128>>>(W, turned, (short2 *)f, (float2 *)g,
                                                     (float2 *)h);
  expect("convert_and_turn", {{"flops", 6 * turned * R},
                              {"conversions", 2 * W * R},
                              {"global_load_bytes", 4 * W * R + 8 * turned * R},
                              {"global_store_bytes", 8 * W * R}});

  const u64 steps = 600011;
  past_32_bits<<<32, 128>>>(steps, .5f, h);
  expect("past_32_bits", {{"flops", 2 * steps * 4096}});
}
