// Executable graphs. Each is a copy of its graph, and a launch queues its nodes one after another.
#include "cudart/device.h"

typedef cudaError_t NodeVisitor(cudaGraphNode_t node, void *context);

// Visits the nodes in order. A child graph's are visited in the place of its node.
static cudaError_t for_each_node(const Graph *graph, NodeVisitor *visit, void *context) {
  g_autoptr(GPtrArray) order = order_nodes(graph);
  cudaError_t status = order ? cudaSuccess : cudaErrorInvalidValue;
  for (unsigned i = 0; status == cudaSuccess && i < order->len; i++) {
    cudaGraphNode_t node = order->pdata[i];
    if (node->work.type == cudaGraphNodeTypeGraph)
      status = for_each_node(node->work.children->pdata[0], visit, context);
    else if (!node->is_disabled)
      status = visit(node, context);
  }
  return status;
}

// Returns false if some graph has a cycle.
static bool index_nodes(GHashTable *copies, const Graph *graph) {
  g_autoptr(GPtrArray) order = order_nodes(graph);
  bool is_sound = order != NULL;
  for (unsigned i = 0; is_sound && i < graph->nodes->len; i++) {
    cudaGraphNode_t node = graph->nodes->pdata[i];
    g_hash_table_insert(copies, &node->original_id, node);
    for (unsigned j = 0; node->work.children && j < node->work.children->len; j++)
      is_sound &= index_nodes(copies, node->work.children->pdata[j]);
  }
  return is_sound;
}

cudaError_t instantiate(cudaGraphExec_t *executable, const Graph *graph, unsigned long long flags) {
  if (!executable || !graph)
    return cudaErrorInvalidValue;
  *executable = g_new(struct CUgraphExec_st, 1);
  **executable = (struct CUgraphExec_st){copy_graph(graph),
                                         g_hash_table_new(g_int64_hash, g_int64_equal), flags};
  if (index_nodes((*executable)->copies, (*executable)->graph))
    return cudaSuccess;
  g_clear_pointer(executable, free_executable);
  return cudaErrorInvalidValue;
}

void free_executable(cudaGraphExec_t executable) {
  g_hash_table_unref(executable->copies);
  free_graph(executable->graph);
  g_free(executable);
}

cudaGraphNode_t executable_node(cudaGraphExec_t executable, cudaGraphNode_t original) {
  return executable && original ? g_hash_table_lookup(executable->copies, &original->id) : NULL;
}

static unsigned child_count(const Work *work) {
  return work->children ? work->children->len : 0;
}

// Nodes are paired in the order that they were made.
static enum cudaGraphExecUpdateResult compare_graphs(const Graph *a, const Graph *b) {
  if (a->nodes->len != b->nodes->len)
    return cudaGraphExecUpdateErrorTopologyChanged;
  enum cudaGraphExecUpdateResult outcome = cudaGraphExecUpdateSuccess;
  for (unsigned i = 0; i < a->nodes->len && outcome == cudaGraphExecUpdateSuccess; i++) {
    cudaGraphNode_t first = a->nodes->pdata[i];
    cudaGraphNode_t second = b->nodes->pdata[i];
    if (first->work.type != second->work.type)
      return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (first->dependencies->len != second->dependencies->len ||
        child_count(&first->work) != child_count(&second->work)) {
      return cudaGraphExecUpdateErrorTopologyChanged;
    }
    for (unsigned j = 0; j < child_count(&first->work) && outcome == cudaGraphExecUpdateSuccess;
         j++) {
      outcome = compare_graphs(first->work.children->pdata[j], second->work.children->pdata[j]);
    }
  }
  return outcome;
}

static void copy_parameters(Graph *graph, const Graph *from) {
  g_ptr_array_set_size(graph->conditions, 0);
  g_ptr_array_extend(graph->conditions, from->conditions, NULL, NULL);
  for (unsigned i = 0; i < graph->nodes->len; i++) {
    Work *work = &((cudaGraphNode_t)graph->nodes->pdata[i])->work;
    Work updated = ((cudaGraphNode_t)from->nodes->pdata[i])->work;
    for (unsigned j = 0; j < child_count(work); j++)
      copy_parameters(work->children->pdata[j], updated.children->pdata[j]);
    if (updated.task)
      updated.task = g_atomic_rc_box_acquire(updated.task);
    updated.children = g_steal_pointer(&work->children);
    clear_work(work);
    *work = updated;
  }
}

enum cudaGraphExecUpdateResult update_graph(Graph *graph, const Graph *from) {
  enum cudaGraphExecUpdateResult outcome = compare_graphs(graph, from);
  if (outcome == cudaGraphExecUpdateSuccess)
    copy_parameters(graph, from);
  return outcome;
}

static void start_condition(void *data) {
  Condition *condition = data;
  condition->value = condition->initial;
}

// A condition may belong to the body that holds its node.
static void start_conditions(const Graph *graph, Stream *stream) {
  for (unsigned i = 0; i < graph->conditions->len; i++)
    submit(stream, host_task(start_condition, graph->conditions->pdata[i]));
  for (unsigned i = 0; i < graph->nodes->len; i++) {
    const Work *work = &((cudaGraphNode_t)graph->nodes->pdata[i])->work;
    for (unsigned j = 0; j < child_count(work); j++)
      start_conditions(work->children->pdata[j], stream);
  }
}

// One launch of a graph. As on a GPU, grid ids are unique only within it.
typedef struct {
  Stream *stream;
  GPtrArray *tasks; // Where the next task goes.
  uint32_t last_grid_id;
} Launch;

// Appends the task of a node, if it has one. Only nodes with tasks may be in a body.
static cudaError_t add_task(cudaGraphNode_t node, void *context) {
  Launch *launch = context;
  GPtrArray *tasks = launch->tasks;
  const Work *work = &node->work;
  if (work->type == cudaGraphNodeTypeKernel)
    g_ptr_array_add(tasks, numbered_kernel_task(work->task, ++launch->last_grid_id));
  else if (work->task)
    g_ptr_array_add(tasks, g_atomic_rc_box_acquire(work->task));
  if (work->event)
    return cudaErrorNotSupported;
  if (work->type != cudaGraphNodeTypeConditional)
    return cudaSuccess;
  GPtrArray *bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  cudaError_t status = cudaSuccess;
  for (unsigned i = 0; i < work->children->len && status == cudaSuccess; i++) {
    launch->tasks = g_ptr_array_new_with_free_func(release_task);
    g_ptr_array_add(bodies, launch->tasks);
    status = for_each_node(work->children->pdata[i], add_task, launch);
  }
  launch->tasks = tasks;
  g_ptr_array_add(tasks, conditional_task(work->condition, work->conditional_kind, bodies));
  return status;
}

static cudaError_t queue_node(cudaGraphNode_t node, void *context) {
  Launch *launch = context;
  Stream *stream = launch->stream;
  if (node->work.type == cudaGraphNodeTypeEventRecord)
    return record_event(node->work.event, stream);
  if (node->work.type == cudaGraphNodeTypeWaitEvent) {
    follow_mark(stream, node->work.event->mark);
    return cudaSuccess;
  }
  g_autoptr(GPtrArray) tasks = g_ptr_array_new_with_free_func(release_task);
  launch->tasks = tasks;
  cudaError_t status = add_task(node, launch);
  if (status != cudaSuccess || tasks->len == 0)
    return status;
  return submit(stream, g_ptr_array_steal_index(tasks, 0));
}

// Launches of one executable graph never overlap.
cudaError_t launch_executable(cudaGraphExec_t executable, Stream *stream) {
  if (capture_status(stream))
    return capture_work(stream, child_work(copy_graph(executable->graph)));
  if (executable->last_launch.stream != stream)
    follow_mark(stream, executable->last_launch);
  start_conditions(executable->graph, stream);
  cudaError_t status = for_each_node(executable->graph, queue_node, &(Launch){stream});
  executable->last_launch = mark_stream(stream);
  return status;
}
