// A matrix transpose in the three forms of docs/tutorial.md: plain, -DTILE and -DTILE -DPAD=1.
#include <cstdio>

#ifndef PAD
#define PAD 0
#endif

__global__ void transpose(int n, const float *in, float *out) {
  int x = threadIdx.x;
  int y = threadIdx.y;
  int left = blockIdx.x * 32;
  int top = blockIdx.y * 32;
#ifdef TILE
  __shared__ float tile[32][32 + PAD];
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[x][y];
#else
  out[(left + x) * n + top + y] = in[(top + y) * n + left + x];
#endif
}

int main() {
  const int n = 1280;
  float *in;
  float *out;
  cudaMallocManaged(&in, n * n * sizeof(float));
  cudaMallocManaged(&out, n * n * sizeof(float));
  for (int i = 0; i < n * n; i++)
    in[i] = (float)i;
  transpose<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(n, in, out);
  bool is_right = cudaDeviceSynchronize() == cudaSuccess;
  for (int i = 0; i < n * n; i++)
    is_right &= out[i] == in[i % n * n + i / n];
  if (!is_right)
    puts("wrong result");
  return !is_right;
}
