// A kernel waits for a thread of the program, while another thread waits for the totals. The first
// thread's copies must not wait for the second.
// RUN: flopmeter c++ %s -o handshake
// RUN: timeout -s KILL 60 flopmeter run -o profile ./handshake
#include "work.h"
#include <flopmeter.h>
#include <thread>
#include <unistd.h>

enum { ROUNDS = 20 };

KERNEL await_host(volatile int *round, float *x) {
  while (*round < ROUNDS)
    continue;
  work(1, x);
}

int main() {
  int *round = filled(1, 0);
  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  await_host<<<1, 32, 0, stream>>>(round, filled(32, 0.f));
  std::thread counter([=] {
    for (int next = 1; next <= ROUNDS; next++) {
      usleep(10000);
      CHECK(cudaMemcpy(round, &next, sizeof next, cudaMemcpyHostToDevice));
    }
  });
  uint64_t flops;
  REQUIRE(flopmeter_total("flops", nullptr, nullptr, &flops) == FLOPMETER_OK && flops == 64);
  counter.join();
}
