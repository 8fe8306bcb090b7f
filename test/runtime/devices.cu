// RUN: env FLOPMETER_CPU_DEVICES=3 %expect %s
#include "work.h"
#include <thread>

WORKER(everywhere)

int main() {
  int count;
  CHECK(cudaGetDeviceCount(&count));
  std::vector<std::thread> threads;
  for (int device = 0; device < count; device++) {
    threads.emplace_back([=] {
      CHECK(cudaSetDevice(device));
      float *x = filled(32, 0.f);
      for (int i = 0; i < 20; i++)
        everywhere<<<1, 32>>>(device + 1, x);
    });
  }
  for (std::thread &thread : threads)
    thread.join();
  expect("everywhere", {{"launches", 20ull * count}, {"flops", 20ull * 32 * count * (count + 1)}});
}
