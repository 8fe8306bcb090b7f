// Threads that wait for each other, in all the ways that a GPU allows, must not hang.
// RUN: flopmeter run %s
#include "expect.h"

// Old code that relies on a warp running in step.
KERNEL in_step(float *x) {
  volatile __shared__ float part[64];
  part[threadIdx.x + 32] = threadIdx.x;
  part[threadIdx.x] = threadIdx.x;
  for (int half = 32; half > 0; half /= 2)
    part[threadIdx.x] = part[threadIdx.x] + part[threadIdx.x + half];
  if (threadIdx.x == 0)
    *x = part[0];
}

KERNEL locked(int *lock, volatile int *sum) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *sum = *sum + 1;
  __threadfence();
  atomicExch(lock, 0);
}

// More blocks than there are cores, and none can end before all have begun.
KERNEL all_blocks(int *arrived) {
  atomicAdd(arrived, 1);
  while (*(volatile int *)arrived < (int)gridDim.x) {
  }
}

KERNEL early_exit(int *x) {
  __shared__ int handed;
  if (threadIdx.x >= 70)
    return;
  if (threadIdx.x == 69)
    handed = 7;
  __syncthreads();
  x[threadIdx.x] = handed;
}

KERNEL memory_barrier(int *x) {
  __shared__ u64 barrier;
  __shared__ int handed;
  unsigned at = __cvta_generic_to_shared(&barrier);
  unsigned done = 0;
  u64 state;
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 64;" : : "r"(at) : "memory");
  __syncthreads();
  if (threadIdx.x == 63)
    handed = 9;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(at) : "memory");
  while (!done) {
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(at), "l"(state)
        : "memory");
  }
  x[threadIdx.x] = handed;
}

int main() {
  int *x = filled(128, 0);
  in_step<<<1, 32>>>((float *)x + 3);
  locked<<<3, 50>>>(x, x + 1);
  all_blocks<<<12, 1>>>(x + 2);
  REQUIRE(download((float *)x, 4)[3] == 31 * 32 && download(x, 2)[1] == 150);
  early_exit<<<1, 128>>>(x);
  REQUIRE(download(x, 1)[0] == 7);
  memory_barrier<<<1, 64>>>(x);
  REQUIRE(download(x, 1)[0] == 9);
}
