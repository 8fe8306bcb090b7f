// A dense layer with a sigmoid, at several sizes. docs/papers.md counts it.
#include <initializer_list>

__global__ void gemm(int m, int n, int k, const float *a, const float *b, float *c) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || column >= n)
    return;
  float sum = 0;
  for (int p = 0; p < k; p++)
    sum += a[row * k + p] * b[p * n + column];
  c[row * n + column] = sum;
}

__global__ void sigmoid(int n, float *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 1 / (1 + expf(-x[i]));
}

int main() {
  const int floats = 1 << 18;
  float *a;
  cudaMalloc(&a, 3 * floats * sizeof(float));
  cudaMemset(a, 0, 3 * floats * sizeof(float));
  float *b = a + floats;
  float *c = b + floats;
  for (int m : {50, 128, 333}) {
    int n = 100;
    int k = 2 * m + 1;
    gemm<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(m, n, k, a, b, c);
    sigmoid<<<(m * n + 255) / 256, 256>>>(m * n, c);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
