// cudart: the nodes of graphs. Most kinds have a function each to add one, to change it, and to
// change its copy in an executable graph. All three put their arguments into a cudaGraphNodeParams.
#include "cudart/device.h"

typedef struct cudaGraphNodeParams Parameters;

static cudaError_t conditional_work(const struct cudaConditionalNodeParams *wanted, Work *work) {
  unsigned most = wanted->type == cudaGraphCondTypeIf      ? 2
                  : wanted->type == cudaGraphCondTypeWhile ? 1
                                                           : G_MAXINT;
  if (!wanted->handle || wanted->size == 0 || wanted->size > most)
    return cudaErrorInvalidValue;
  work->condition = (Condition *)wanted->handle;
  work->conditional_kind = wanted->type;
  work->children = g_ptr_array_new_with_free_func((GDestroyNotify)free_graph);
  while (work->children->len < wanted->size)
    g_ptr_array_add(work->children, new_graph());
  return cudaSuccess;
}

// A kernel node keeps its attributes from `old`, which may be NULL.
static cudaError_t make_work(const Parameters *wanted, const Work *old, Work *work) {
  *work = (Work){wanted->type};
  switch (wanted->type) {
  case cudaGraphNodeTypeEmpty:
    return cudaSuccess;
  case cudaGraphNodeTypeKernel:
    return kernel_task(&work->task, wanted->kernel.func, wanted->kernel.gridDim,
                       wanted->kernel.blockDim, wanted->kernel.kernelParams,
                       wanted->kernel.sharedMemBytes, old && old->task->kernel.grid.is_cooperative);
  case cudaGraphNodeTypeMemcpy:
    work->task = copy_3d_task(&wanted->memcpy.copyParams);
    return cudaSuccess;
  case cudaGraphNodeTypeMemset:
    work->task = fill_task(rows(wanted->memset.dst, wanted->memset.pitch),
                           (struct cudaExtent){wanted->memset.width, wanted->memset.height, 1},
                           wanted->memset.value, wanted->memset.elementSize);
    return cudaSuccess;
  case cudaGraphNodeTypeHost:
    work->task = host_task(wanted->host.fn, wanted->host.userData);
    return cudaSuccess;
  case cudaGraphNodeTypeGraph:
    if (!wanted->graph.graph)
      return cudaErrorInvalidValue;
    *work = child_work(copy_graph(wanted->graph.graph));
    return cudaSuccess;
  case cudaGraphNodeTypeEventRecord:
  case cudaGraphNodeTypeWaitEvent:
    work->event = wanted->eventRecord.event; // The two kinds' parameters are alike.
    return work->event ? cudaSuccess : cudaErrorInvalidValue;
  case cudaGraphNodeTypeMemAlloc:
    work->memory.poolProps = wanted->alloc.poolProps;
    work->memory.bytesize = wanted->alloc.bytesize;
    return allocate_for_graph(&work->memory.dptr, wanted->alloc.bytesize);
  case cudaGraphNodeTypeMemFree:
    work->memory.dptr = wanted->free.dptr;
    return cudaSuccess;
  case cudaGraphNodeTypeConditional:
    return conditional_work(&wanted->conditional, work);
  case cudaGraphNodeTypeCount:
    return cudaErrorInvalidValue;
  default:
    return cudaErrorNotSupported;
  }
}

#define NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after

static cudaError_t add(NEW_NODE, size_t count, Parameters *wanted) {
  bool is_valid = node && graph && wanted && (after || count == 0);
  for (size_t i = 0; is_valid && i < count; i++)
    is_valid = after[i] && after[i]->graph == graph;
  Work work;
  cudaError_t status = is_valid ? make_work(wanted, NULL, &work) : cudaErrorInvalidValue;
  if (status != cudaSuccess)
    return result(status);
  *node = add_node(graph, work, after, count);
  if (work.type == cudaGraphNodeTypeMemAlloc)
    wanted->alloc.dptr = work.memory.dptr;
  if (work.type == cudaGraphNodeTypeGraph)
    wanted->graph.graph = work.children->pdata[0];
  if (work.type == cudaGraphNodeTypeConditional)
    wanted->conditional.phGraph_out = (cudaGraph_t *)work.children->pdata;
  return cudaSuccess;
}

static bool has_type(cudaGraphNode_t node, enum cudaGraphNodeType type) {
  return node && node->work.type == type;
}

static cudaError_t change(cudaGraphNode_t node, const Parameters *wanted) {
  if (!wanted || !has_type(node, wanted->type) || node->work.memory.dptr || node->work.condition)
    return result(cudaErrorInvalidValue);
  Work work;
  cudaError_t status = make_work(wanted, &node->work, &work);
  if (status != cudaSuccess)
    return result(status);
  clear_work(&node->work);
  node->work = work;
  return cudaSuccess;
}

// A child of an executable graph keeps its nodes, since the program may still name them.
static cudaError_t change_copy(cudaGraphExec_t executable, cudaGraphNode_t original,
                               const Parameters *wanted) {
  cudaGraphNode_t node = executable_node(executable, original);
  if (!wanted || !has_type(node, cudaGraphNodeTypeGraph))
    return change(node, wanted);
  bool is_updated = wanted->type == cudaGraphNodeTypeGraph && wanted->graph.graph &&
                    update_graph(node->work.children->pdata[0], wanted->graph.graph) ==
                        cudaGraphExecUpdateSuccess;
  return result(is_updated ? cudaSuccess : cudaErrorInvalidValue);
}

API cudaGraphAddNode(NEW_NODE, EDGE_DATA(const cudaGraphEdgeData *) size_t count,
                     Parameters *wanted) {
  return add(node, graph, after, count, wanted);
}

API cudaGraphNodeSetParams(cudaGraphNode_t node, Parameters *wanted) {
  return change(node, wanted);
}

API cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                               Parameters *wanted) {
  return change_copy(executable, node, wanted);
}

// ---- Each kind's own arguments, as Parameters. These are of no valid type if they are wrong. ----

#define INVALID ((Parameters){cudaGraphNodeTypeCount})

static Parameters of_kernel(const struct cudaKernelNodeParams *kernel) {
  return (Parameters){cudaGraphNodeTypeKernel,
                      .kernel = {kernel->func, kernel->gridDim, kernel->blockDim,
                                 kernel->sharedMemBytes, kernel->kernelParams}};
}

static Parameters of_copy(const struct cudaMemcpy3DParms *copy) {
  return (Parameters){cudaGraphNodeTypeMemcpy, .memcpy.copyParams = *copy};
}

static Parameters of_bytes(void *to, const void *from, size_t size) {
  if (!to || !from)
    return INVALID;
  return of_copy(&(struct cudaMemcpy3DParms){
      .srcPtr = rows(from, size), .dstPtr = rows(to, size), .extent = {size, 1, 1}});
}

// NULL if the bytes are not inside a variable.
static void *in_symbol(const void *symbol, size_t size, size_t offset) {
  void *address;
  return find_in_variable(symbol, offset, size, &address) == cudaSuccess ? address : NULL;
}

static Parameters of_fill(const struct cudaMemsetParams *fill) {
  return (Parameters){cudaGraphNodeTypeMemset,
                      .memset = {fill->dst, fill->pitch, fill->value, fill->elementSize,
                                 fill->width, fill->height}};
}

static Parameters of_host(const struct cudaHostNodeParams *host) {
  return (Parameters){cudaGraphNodeTypeHost, .host = {host->fn, host->userData}};
}

static Parameters of_event(enum cudaGraphNodeType type, cudaEvent_t event) {
  return (Parameters){type, .eventRecord.event = event};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the last arguments are declarations.
#define NODE_FUNCTIONS(add_name, change_name, change_copy_name, parameters, ...)                   \
  API add_name(NEW_NODE, size_t count, __VA_ARGS__) {                                              \
    return add(node, graph, after, count, (Parameters[]){parameters});                             \
  }                                                                                                \
  API change_name(cudaGraphNode_t node, __VA_ARGS__) {                                             \
    return change(node, (Parameters[]){parameters});                                               \
  }                                                                                                \
  API change_copy_name(cudaGraphExec_t executable, cudaGraphNode_t node, __VA_ARGS__) {            \
    return change_copy(executable, node, (Parameters[]){parameters});                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
NODE_FUNCTIONS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
               of_kernel(kernel), const struct cudaKernelNodeParams *kernel)
NODE_FUNCTIONS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
               of_copy(copy), const struct cudaMemcpy3DParms *copy)
NODE_FUNCTIONS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
               of_bytes(to, from, size), void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
NODE_FUNCTIONS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol, cudaGraphExecMemcpyNodeSetParamsToSymbol,
               of_bytes(in_symbol(symbol, size, offset), from, size),
               const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)
NODE_FUNCTIONS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol, cudaGraphExecMemcpyNodeSetParamsFromSymbol,
               of_bytes(to, in_symbol(symbol, size, offset), size),
               void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind)
NODE_FUNCTIONS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
               of_fill(fill), const struct cudaMemsetParams *fill)
NODE_FUNCTIONS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
               of_host(host), const struct cudaHostNodeParams *host)
NODE_FUNCTIONS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent,
               of_event(cudaGraphNodeTypeEventRecord, event), cudaEvent_t event)
NODE_FUNCTIONS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
               of_event(cudaGraphNodeTypeWaitEvent, event), cudaEvent_t event)
// clang-format on

API cudaGraphAddEmptyNode(NEW_NODE, size_t count) {
  return add(node, graph, after, count, &(Parameters){cudaGraphNodeTypeEmpty});
}

API cudaGraphAddChildGraphNode(NEW_NODE, size_t count, cudaGraph_t child) {
  return add(node, graph, after, count,
             &(Parameters){cudaGraphNodeTypeGraph, .graph.graph = child});
}

API cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                         cudaGraph_t child) {
  return change_copy(executable, node, &(Parameters){cudaGraphNodeTypeGraph, .graph.graph = child});
}

API cudaGraphAddMemAllocNode(NEW_NODE, size_t count, struct cudaMemAllocNodeParams *memory) {
  Parameters wanted = {cudaGraphNodeTypeMemAlloc,
                       .alloc = {.poolProps = memory->poolProps, .bytesize = memory->bytesize}};
  cudaError_t status = add(node, graph, after, count, &wanted);
  memory->dptr = wanted.alloc.dptr;
  return status;
}

API cudaGraphAddMemFreeNode(NEW_NODE, size_t count, void *pointer) {
  return add(node, graph, after, count,
             &(Parameters){cudaGraphNodeTypeMemFree, .free.dptr = pointer});
}

API cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t original,
                            unsigned is_enabled) {
  cudaGraphNode_t node = executable_node(executable, original);
  if (!node || !node->work.task)
    return result(cudaErrorInvalidValue);
  node->is_disabled = !is_enabled;
  return cudaSuccess;
}

API cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                    const cudaKernelNodeAttrValue *value) {
  if (!has_type(node, cudaGraphNodeTypeKernel))
    return result(cudaErrorInvalidValue);
  if (attribute == cudaLaunchAttributeClusterDimension)
    return result(cudaErrorNotSupported);
  if (attribute != cudaLaunchAttributeCooperative)
    return cudaSuccess;
  const Task *old = node->work.task;
  const Grid *grid = &old->kernel.grid;
  Task *task;
  cudaError_t status =
      kernel_task(&task, old->kernel.stub, dim3_of(grid->blocks), dim3_of(grid->threads),
                  old->kernel.arguments, grid->dynamic_shared_bytes, value->cooperative);
  if (status != cudaSuccess)
    return result(status);
  clear_work(&node->work);
  node->work = task_work(task);
  return cudaSuccess;
}

// ---- Questions ----

API cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type) {
  if (!node)
    return result(cudaErrorInvalidValue);
  *type = node->work.type;
  return cudaSuccess;
}

API cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t original,
                            unsigned *is_enabled) {
  cudaGraphNode_t node = executable_node(executable, original);
  if (!node)
    return result(cudaErrorInvalidValue);
  *is_enabled = !node->is_disabled;
  return cudaSuccess;
}

API cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *kernel) {
  if (!has_type(node, cudaGraphNodeTypeKernel))
    return result(cudaErrorInvalidValue);
  const Task *task = node->work.task;
  const Grid *grid = &task->kernel.grid;
  *kernel = (struct cudaKernelNodeParams){(void *)task->kernel.stub, dim3_of(grid->blocks),
                                          dim3_of(grid->threads), grid->dynamic_shared_bytes,
                                          task->kernel.arguments};
  return cudaSuccess;
}

API cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *copy) {
  if (!has_type(node, cudaGraphNodeTypeMemcpy))
    return result(cudaErrorInvalidValue);
  const Task *task = node->work.task;
  *copy = (struct cudaMemcpy3DParms){.srcPtr = task->copy.from,
                                     .dstPtr = task->copy.to,
                                     .extent = task->copy.extent,
                                     .kind = cudaMemcpyDefault};
  return cudaSuccess;
}

API cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *fill) {
  if (!has_type(node, cudaGraphNodeTypeMemset))
    return result(cudaErrorInvalidValue);
  const Task *task = node->work.task;
  *fill = (struct cudaMemsetParams){task->fill.to.ptr,       task->fill.to.pitch,
                                    task->fill.value,        task->fill.element_bytes,
                                    task->fill.extent.width, task->fill.extent.height};
  return cudaSuccess;
}

API cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *host) {
  if (!has_type(node, cudaGraphNodeTypeHost))
    return result(cudaErrorInvalidValue);
  *host = (struct cudaHostNodeParams){node->work.task->host.function, node->work.task->host.data};
  return cudaSuccess;
}

API cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child) {
  if (!has_type(node, cudaGraphNodeTypeGraph))
    return result(cudaErrorInvalidValue);
  *child = node->work.children->pdata[0];
  return cudaSuccess;
}

API cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, struct cudaMemAllocNodeParams *memory) {
  if (!has_type(node, cudaGraphNodeTypeMemAlloc))
    return result(cudaErrorInvalidValue);
  *memory = node->work.memory;
  return cudaSuccess;
}

API cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer) {
  if (!has_type(node, cudaGraphNodeTypeMemFree))
    return result(cudaErrorInvalidValue);
  *(void **)pointer = node->work.memory.dptr;
  return cudaSuccess;
}

static cudaError_t get_event(cudaGraphNode_t node, enum cudaGraphNodeType type,
                             cudaEvent_t *event) {
  if (!has_type(node, type))
    return result(cudaErrorInvalidValue);
  *event = node->work.event;
  return cudaSuccess;
}

API cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
  return get_event(node, cudaGraphNodeTypeEventRecord, event);
}

API cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
  return get_event(node, cudaGraphNodeTypeWaitEvent, event);
}
