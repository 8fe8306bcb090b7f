// Remembers which kernels each executable graph runs, so that they can be drained after it. A
// kernel that is missed here keeps its counts until its next drain or the final sweep.
#include "runtime.h"
#include <search.h>
#include <stdlib.h>

typedef struct {
  cudaGraphExec_t executable;
  const HostModule *host;
  int ordinal;
  cudaGraph_t graph;
  Buffer kernels;
} KnownGraph;

static void *known_graphs;

static int compare_pointers(const void *left, const void *right) {
  uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
  return (a > b) - (a < b);
}

static void add_kernels(KnownGraph *known, cudaGraph_t graph) {
  const HostModule *host = known->host;
  size_t count = 0;
  if (CUDART(host, cudaGraphGetNodes)(graph, NULL, &count) != cudaSuccess || count == 0) return;
  cudaGraphNode_t *nodes = (cudaGraphNode_t *)calloc(count, sizeof *nodes);
  if (!nodes || CUDART(host, cudaGraphGetNodes)(graph, nodes, &count) != cudaSuccess) count = 0;
  for (size_t i = 0; i < count; i++) {
    enum cudaGraphNodeType type;
    struct cudaKernelNodeParams parameters;
    cudaGraph_t child;
    if (CUDART(host, cudaGraphNodeGetType)(nodes[i], &type) != cudaSuccess) continue;
    if (type == cudaGraphNodeTypeKernel &&
        CUDART(host, cudaGraphKernelNodeGetParams)(nodes[i], &parameters) == cudaSuccess)
      put_bytes(&known->kernels, (void *)&parameters.func, sizeof parameters.func);
    if (type == cudaGraphNodeTypeGraph &&
        CUDART(host, cudaGraphChildGraphNodeGetGraph)(nodes[i], &child) == cudaSuccess)
      add_kernels(known, child);
  }
  free((void *)nodes);
}

// Runs aside, since asking about a library's kernel is an error.
static void *list_kernels(void *argument) {
  KnownGraph *known = argument;
  enter_device(known->host, known->ordinal);
  add_kernels(known, known->graph);
  void **kernels = BUFFER_ITEMS(void *, known->kernels);
  size_t count = BUFFER_COUNT(void *, known->kernels), kept = 0;
  if (count > 0) qsort((void *)kernels, count, sizeof *kernels, compare_pointers);
  for (size_t i = 0; i < count; i++)
    if (i == 0 || kernels[i] != kernels[kept - 1]) kernels[kept++] = kernels[i];
  known->kernels.size = kept * sizeof *kernels;
  return NULL;
}

static KnownGraph *find_graph(cudaGraphExec_t executable) {
  KnownGraph *const *found =
      (KnownGraph *const *)tfind((void *)&executable, &known_graphs, compare_pointers);
  return found ? *found : NULL;
}

void forget_graph(cudaGraphExec_t executable) {
  KnownGraph *known = find_graph(executable);
  if (!known) return;
  tdelete(known, &known_graphs, compare_pointers);
  buffer_clear(&known->kernels);
  free(known);
}

void remember_graph(const HostModule *host, cudaGraphExec_t executable, cudaGraph_t graph) {
  forget_graph(executable);
  KnownGraph *known = malloc(sizeof *known);
  if (!known) return;
  *known = (KnownGraph){.executable = executable, .host = host, .graph = graph};
  CUDART(host, cudaGetDevice)(&known->ordinal);
  if (tsearch(known, &known_graphs, compare_pointers))
    run_aside(list_kernels, known, 0);
  else
    free(known);
}

const Buffer *graph_kernels(cudaGraphExec_t executable) {
  const KnownGraph *known = find_graph(executable);
  return known ? &known->kernels : NULL;
}
