// The ways a program launches kernels and ends. Every launch costs 2 FLOPs per thread and step.
// RUN: %expect %s
// RUN: %real_counters %expect %s
// RUN: %real_counters %expect %s %oldest_gpu
// RUN: %expect %s -default-stream per-thread
// RUN: env FLOPMETER_TOTALS_ONLY=1 %expect %s
#include "expect.h"
#include <cooperative_groups.h>
#include <thread>

__device__ void spin(int steps, float *x) {
  float v = x[THREAD];
  for (int s = 0; s < steps; s++)
    v = v * v + v;
  x[THREAD] = v;
}

#define SPINNER(name)                                                                              \
  KERNEL name(int steps, float *x) {                                                               \
    spin(steps, x);                                                                                \
  }
SPINNER(many_launches)
SPINNER(on_streams)
SPINNER(from_threads)
SPINNER(captured)
SPINNER(graph_node)
SPINNER(with_config)
SPINNER(before_reset)
SPINNER(never_awaited)

__device__ __noinline__ void shared_spin(int steps, float *x) {
  spin(steps, x);
}

__device__ void (*spin_pointer)(int, float *) = shared_spin;

KERNEL overlap_direct(int steps, float *x) {
  shared_spin(steps, x);
}

KERNEL overlap_indirect(int steps, float *x) {
  spin_pointer(steps, x);
}

KERNEL cooperative(int steps, float *x) {
  spin(steps, x);
  cooperative_groups::this_grid().sync();
  spin(steps, x);
}

// Uses 62 of the 64 registers that a block of 1024 threads may have. It must still launch with counters.
KERNEL full_register_file(int steps, const int *skip, float *x) {
  constexpr int live = 52;
  float v[live];
#pragma unroll
  for (int k = 0; k < live; k++)
    v[k] = x[k * 1024 + threadIdx.x];
#pragma unroll 1
  for (int s = 0; s < steps; s++)
#pragma unroll
    for (int part = 0; part < 4; part++)
#pragma unroll 1
      for (int r = skip[part]; r < 2; r++)
#pragma unroll
        for (int k = part; k < live; k += 4)
          v[k] = v[k] * v[(k + 1) % live] + v[k];
#pragma unroll
  for (int k = 0; k < live; k++)
    x[k * 1024 + threadIdx.x] = v[k];
}

int main() {
  float *x = filled(1 << 16, 0.f);
  int steps = 5;
  void *arguments[] = {&steps, &x};

  for (int s = 1; s <= 3000; s++)
    many_launches<<<1, 32>>>(s % 10, x);
  expect("many_launches", {{"launches", 3000}, {"flops", 2 * 32 * 45 * 300}});

  cudaStream_t streams[4];
  for (cudaStream_t &s : streams)
    CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  for (int k = 0; k < 16; k++)
    on_streams<<<2, 64, 0, streams[k % 4]>>>(10000 * (k + 1), x + 128 * k);
  expect("on_streams", {{"launches", 16}, {"flops", 2ull * 128 * 10000 * 136}});

  for (int k = 0; k < 8; k++) {
    overlap_direct<<<2, 64, 0, streams[0]>>>(70000, x);
    overlap_indirect<<<3, 64, 0, streams[1]>>>(30000, x + 128);
  }
  expect("overlap_direct", {{"flops", 2ull * 128 * 70000 * 8}});
  expect("overlap_indirect", {{"flops", 2ull * 192 * 30000 * 8}});

  std::vector<std::thread> pool;
  for (int t = 0; t < 4; t++) {
    pool.emplace_back([=] {
      for (int k = 0; k < 50; k++)
        from_threads<<<1, 64, 0, streams[t]>>>(3, x + 64 * t);
    });
  }
  for (std::thread &t : pool)
    t.join();
  expect("from_threads", {{"launches", 200}, {"flops", 2 * 64 * 3 * 200}});

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  for (int k = 0; k < 3; k++)
    captured<<<1, 64, 0, streams[0]>>>(5, x);
  CHECK(cudaStreamEndCapture(streams[0], &graph));
  CHECK(cudaGraphInstantiate(&ready, graph));
  for (int k = 0; k < 7; k++)
    CHECK(cudaGraphLaunch(ready, streams[0]));
  expect("captured", {{"launches", 21}, {"flops", 2 * 64 * 5 * 21}});

  cudaGraphNode_t node;
  cudaKernelNodeParams parameters = {(void *)graph_node, dim3(2), dim3(64), 0, arguments, nullptr};
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  CHECK(cudaGraphInstantiate(&ready, graph));
  for (int k = 0; k < 4; k++)
    CHECK(cudaGraphLaunch(ready, streams[1]));
  expect("graph_node", {{"launches", 4}, {"flops", 2 * 128 * 5 * 4}});

  cudaLaunchConfig_t config = {dim3(3), dim3(64)};
  CHECK(cudaLaunchKernelEx(&config, with_config, steps, x));
  expect("with_config", {{"launches", 1}, {"flops", 2 * 192 * 5}});

  CHECK(cudaLaunchCooperativeKernel((void *)cooperative, 4, 64, arguments));
  expect("cooperative", {{"launches", 1}, {"flops", 2 * 256 * 10}});

  full_register_file<<<1, 1024>>>(3, filled(4, 0), x);
  expect("full_register_file", {{"flops", 2 * 52 * 2 * 3 * 1024}});

  before_reset<<<1, 64>>>(5, x);
  expect("before_reset", {{"flops", 2 * 64 * 5}});
  CHECK(cudaDeviceReset());

  x = filled(64, 0.f);
  expect("never_awaited", {{"flops", 2 * 64 * 1000000}});
  never_awaited<<<1, 64>>>(1000000, x);
}
