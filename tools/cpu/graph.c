// Graphs, which run as a plain sequence of their tasks.
#include "device.h"

static void free_node(void *data) {
  cudaGraphNode_t node = data;
  g_clear_pointer(&node->task, release_task);
  g_clear_pointer(&node->child, free_graph);
  g_ptr_array_unref(node->dependencies);
  g_free(node);
}

Graph *new_graph(void) {
  Graph *graph = g_new0(Graph, 1);
  graph->nodes = g_ptr_array_new_with_free_func(free_node);
  return graph;
}

void free_graph(Graph *graph) {
  g_ptr_array_unref(graph->nodes);
  g_free(graph);
}

cudaGraphNode_t add_node(Graph *graph, Task *task, Graph *child,
                         const cudaGraphNode_t *dependencies, size_t count) {
  cudaGraphNode_t node = g_new(struct CUgraphNode_st, 1);
  *node = (struct CUgraphNode_st){task, child, g_ptr_array_new()};
  for (size_t i = 0; i < count; i++) g_ptr_array_add(node->dependencies, dependencies[i]);
  g_ptr_array_add(graph->nodes, node);
  return node;
}

static void flatten_node(cudaGraphNode_t node, GHashTable *seen, GPtrArray *tasks) {
  if (!g_hash_table_add(seen, node)) return;
  for (unsigned i = 0; i < node->dependencies->len; i++)
    flatten_node(node->dependencies->pdata[i], seen, tasks);
  if (node->task) g_ptr_array_add(tasks, g_atomic_rc_box_acquire(node->task));
  if (node->child) flatten_graph(node->child, tasks);
}

void flatten_graph(const Graph *graph, GPtrArray *tasks) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < graph->nodes->len; i++)
    flatten_node(graph->nodes->pdata[i], seen, tasks);
}

Graph *copy_graph(const Graph *graph) {
  g_autoptr(GPtrArray) tasks = g_ptr_array_new();
  flatten_graph(graph, tasks);
  Graph *copy = new_graph();
  cudaGraphNode_t last = NULL;
  for (unsigned i = 0; i < tasks->len; i++)
    last = add_node(copy, tasks->pdata[i], NULL, &last, i > 0);
  return copy;
}
