// A kernel body that costs 2 FLOPs for each thread and step.
#pragma once
#include "expect.h"

__device__ inline void work(int steps, float *x) {
  float v = x[threadIdx.x];
  for (int s = 0; s < steps; s++)
    v = v * 0.5f + 1;
  x[threadIdx.x] = v;
}

#define WORKER(name)                                                                               \
  KERNEL name(int steps, float *x) {                                                               \
    work(steps, x);                                                                                \
  }
