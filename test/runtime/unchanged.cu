// The runtime leaves a program's errors, captures and graphs as they were, even when it has to
// start in the middle of a capture.
// RUN: %expect %s
#include "work.h"
#include <flopmeter.h>

WORKER(captured)
WORKER(direct)

int main() {
  float *x = filled(64, 0.f);
  cudaStream_t capturing;
  cudaStream_t plain;
  cudaGraph_t graph;
  cudaGraph_t parent;
  cudaGraphExec_t ready;
  CHECK(cudaStreamCreateWithFlags(&capturing, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&plain, cudaStreamNonBlocking));
  CHECK(cudaStreamBeginCapture(capturing, cudaStreamCaptureModeGlobal));
  captured<<<1, 32, 0, capturing>>>(5, x);
  direct<<<1, 32, 0, plain>>>(7, x + 32);
  uint64_t flops;
  REQUIRE(flopmeter_total("flops", nullptr, nullptr, &flops) == FLOPMETER_OK && flops == 64 * 7);
  CHECK(cudaStreamEndCapture(capturing, &graph));
  size_t nodes;
  CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  REQUIRE(nodes == 1);

  cudaGraphNode_t node;
  CHECK(cudaGraphCreate(&parent, 0));
  CHECK(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, graph));
  CHECK(cudaGraphInstantiate(&ready, parent));
  for (int i = 0; i < 3; i++)
    CHECK(cudaGraphLaunch(ready, plain));

  direct<<<1, 4096>>>(1, x);
  cudaError_t failure = cudaPeekAtLastError();
  direct<<<1, 32, 0, plain>>>(1, x);
  REQUIRE(failure != cudaSuccess && cudaGetLastError() == failure);
  expect("captured", {{"launches", 3}, {"flops", 3 * 64 * 5}});
  expect("direct", {{"launches", 2}, {"flops", 64 * 8}});
}
