// Kernels are counted in every kind of graph node, and after a graph has been changed.
// RUN: %expect %s
// RUN: %late_drains %expect %s
// RUN: flopmeter c++ --device gpu -arch=sm_90 %s -o for_gpu
#include "work.h"

WORKER(resized)
WORKER(replaced)
WORKER(replacement)
WORKER(updated)
WORKER(in_child)
WORKER(disabled)
WORKER(in_loop)
WORKER(taken)
WORKER(not_taken)

KERNEL count_down(int *left, cudaGraphConditionalHandle handle) {
  cudaGraphSetConditional(handle, --*left > 0);
}

static cudaStream_t stream;
static float *x;

template <class Launch> static cudaGraph_t capture_into(cudaGraph_t graph, Launch launch) {
  CHECK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0,
                                      cudaStreamCaptureModeGlobal));
  launch();
  CHECK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

static cudaGraph_t empty_graph() {
  cudaGraph_t graph;
  CHECK(cudaGraphCreate(&graph, 0));
  return graph;
}

static cudaGraph_t graph_of(void (*kernel)(int, float *), int steps) {
  return capture_into(empty_graph(), [=] { kernel<<<1, 32, 0, stream>>>(steps, x); });
}

static cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

static cudaGraphNode_t only_node(cudaGraph_t graph) {
  cudaGraphNode_t node;
  size_t count = 1;
  CHECK(cudaGraphGetNodes(graph, &node, &count));
  return node;
}

template <class Change> static void launch_before_and_after(cudaGraph_t graph, Change change) {
  cudaGraphExec_t executable = instantiate(graph);
  CHECK(cudaGraphLaunch(executable, stream));
  cudaKernelNodeParams parameters;
  CHECK(cudaGraphKernelNodeGetParams(only_node(graph), &parameters));
  change(parameters);
  CHECK(cudaGraphExecKernelNodeSetParams(executable, only_node(graph), &parameters));
  CHECK(cudaGraphLaunch(executable, stream));
}

static void change_graphs() {
  launch_before_and_after(graph_of(resized, 1), [](auto &node) { node.blockDim.x = 8; });
  expect("resized", {{"flops", 2 * (32 + 8)}, {"launches", 2}});
  launch_before_and_after(graph_of(replaced, 3),
                          [](auto &node) { node.func = (void *)replacement; });
  expect("replaced", {{"flops", 192}, {"launches", 1}});
  expect("replacement", {{"flops", 192}, {"launches", 1}});

  cudaGraphExec_t executable = instantiate(graph_of(updated, 1));
  cudaGraphExecUpdateResultInfo result;
  CHECK(cudaGraphExecUpdate(executable, graph_of(updated, 5), &result));
  CHECK(cudaGraphLaunch(executable, stream));
  expect("updated", {{"flops", 320}});

  cudaGraph_t graph = graph_of(disabled, 1);
  executable = instantiate(graph);
  CHECK(cudaGraphLaunch(executable, stream));
  CHECK(cudaGraphNodeSetEnabled(executable, only_node(graph), false));
  CHECK(cudaGraphLaunch(executable, stream));
  expect("disabled", {{"flops", 64}, {"launches", 1}});

  cudaGraphNode_t child;
  graph = empty_graph();
  CHECK(cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, graph_of(in_child, 2)));
  CHECK(cudaGraphLaunch(instantiate(graph), stream));
  expect("in_child", {{"flops", 128}});
}

static cudaConditionalNodeParams
add_conditional(cudaGraph_t graph, cudaGraphConditionalNodeType type, unsigned initial_value) {
  cudaGraphNodeParams node = {cudaGraphNodeTypeConditional};
  CHECK(cudaGraphConditionalHandleCreate(&node.conditional.handle, graph, initial_value,
                                         cudaGraphCondAssignDefault));
  node.conditional.type = type;
  node.conditional.size = 1;
  cudaGraphNode_t added;
#if CUDART_VERSION >= 13000
  CHECK(cudaGraphAddNode(&added, graph, nullptr, nullptr, 0, &node));
#else
  CHECK(cudaGraphAddNode(&added, graph, nullptr, 0, &node));
#endif
  return node.conditional;
}

static void run_conditional_nodes() {
  int *left = filled(1, 7);
  cudaGraph_t graph = empty_graph();
  cudaConditionalNodeParams loop = add_conditional(graph, cudaGraphCondTypeWhile, 1);
  capture_into(loop.phGraph_out[0], [=] {
    in_loop<<<1, 32, 0, stream>>>(1, x);
    count_down<<<1, 1, 0, stream>>>(left, loop.handle);
  });
  capture_into(add_conditional(graph, cudaGraphCondTypeIf, 1).phGraph_out[0],
               [] { taken<<<1, 32, 0, stream>>>(2, x + 32); });
  capture_into(add_conditional(graph, cudaGraphCondTypeIf, 0).phGraph_out[0],
               [] { not_taken<<<1, 32, 0, stream>>>(2, x + 64); });
  CHECK(cudaGraphLaunch(instantiate(graph), stream));
  not_taken<<<1, 32, 0, stream>>>(1, x);
  expect("in_loop", {{"flops", 7 * 64}, {"launches", 7}});
  expect("count_down", {{"launches", 7}});
  expect("taken", {{"flops", 128}});
  expect("not_taken", {{"flops", 64}, {"launches", 1}});
}

int main() {
  CHECK(cudaStreamCreate(&stream));
  x = filled(96, 0.f);
  change_graphs();
  run_conditional_nodes();
}
