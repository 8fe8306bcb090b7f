// As on a GPU, a block must fit in the register file, and counters must not change whether it does.
// REQUIRES: cpu-device
// RUN: flopmeter c++ --device gpu -arch=sm_80 -cubin -Xptxas -v %s 2>&1 | grep -A2 "properties for greedy" | grep -o 'Used [0-9]*' > assembled
// RUN: flopmeter run --device cpu %s | diff assembled -
// RUN: flopmeter c++ --device cpu %s --plugin-options=uncounted -o plain && ./plain
#include "expect.h"

KERNEL greedy(float *x, int steps) {
  enum { LIVE = 72 };

  float values[LIVE];
#pragma unroll
  for (int i = 0; i < LIVE; i++)
    values[i] = x[i];
#pragma unroll 1
  for (int step = 0; step < steps; step++) {
#pragma unroll
    for (int i = 0; i < LIVE; i++)
      values[i] = values[i] * values[(i + 1) % LIVE] + 1;
  }
#pragma unroll
  for (int i = 0; i < LIVE; i++)
    x[i] = values[i];
}

int main() {
  float *x = filled(128, 0.f);
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, greedy));
  printf("Used %d\n", attributes.numRegs);
  REQUIRE(attributes.maxThreadsPerBlock == 768);
  greedy<<<1, 768>>>(x, 0);
  CHECK(cudaGetLastError());
  greedy<<<1, 769>>>(x, 0);
  REQUIRE(cudaGetLastError() == cudaErrorLaunchOutOfResources);
}
