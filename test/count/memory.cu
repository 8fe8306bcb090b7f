// Bytes go under the space that is really reached, at every optimisation level.
// RUN: %expect %s -O0
// RUN: %expect %s -O0 -g
// RUN: %expect %s -O1
// RUN: %expect %s -O3 -ffp-contract=on
// RUN: %expect %s --detail
#include "expect.h"

__constant__ int fixed[4];

// The pointer comes out of memory, so only a test at run time can tell where it leads.
KERNEL any_space(int rounds, int *global, int *volatile *slots) {
  __shared__ int staged[32];
  int own[4] = {};
  int *choices[] = {global, staged, own, fixed};
  int *sum = global + 4 + THREAD;
  slots += THREAD;
  *slots = THREAD % 4 == 0   ? choices[0]
           : THREAD % 4 == 1 ? choices[1]
           : THREAD % 4 == 2 ? choices[2]
                             : choices[3];
  for (int i = 0; i < rounds; i++)
    *(volatile int *)sum = (*slots)[i % 4];
}

KERNEL copy_some(const char *from, char *to) {
  memcpy(to + 64 * THREAD, from, threadIdx.x);
}

KERNEL clear_some(char *to) {
  memset(to + 64 * THREAD, 0, 2 * threadIdx.x);
}

struct Arguments {
  const double *from;
  double *to, scale;
};

KERNEL by_value(Arguments arguments) {
  arguments.to[THREAD] = arguments.from[THREAD] * arguments.scale;
}

KERNEL atomics(double *sum, unsigned *most) {
  __shared__ float total;
  atomicAdd(sum, 1.0);
  atomicAdd(&total, 1.f);
  atomicCAS(most, 0, 1);
  atomicInc(most, 5);
}

int main() {
  char *bytes = filled<char>(1 << 16, 0);
  any_space<<<2, 32>>>(5, (int *)bytes, (int **)(bytes + 4096));
  expect("any_space", {{"global_load_bytes", 16 * 5 * 4 + 64 * 5 * 8},
                       {"shared_load_bytes", 16 * 5 * 4},
                       {"constant_load_bytes", 16 * 5 * 4}});
  copy_some<<<2, 32>>>(bytes + 8192, bytes);
  expect("copy_some", {{"global_load_bytes", 31 * 32}, {"global_store_bytes", 31 * 32}});
  clear_some<<<2, 32>>>(bytes);
  expect("clear_some", {{"global_load_bytes", 0}, {"global_store_bytes", 2 * 31 * 32}});
  by_value<<<2, 32>>>({(double *)bytes, (double *)bytes, 2});
  expect("by_value",
         {{"global_load_bytes", 8 * 64}, {"global_store_bytes", 8 * 64}, {"flops_fp64_mul", 64}});
  atomics<<<2, 32>>>((double *)bytes, (unsigned *)bytes + 4);
  expect("atomics", {{"global_atomic_bytes", 16 * 64},
                     {"shared_atomic_bytes", 4 * 64},
                     {"flops_fp64_atomic", 64},
                     {"flops_fp32_atomic", 64},
                     {"global_store_bytes", 0}});
}
