// What only nvcc compiles, and the names and signs of arguments, which are not in its PTX.
// RUN: %expect --compiler nvcc %s
// RUN: flopmeter report profile --by launch --kernel typed --format csv --columns arguments | FileCheck %s
// RUN: %expect --compiler nvcc %s -rdc=true -G
#include "expect.h"
#include <cstdint>

__managed__ float total = 5;
__managed__ int untouched[3] = {1, 2, 3};

KERNEL managed() {
  atomicAdd(&total, 2);
}

enum Colour { RED, GREEN };

struct Pair {
  using Count = unsigned short;
  int first, second;
};

// CHECK: count=65535 size=18446744073709551615 small=-3 arg4=7 flag=1 colour=1 scale=0.5
template <class T>
__global__ void typed(typename T::Count count, T pair, const size_t size, int8_t small, int,
                      float (*function)(float, float), bool flag, Colour colour, float scale,
                      float *__restrict__ out) {}

int main() {
  total += 1;
  managed<<<1, 32>>>();
  expect("managed", {{"flops", 32}, {"global_atomic_bytes", 128}});
  REQUIRE(total == 70 && untouched[2] == 3);
  float copy = 0;
  CHECK(cudaMemcpyFromSymbol(&copy, total, sizeof copy));
  REQUIRE(copy == 70);

  typed<<<1, 1>>>(65535, Pair{}, SIZE_MAX, -3, 7, nullptr, true, GREEN, 0.5f, nullptr);
  CHECK(cudaDeviceSynchronize());
}
