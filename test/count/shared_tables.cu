// Clang turns a list of shared addresses into a constant, where they would lose their address space.
// RUN: %expect %s
// RUN: %expect %s -G
// RUN: flopmeter c++ --device gpu -c %s
#include "expect.h"

KERNEL rotate(int steps, int *out) {
  __shared__ int a[32], b[32], c[32];
  int *stages[] = {a, b, c};
  a[THREAD] = THREAD;
  for (int step = 0; step < steps; step++) {
    __syncthreads();
    stages[(step + 1) % 3][THREAD] = stages[step % 3][(THREAD + 1) % 32] + 100;
  }
  out[THREAD] = stages[steps % 3][THREAD];
}

int main() {
  int *out = filled(32, 0);
  rotate<<<1, 32>>>(7, out);
  expect("rotate", {{"shared_bytes", 32 * 4 * (2 + 2 * 7)}, {"global_bytes", 32 * 4}});
  REQUIRE(download(out, 32)[1] == 708);
}
