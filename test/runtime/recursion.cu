// Counters make frames larger, so the stack grows with them. The program sees its own limit.
// RUN: %expect %s
// RUN: %expect %s --detail
#include "expect.h"
#include <dlfcn.h>

static __device__ __noinline__ float descend(const int *children, int depth) {
  float sum = 1;
  for (int i = 0; depth > 0 && children[i]; i++) {
    if (children[i] > 0)
      sum += descend(children, depth - 1);
    else
      sum *= 2;
  }
  return sum;
}

KERNEL deep(const int *children, int depth, float *out) {
  out[threadIdx.x] = descend(children, depth);
}

// Through a pointer that the plugin cannot see.
static size_t real_limit() {
  size_t bytes;
  auto get = (decltype(&cudaDeviceGetLimit))dlsym(RTLD_DEFAULT, "cudaDeviceGetLimit");
  CHECK(get(&bytes, cudaLimitStackSize));
  return bytes;
}

static void descend_with(size_t limit, int depth) {
  float *out = filled(32, 0.f);
  deep<<<1, 32>>>(upload<int>({1, 0}), depth, out);
  REQUIRE(download(out, 32)[0] == (float)depth + 1);
  size_t seen;
  CHECK(cudaDeviceGetLimit(&seen, cudaLimitStackSize));
  REQUIRE(seen == limit);
  REQUIRE(real_limit() > limit);
}

int main() {
  descend_with(1024, 20);
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
  descend_with(8192, 170);
  expect("deep", {{"flops", 32 * 190}});
}
