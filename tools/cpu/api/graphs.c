// cudart: building, capturing and launching graphs.
#include "device.h"

struct CUgraphExec_st {
  GPtrArray *tasks;
  GHashTable *originals; // A kernel node to its task among `tasks`.
};

API cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  return result(begin_capture(STREAM(stream), mode));
}
API cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  return result(end_capture(STREAM(stream), graph));
}
API cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  return *status = capture_status(STREAM(stream)), cudaSuccess;
}

API cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
  enum cudaStreamCaptureMode before = caller()->capture_mode;
  caller()->capture_mode = *mode;
  *mode = before;
  return cudaSuccess;
}

API cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
  return *graph = new_graph(), cudaSuccess;
}
API cudaGraphClone(cudaGraph_t *copy, cudaGraph_t graph) {
  return *copy = copy_graph(graph), cudaSuccess;
}
API cudaGraphDestroy(cudaGraph_t graph) { return free_graph(graph), cudaSuccess; }

#define NEW_NODE                                                                                   \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
#define ADD_NODE(task, child) (*node = add_node(graph, task, child, after, count), cudaSuccess)

static cudaError_t node_task(Task **task, const struct cudaKernelNodeParams *kernel) {
  return result(kernel_task(task, kernel->func, kernel->gridDim, kernel->blockDim,
                            kernel->kernelParams, kernel->sharedMemBytes, false));
}

API cudaGraphAddKernelNode(NEW_NODE, const struct cudaKernelNodeParams *kernel) {
  Task *task;
  cudaError_t status = node_task(&task, kernel);
  return status != cudaSuccess ? status : ADD_NODE(task, NULL);
}

API cudaGraphAddEmptyNode(NEW_NODE) { return ADD_NODE(NULL, NULL); }
API cudaGraphAddChildGraphNode(NEW_NODE, cudaGraph_t child) {
  return ADD_NODE(NULL, copy_graph(child));
}
API cudaGraphAddHostNode(NEW_NODE, const struct cudaHostNodeParams *host) {
  return ADD_NODE(host_task(host->fn, host->userData), NULL);
}
API cudaGraphAddMemcpyNode(NEW_NODE, const struct cudaMemcpy3DParms *copy) {
  return ADD_NODE(copy_3d_task(copy), NULL);
}

API cudaGraphAddMemcpyNode1D(NEW_NODE, void *to, const void *from, size_t size,
                             enum cudaMemcpyKind kind) {
  return ADD_NODE(copy_task(rows(to, 0), rows(from, 0), (struct cudaExtent){size, 1, 1}), NULL);
}

API cudaGraphAddMemsetNode(NEW_NODE, const struct cudaMemsetParams *fill) {
  return ADD_NODE(fill_task(rows(fill->dst, fill->pitch),
                            (struct cudaExtent){fill->width, fill->height, 1}, fill->value,
                            fill->elementSize),
                  NULL);
}

#if CUDART_VERSION >= 13000
API cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                             const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
                             size_t count) {
#else
API cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                             const cudaGraphNode_t *to, size_t count) {
#endif
  for (size_t i = 0; i < count; i++) g_ptr_array_add(to[i]->dependencies, from[i]);
  return cudaSuccess;
}

API cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  *count = nodes ? MIN(*count, graph->nodes->len) : graph->nodes->len;
  for (size_t i = 0; nodes && i < *count; i++) nodes[i] = graph->nodes->pdata[i];
  return cudaSuccess;
}

API cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type) {
  *type = node->task    ? node->task->type
          : node->child ? cudaGraphNodeTypeGraph
                        : cudaGraphNodeTypeEmpty;
  return cudaSuccess;
}

API cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child) {
  return *child = node->child, result(*child ? cudaSuccess : cudaErrorInvalidValue);
}

// The arguments are not given back.
API cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *kernel) {
  if (!node->task || node->task->type != cudaGraphNodeTypeKernel)
    return result(cudaErrorInvalidValue);
  const Grid *grid = &node->task->kernel.grid;
  *kernel = (struct cudaKernelNodeParams){(void *)node->task->kernel.stub, grid->blocks,
                                          grid->threads, grid->dynamic_shared_bytes};
  return cudaSuccess;
}

static void fill_executable(cudaGraphExec_t executable, cudaGraph_t graph) {
  g_ptr_array_set_size(executable->tasks, 0);
  g_hash_table_remove_all(executable->originals);
  flatten_graph(graph, executable->tasks);
  for (unsigned i = 0; i < graph->nodes->len; i++)
    g_hash_table_insert(executable->originals, graph->nodes->pdata[i],
                        ((cudaGraphNode_t)graph->nodes->pdata[i])->task);
}

API cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
  if (!graph) return result(cudaErrorInvalidValue);
  *executable = g_new(struct CUgraphExec_st, 1);
  **executable = (struct CUgraphExec_st){g_ptr_array_new_with_free_func(release_task),
                                         g_hash_table_new(NULL, NULL)};
  fill_executable(*executable, graph);
  return cudaSuccess;
}

API cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                  unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

API cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                        cudaGraphExecUpdateResultInfo *outcome) {
  fill_executable(executable, graph);
  *outcome = (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateSuccess};
  return cudaSuccess;
}

API cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                     const struct cudaKernelNodeParams *kernel) {
  unsigned index;
  Task *task;
  if (!g_ptr_array_find(executable->tasks, g_hash_table_lookup(executable->originals, node),
                        &index))
    return result(cudaErrorInvalidValue);
  cudaError_t status = node_task(&task, kernel);
  if (status != cudaSuccess) return status;
  release_task(executable->tasks->pdata[index]);
  g_hash_table_insert(executable->originals, node, executable->tasks->pdata[index] = task);
  return cudaSuccess;
}

API cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  cudaError_t status = executable ? cudaSuccess : cudaErrorInvalidValue;
  for (unsigned i = 0; status == cudaSuccess && i < executable->tasks->len; i++)
    status = submit(STREAM(stream), g_atomic_rc_box_acquire(executable->tasks->pdata[i]));
  return result(status);
}

API cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) { return cudaSuccess; }

API cudaGraphExecDestroy(cudaGraphExec_t executable) {
  g_ptr_array_unref(executable->tasks);
  g_hash_table_unref(executable->originals);
  g_free(executable);
  return cudaSuccess;
}
