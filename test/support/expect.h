// Helpers for test programs. Each program launches its kernels and prints
// "expect,KERNEL,COLUMN,VALUE" for every total that follows from the source by hand.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <initializer_list>
#include <vector>

using u64 = unsigned long long;

#define CHECK(call)                                                                                \
  do {                                                                                             \
    cudaError_t status = (call);                                                                   \
    if (status != cudaSuccess) {                                                                   \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status));              \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

#ifdef __clang__
#define BY_COMPILER(with_clang, with_nvcc) (with_clang)
#else
#define BY_COMPILER(with_clang, with_nvcc) (with_nvcc)
#endif

struct Total {
  const char *column;
  u64 value;
};

inline void expect(const char *kernel, std::initializer_list<Total> totals) {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  for (const Total &total : totals)
    printf("expect,%s,%s,%llu\n", kernel, total.column, total.value);
}

template <class T> T *upload(const std::vector<T> &host) {
  T *device;
  CHECK(cudaMalloc(&device, host.size() * sizeof(T)));
  CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class T> T *filled(size_t count, T value) {
  return upload(std::vector<T>(count, value));
}

inline unsigned blocks(u64 threads, unsigned block) {
  return (threads + block - 1) / block;
}

template <class T> std::vector<T> download(const T *device, size_t count) {
  std::vector<T> host(count);
  CHECK(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);                    \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)
