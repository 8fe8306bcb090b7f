// cudart: graphs, their edges, and launching them.
#include "cudart/device.h"
#include <string.h>

API cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
  *graph = new_graph();
  return cudaSuccess;
}

API cudaGraphClone(cudaGraph_t *copy, cudaGraph_t graph) {
  if (!graph)
    return result(cudaErrorInvalidValue);
  *copy = copy_graph(graph);
  return cudaSuccess;
}

API cudaGraphDestroy(cudaGraph_t graph) {
  if (!graph)
    return result(cudaErrorInvalidValue);
  free_graph(graph);
  return cudaSuccess;
}

API cudaGraphDestroyNode(cudaGraphNode_t node) {
  if (!node)
    return result(cudaErrorInvalidValue);
  remove_node(node);
  return cudaSuccess;
}

static cudaGraphNode_t node_at(const Graph *graph, unsigned index) {
  return graph->nodes->pdata[index];
}

API cudaGraphNodeFindInClone(cudaGraphNode_t *copy, cudaGraphNode_t original, cudaGraph_t clone) {
  for (unsigned i = 0; original && clone && i < clone->nodes->len; i++) {
    *copy = node_at(clone, i);
    if ((*copy)->original_id == original->id)
      return cudaSuccess;
  }
  return result(cudaErrorInvalidValue);
}

// Without `out` this only counts. With it, the places that are left over become null.
static cudaError_t give_nodes(const GPtrArray *nodes, cudaGraphNode_t *out, size_t *count) {
  for (size_t i = 0; out && i < *count; i++)
    out[i] = i < nodes->len ? nodes->pdata[i] : NULL;
  *count = out ? MIN(*count, nodes->len) : nodes->len;
  return cudaSuccess;
}

#if CUDART_VERSION >= 13000
#define GIVE_EDGE_DATA(count)                                                                      \
  ((void)(edge_data && memset(edge_data, 0, *(count) * sizeof *edge_data)))
#else
#define GIVE_EDGE_DATA(count) ((void)0)
#endif

API cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  return result(graph ? give_nodes(graph->nodes, nodes, count) : cudaErrorInvalidValue);
}

API cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  g_autoptr(GPtrArray) roots = g_ptr_array_new();
  for (unsigned i = 0; i < graph->nodes->len; i++)
    if (node_at(graph, i)->dependencies->len == 0)
      g_ptr_array_add(roots, node_at(graph, i));
  return give_nodes(roots, nodes, count);
}

API cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                 EDGE_DATA(cudaGraphEdgeData *) size_t *count) {
  GIVE_EDGE_DATA(count);
  return give_nodes(node->dependencies, nodes, count);
}

API cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                   EDGE_DATA(cudaGraphEdgeData *) size_t *count) {
  g_autoptr(GPtrArray) dependents = g_ptr_array_new();
  for (unsigned i = 0; i < node->graph->nodes->len; i++)
    if (g_ptr_array_find(node_at(node->graph, i)->dependencies, node, NULL))
      g_ptr_array_add(dependents, node_at(node->graph, i));
  GIVE_EDGE_DATA(count);
  return give_nodes(dependents, nodes, count);
}

API cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                      EDGE_DATA(cudaGraphEdgeData *) size_t *count) {
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  for (unsigned i = 0; i < graph->nodes->len; i++) {
    g_ptr_array_extend(sources, node_at(graph, i)->dependencies, NULL, NULL);
    while (targets->len < sources->len)
      g_ptr_array_add(targets, node_at(graph, i));
  }
  GIVE_EDGE_DATA(count);
  give_nodes(sources, from, &(size_t){from ? *count : 0});
  return give_nodes(targets, to, count);
}

API cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                             const cudaGraphNode_t *to,
                             EDGE_DATA(const cudaGraphEdgeData *) size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!from[i] || !to[i] || from[i]->graph != graph || to[i]->graph != graph ||
        g_ptr_array_find(to[i]->dependencies, from[i], NULL)) {
      return result(cudaErrorInvalidValue);
    }
    g_ptr_array_add(to[i]->dependencies, from[i]);
  }
  return cudaSuccess;
}

API cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to,
                                EDGE_DATA(const cudaGraphEdgeData *) size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!to[i] || !g_ptr_array_remove(to[i]->dependencies, from[i]))
      return result(cudaErrorInvalidValue);
  return cudaSuccess;
}

API cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                     unsigned initial, unsigned flags) {
  if (!graph)
    return result(cudaErrorInvalidValue);
  Condition *condition = g_new0(Condition, 1);
  condition->initial = initial;
  if (flags & cudaGraphCondAssignDefault)
    g_ptr_array_add(graph->conditions, condition);
  *handle = (uintptr_t)condition;
  return cudaSuccess;
}

API cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
  return result(instantiate(executable, graph, flags));
}

API cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                  unsigned long long flags) {
  return result(instantiate(executable, graph, flags));
}

API cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                   cudaGraphInstantiateParams *parameters) {
  cudaError_t status = instantiate(executable, graph, parameters->flags);
  parameters->errNode_out = NULL;
  parameters->result_out =
      status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateInvalidStructure;
  return result(status);
}

API cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags) {
  *flags = executable->flags;
  return cudaSuccess;
}

API cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                        cudaGraphExecUpdateResultInfo *outcome) {
  if (!executable || !graph || !outcome)
    return result(cudaErrorInvalidValue);
  *outcome = (cudaGraphExecUpdateResultInfo){update_graph(executable->graph, graph)};
  return result(outcome->result == cudaGraphExecUpdateSuccess ? cudaSuccess
                                                              : cudaErrorGraphExecUpdateFailure);
}

API cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return result(executable ? launch_executable(executable, STREAM(stream)) : cudaErrorInvalidValue);
}

API cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return cudaSuccess;
}

API cudaGraphExecDestroy(cudaGraphExec_t executable) {
  if (!executable)
    return result(cudaErrorInvalidValue);
  free_executable(executable);
  return cudaSuccess;
}

API cudaDeviceGraphMemTrim(int ordinal) {
  return cudaSuccess;
}
