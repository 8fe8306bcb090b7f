// Graphs as data: nodes, edges and copies.
#include "cudart/device.h"

Work task_work(Task *task) {
  return (Work){task->type, task};
}

Work child_work(Graph *child) {
  GPtrArray *children = g_ptr_array_new_with_free_func((GDestroyNotify)free_graph);
  g_ptr_array_add(children, child);
  return (Work){cudaGraphNodeTypeGraph, .children = children};
}

void clear_work(Work *work) {
  g_clear_pointer(&work->task, release_task);
  g_clear_pointer(&work->children, g_ptr_array_unref);
}

static Work copy_work(Work work) {
  if (work.task)
    work.task = g_atomic_rc_box_acquire(work.task);
  const GPtrArray *children = work.children;
  if (children)
    work.children = g_ptr_array_new_with_free_func((GDestroyNotify)free_graph);
  for (unsigned i = 0; children && i < children->len; i++)
    g_ptr_array_add(work.children, copy_graph(children->pdata[i]));
  return work;
}

static void free_node(void *data) {
  cudaGraphNode_t node = data;
  clear_work(&node->work);
  g_ptr_array_unref(node->dependencies);
  g_free(node);
}

Graph *new_graph(void) {
  Graph *graph = g_new0(Graph, 1);
  graph->nodes = g_ptr_array_new_with_free_func(free_node);
  graph->conditions = g_ptr_array_new();
  graph->frontiers = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  return graph;
}

void free_graph(Graph *graph) {
  g_ptr_array_unref(graph->nodes);
  g_ptr_array_unref(graph->conditions);
  g_ptr_array_unref(graph->frontiers);
  g_free(graph);
}

cudaGraphNode_t add_node(Graph *graph, Work work, const cudaGraphNode_t *dependencies,
                         size_t count) {
  static atomic_uint_fast64_t last_id;
  cudaGraphNode_t node = g_new(struct CUgraphNode_st, 1);
  *node = (struct CUgraphNode_st){work, graph, g_ptr_array_new(), ++last_id};
  for (size_t i = 0; i < count; i++)
    g_ptr_array_add(node->dependencies, dependencies[i]);
  g_ptr_array_add(graph->nodes, node);
  return node;
}

void remove_node(cudaGraphNode_t node) {
  GPtrArray *nodes = node->graph->nodes;
  for (unsigned i = 0; i < nodes->len; i++)
    g_ptr_array_remove(((cudaGraphNode_t)nodes->pdata[i])->dependencies, node);
  g_ptr_array_remove(nodes, node);
}

Graph *copy_graph(const Graph *graph) {
  Graph *copy = new_graph();
  g_ptr_array_extend(copy->conditions, graph->conditions, NULL, NULL);
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < graph->nodes->len; i++) {
    cudaGraphNode_t original = graph->nodes->pdata[i];
    cudaGraphNode_t node = add_node(copy, copy_work(original->work), NULL, 0);
    node->original_id = original->id;
    g_hash_table_insert(copies, original, node);
  }
  for (unsigned i = 0; i < graph->nodes->len; i++) {
    const GPtrArray *before = ((cudaGraphNode_t)graph->nodes->pdata[i])->dependencies;
    cudaGraphNode_t node = copy->nodes->pdata[i];
    for (unsigned j = 0; j < before->len; j++)
      g_ptr_array_add(node->dependencies, g_hash_table_lookup(copies, before->pdata[j]));
  }
  return copy;
}

// A depth-first search that keeps the order of making wherever it can.
GPtrArray *order_nodes(const Graph *graph) {
  enum { ON_PATH = 1, PLACED };

  typedef struct {
    cudaGraphNode_t node;
    unsigned next;
  } Step;

  g_autoptr(GPtrArray) order = g_ptr_array_new();
  g_autoptr(GHashTable) states = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) path = NEW_ARRAY(Step);
  for (unsigned i = 0; i < graph->nodes->len; i++) {
    if (!g_hash_table_contains(states, graph->nodes->pdata[i]))
      PUSH(Step, path, graph->nodes->pdata[i]);
    while (path->len > 0) {
      Step *step = AT(Step, path, path->len - 1);
      bool is_done = step->next == step->node->dependencies->len;
      g_hash_table_insert(states, step->node, GINT_TO_POINTER(is_done ? PLACED : ON_PATH));
      if (is_done) {
        g_ptr_array_add(order, step->node);
        g_array_set_size(path, path->len - 1);
        continue;
      }
      cudaGraphNode_t before = step->node->dependencies->pdata[step->next++];
      int state = GPOINTER_TO_INT(g_hash_table_lookup(states, before));
      if (state == ON_PATH)
        return NULL;
      if (state != PLACED)
        PUSH(Step, path, before);
    }
  }
  return g_steal_pointer(&order);
}
