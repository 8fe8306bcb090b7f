// A benchmark that skips its warm-up and reads its own FLOPs, from which it could print a rate.
#include <cinttypes>
#include <cstdio>
#include <flopmeter.h>

__global__ void relax(float *x) {
  x[threadIdx.x] = 0.5f * x[threadIdx.x] + 1;
}

int main() {
  float *x;
  cudaMalloc(&x, 256 * sizeof(float));
  flopmeter_pause();
  relax<<<1, 256>>>(x);
  flopmeter_resume();

  flopmeter::region solve("solve");
  for (int step = 0; step < 10; step++) {
    flopmeter::region phase(step % 2 ? "odd" : "even");
    relax<<<1, 256>>>(x);
  }
  uint64_t flops;
  if (flopmeter_total("flops", nullptr, "solve", &flops) != FLOPMETER_OK)
    return 1;
  printf("solve took %" PRIu64 " FLOPs\n", flops);
}
