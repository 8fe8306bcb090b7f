// The kernels that both benchmarks time.
#pragma once
#include "expect.h"

KERNEL stream(int n, float a, const float *x, float *y) {
  int i = THREAD;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

KERNEL stencil(int n, const float *in, float *out) {
  int x = THREAD;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = .2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

KERNEL naive_gemm(int n, const float *a, const float *b, float *c) {
  int column = THREAD;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
