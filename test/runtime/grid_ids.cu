// Grid ids are unique only within one launch of a graph.
// RUN: %expect %s --detail
#include "work.h"

static __device__ __noinline__ void halve(int steps, float *x) {
  work(steps, x);
}

using Callee = void(int, float *);
__device__ Callee *callee = halve;

// Each lets the other catch up, so that they call in turns.
static __device__ void take_turns(int steps, float *x, volatile int *own, volatile int *other) {
  for (int turn = 1; turn <= 20000; turn++) {
    callee(steps, x);
    *own = turn;
    for (int tries = 0; tries < 200 && *other < turn; tries++) {
    }
  }
}

KERNEL short_calls(float *x, int *turns) {
  take_turns(1, x, turns, turns + 1);
}

KERNEL long_calls(float *x, int *turns) {
  take_turns(3, x, turns + 1, turns);
}

KERNEL repeated(cudaGraphConditionalHandle goes_on, float *x) {
  float turns = ++x[threadIdx.x];
  if (threadIdx.x == 0)
    cudaGraphSetConditional(goes_on, turns < 3);
}

template <class Launch> static cudaGraphExec_t capture(cudaStream_t stream, Launch launch) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  return executable;
}

static void overlap_graphs() {
  float *x = filled(2, 0.f);
  int *turns = filled(2, 0);
  cudaStream_t a;
  cudaStream_t b;
  CHECK(cudaStreamCreate(&a));
  CHECK(cudaStreamCreate(&b));
  cudaGraphExec_t first = capture(a, [&] { short_calls<<<1, 1, 0, a>>>(x, turns); });
  cudaGraphExec_t second = capture(b, [&] { long_calls<<<1, 1, 0, b>>>(x + 1, turns); });
  CHECK(cudaGraphLaunch(first, a));
  CHECK(cudaGraphLaunch(second, b));
  expect("short_calls", {{"flops", 2 * 20000}});
  expect("long_calls", {{"flops", 6 * 20000}});
}

// Each turn of the loop is a launch with a footprint of its own.
static void loop_in_a_graph() {
  float *x = filled(32, 0.f);
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                         cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
#if CUDART_VERSION >= 13000
  CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
  CHECK(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
  void *arguments[] = {&loop.conditional.handle, &x};
  cudaKernelNodeParams body = {(void *)repeated, 1, 32, 0, arguments};
  CHECK(cudaGraphAddKernelNode(&node, loop.conditional.phGraph_out[0], nullptr, 0, &body));
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, nullptr));
  expect("repeated", {{"launches", 3}, {"footprint_bytes", 3 * 2 * 128}});
}

int main() {
  overlap_graphs();
  loop_in_a_graph();
}
