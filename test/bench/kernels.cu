// The benchmark's kernels. Usage: kernels NAME SIZE, where SIZE scales the work; 1 is small enough
// for the CPU device. It prints the seconds that each launch took, after a warm-up.
#include "simple.cuh"
#include <chrono>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <cuda_fp16.h>
#include <functional>
#include <mma.h>
using namespace nvcuda;

// 256 threads make a tile of 128 by 128, with 8 by 8 in each thread's registers.
KERNEL register_gemm(int n, const float *a, const float *b, float *c) {
  __shared__ float left[8][128], right[8][128];
  int t = threadIdx.x;
  int top = blockIdx.y * 128;
  int side = blockIdx.x * 128;
  float sum[8][8] = {};
  for (int first = 0; first < n; first += 8) {
    for (int i = 0; i < 4; i++) {
      left[t % 8][t / 8 + 32 * i] = a[(top + t / 8 + 32 * i) * n + first + t % 8];
      right[t / 128 + 2 * i][t % 128] = b[(first + t / 128 + 2 * i) * n + side + t % 128];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; k++)
#pragma unroll
      for (int i = 0; i < 64; i++)
        sum[i / 8][i % 8] += left[k][t / 16 * 8 + i / 8] * right[k][t % 16 * 8 + i % 8];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 64; i++)
    c[(top + t / 16 * 8 + i / 8) * n + side + t % 16 * 8 + i % 8] = sum[i / 8][i % 8];
}

KERNEL wmma_gemm(int n, const half *a, const half *b, float *c) {
  int row = (blockIdx.y * 4 + threadIdx.x / 32) * 16;
  int column = blockIdx.x * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(left, a + row * n + k, n);
    wmma::load_matrix_sync(right, b + column * n + k, n);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::store_matrix_sync(c + row * n + column, sum, n, wmma::mem_row_major);
}

KERNEL nbody(int n, const float4 *bodies, float4 *pulls) {
  float4 own = bodies[THREAD];
  float4 pull = {};
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float x = other.x - own.x;
    float y = other.y - own.y;
    float z = other.z - own.z;
    float inverse = rsqrtf(x * x + y * y + z * z + 1e-6f);
    float strength = other.w * inverse * inverse * inverse;
    pull = {pull.x + x * strength, pull.y + y * strength, pull.z + z * strength, 0};
  }
  pulls[THREAD] = pull;
}

KERNEL spmv(int rows, const int *start, const int *column, const float *x, float *y) {
  int row = THREAD;
  if (row >= rows)
    return;
  float sum = 0;
  for (int p = start[row], end = start[row + 1]; p < end; p++)
    sum += x[p] * x[column[p]];
  y[row] = sum;
}

KERNEL intersect(int n, const int *wanted, const int *sorted, int *matches) {
  int key = wanted[THREAD];
  int low = 0;
  int high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] == key) {
      atomicAdd(matches + blockIdx.x, 1);
      return;
    }
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
}

KERNEL monte_carlo(float *out) {
  double weight = 1;
  for (unsigned state = THREAD * 2654435761u + 1; (state = state * 1664525 + 1013904223) >> 27;) {
    double u = (state >> 8) / 16777216.0;
    weight += state & 1 << 16 ? pow(u + 0.5, 1.3) : exp(-u);
  }
  out[THREAD] = weight;
}

__device__ float warp_sum(float v) {
  for (int distance = 16; distance > 0; distance /= 2)
    v += __shfl_xor_sync(~0u, v, distance);
  return v;
}

KERNEL layer_norm(int width, const float *in, float *out) {
  int lane = threadIdx.x % 32;
  int first = THREAD / 32 * width;
  float sum = 0;
  float squares = 0;
  for (int i = lane; i < width; i += 32)
    sum += in[first + i];
  float mean = warp_sum(sum) / width;
  for (int i = lane; i < width; i += 32)
    squares += (in[first + i] - mean) * (in[first + i] - mean);
  float scale = rsqrtf(warp_sum(squares) / width + 1e-5f);
  for (int i = lane; i < width; i += 32)
    out[first + i] = (in[first + i] - mean) * scale;
}

KERNEL short_loop(int taps, const float *in, float *out) {
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < taps; i++)
    sum += in[THREAD + i];
  out[THREAD] = sum;
}

// Empty at size 1, and about 27 microseconds at size 32.
KERNEL tiny(int cycles, float *x) {
  for (long long end = clock64() + cycles; cycles && clock64() < end;)
    *x = *x * 0.5f + 1;
}

int main(int, char **words) {
  const char *name = words[1];
  const int size = atoi(words[2]);
  const int side = 128 * size;
  const int n = side * side;
  std::vector<int> start{0};
  std::vector<int> numbers(n);
  for (int i = 0; i < n; i++)
    numbers[i] = i * 2654435761u % n;
  while (start.back() + 32 < n)
    start.push_back(start.back() + numbers[start.size()] % 32);
  int rows = start.size() - 1;
  int *starts = upload(start);
  int *keys = upload(numbers);
  float *a = filled(n + 16, 1.f);
  float *b = filled(n, 1.f);
  float *c = filled(n, 1.f);
  size_t room = 0;
  cub::DeviceRadixSort::SortKeys(nullptr, room, keys, (int *)c, n);
  char *scratch = filled<char>(room, 0);
  dim3 square(side / 16, side / 16);
  dim3 tile(16, 16);

  const struct {
    const char *name;
    int repeats;
    std::function<void()> launch;
  } cases[] = {
      {"stream", 10, [&] { stream<<<n / 256, 256>>>(n - 7, 2, a, c); }},
      {"stencil", 10, [&] { stencil<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(side, a, c); }},
      {"naive_gemm", 3, [&] { naive_gemm<<<square, tile>>>(side - 1, a, b, c); }},
      {"register_gemm", 3, [&] { register_gemm<<<dim3(size, size), 256>>>(side, a, b, c); }},
      {"wmma_gemm", 3,
       [&] { wmma_gemm<<<dim3(side / 16, side / 64), 128>>>(side, (half *)a, (half *)b, c); }},
      {"nbody", 3, [&] { nbody<<<8 * size, 128>>>(1024 * size, (float4 *)a, (float4 *)c); }},
      {"spmv", 10, [&] { spmv<<<blocks(rows, 256), 256>>>(rows, starts, keys, a, c); }},
      {"intersect", 10, [&] { intersect<<<n / 256, 256>>>(rows, keys, starts, (int *)c); }},
      {"monte_carlo", 3, [&] { monte_carlo<<<n / 4096, 256>>>(c); }},
      {"cub_sort", 3, [&] { cub::DeviceRadixSort::SortKeys(scratch, room, keys, (int *)c, n); }},
      {"layer_norm", 10, [&] { layer_norm<<<n / 768 / 4, 128>>>(768, a, c); }},
      {"short_loop", 10, [&] { short_loop<<<n / 256, 256>>>(5, a, c); }},
      {"tiny", 10000, [&] { tiny<<<1, 1>>>((size - 1) * 1600, c); }},
  };

  for (const auto &each : cases) {
    if (strcmp(each.name, name) != 0)
      continue;
    each.launch();
    CHECK(cudaDeviceSynchronize());
    auto begin = std::chrono::steady_clock::now();
    for (int i = 0; i < each.repeats; i++)
      each.launch();
    CHECK(cudaDeviceSynchronize());
    printf("%g\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count() /
                       each.repeats);
    return 0;
  }
  return 1;
}
