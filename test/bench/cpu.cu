// The CPU device beside the same loops in plain C with OpenMP. Prints a name and two times a line.
#include "simple.cuh"
#include <algorithm>
#include <chrono>

extern "C" void plain_stream(int n, float a, const float *x, float *y);
extern "C" void plain_stencil(int n, const float *in, float *out);
extern "C" void plain_gemm(int n, const float *a, const float *b, float *c);

KERNEL tiled_gemm(int n, const float *a, const float *b, float *c) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x;
  int y = threadIdx.y;
  int column = blockIdx.x * 16 + x;
  int row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; k++)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

template <class Work> double median_seconds(Work work) {
  std::vector<double> times;
  for (int i = 0; i < 9; i++) {
    auto begin = std::chrono::steady_clock::now();
    work();
    CHECK(cudaDeviceSynchronize());
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

#define COMPARE(name, device, plain)                                                               \
  printf("%s %g %g\n", name, median_seconds([&] { device; }), median_seconds([&] { plain; }))

int main() {
  const int side = 6016;
  const int n = side * side;
  const int m = 624;
  float *a = filled(n, 1.f);
  float *b = filled(m * m, 1.f);
  float *c = filled(n, 1.f);
  dim3 square(m / 16, m / 16);
  dim3 tile(16, 16);
  COMPARE("stream", (stream<<<n / 256, 256>>>(n, 2, a, c)), plain_stream(n, 2, a, c));
  COMPARE("stencil", (stencil<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(side, a, c)),
          plain_stencil(side, a, c));
  COMPARE("naive_gemm", (naive_gemm<<<square, tile>>>(m, a, b, c)), plain_gemm(m, a, b, c));
  COMPARE("tiled_gemm", (tiled_gemm<<<square, tile>>>(m, a, b, c)), plain_gemm(m, a, b, c));
}
