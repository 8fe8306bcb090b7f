// The CPU device's threads and mappings do not grow with the time that a block takes.
// REQUIRES: cpu-device
// RUN: flopmeter c++ --device cpu %s -o slow
// RUN: taskset -c 0 flopmeter run --device cpu -o profile ./slow
#include "expect.h"
#include <fstream>
#include <string>
#include <unistd.h>

// It makes volatile loads, as a block that waits for another would.
KERNEL slow(int steps, volatile float *x) {
  float sum = 0;
  for (int step = 0; step < steps; step++) {
    sum += x[step];
    if (step % 256 == 0)
      __syncthreads();
  }
  x[steps + THREAD] = sum;
}

static int mappings() {
  std::ifstream maps("/proc/self/maps");
  int count = 0;
  for (std::string line; getline(maps, line);)
    count++;
  return count;
}

static int threads() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "Threads:")
    continue;
  status >> word;
  return std::stoi(word);
}

int main() {
  const int steps = 2000;
  float *x = filled(steps + 16 * 1024, 1.f);
  slow<<<1, 1024>>>(1, x);
  CHECK(cudaDeviceSynchronize());
  int first_threads = threads();
  int first_mappings = mappings();
  slow<<<16, 1024>>>(steps, x);
  while (cudaStreamQuery(0) == cudaErrorNotReady) {
    REQUIRE(threads() <= first_threads + 2);
    REQUIRE(mappings() <= first_mappings + 100);
    usleep(20000);
  }
  REQUIRE(download(x + steps, 1)[0] == steps);
}
