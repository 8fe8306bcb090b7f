// Kruskal's algorithm picks the tree, and peeling its leaves gives the order of solving.
#include "graph/flow.h"

static int dearer_first(const void *left, const void *right, void *prices) {
  unsigned a = *(const unsigned *)left;
  unsigned b = *(const unsigned *)right;
  const double *price = prices;
  if (price[a] != price[b])
    return price[a] > price[b] ? -1 : 1;
  return a < b ? -1 : 1;
}

static unsigned find_root(unsigned *parent, unsigned vertex) {
  while (parent[vertex] != vertex) {
    parent[vertex] = parent[parent[vertex]];
    vertex = parent[vertex];
  }
  return vertex;
}

FlowTree flow_tree(const Graph *graph, const double *price) {
  FlowTree tree = {.is_chord = g_new0(bool, graph->edges->len + 1), .steps = NEW_ARRAY(FlowStep)};
  g_autoptr(GArray) sorted = NEW_ARRAY(unsigned);
  for (unsigned i = 0; i < graph->edges->len; i++)
    g_array_append_val(sorted, i);
  if (price)
    g_array_sort_with_data(sorted, dearer_first, (void *)price);

  g_autofree unsigned *parent = g_new(unsigned, graph->vertex_count);
  g_autofree unsigned *degree = g_new0(unsigned, graph->vertex_count);
  // The XOR of a vertex's unsolved tree edges, which for a leaf is that one edge.
  g_autofree unsigned *unsolved = g_new0(unsigned, graph->vertex_count);
  for (unsigned i = 0; i < graph->vertex_count; i++)
    parent[i] = i;
  FOR_EACH (unsigned, index, sorted) {
    Edge edge = graph_edge(graph, *index);
    unsigned from = find_root(parent, edge.from);
    unsigned to = find_root(parent, edge.to);
    tree.is_chord[*index] = from == to;
    if (from == to)
      continue;
    parent[from] = to;
    degree[edge.from]++;
    unsolved[edge.from] ^= *index;
    degree[edge.to]++;
    unsolved[edge.to] ^= *index;
  }

  for (unsigned start = 1; start < graph->vertex_count; start++) {
    for (unsigned leaf = start; leaf != OUTSIDE && degree[leaf] == 1;) {
      unsigned index = unsolved[leaf];
      PUSH(FlowStep, tree.steps, index, leaf);
      degree[leaf] = 0;
      leaf ^= graph_edge(graph, index).from ^ graph_edge(graph, index).to;
      degree[leaf]--;
      unsolved[leaf] ^= index;
    }
  }
  return tree;
}

void flow_tree_clear(FlowTree *tree) {
  g_free(tree->is_chord);
  g_array_unref(tree->steps);
}

void flow_terms(const Graph *graph, FlowStep step, GArray *terms) {
  const Vertex *vertex = &graph->vertices[step.vertex];
  bool arrives = graph_edge(graph, step.edge).to == step.vertex;
  g_array_set_size(terms, 0);
  for (unsigned i = 0; i < vertex->in_count; i++)
    if (vertex->in[i] != step.edge)
      PUSH(FlowTerm, terms, vertex->in[i], arrives);
  for (unsigned i = 0; i < vertex->out_count; i++)
    if (vertex->out[i] != step.edge)
      PUSH(FlowTerm, terms, vertex->out[i], !arrives);
}

// Pushes arbitrary 64-bit flows through the chords. Edges that then agree are the same sum of
// chords, but for a chance of 2^-64 a pair.
unsigned *flow_classes(const Graph *graph) {
  g_auto(FlowTree) tree = flow_tree(graph, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autofree uint64_t *flow = g_new0(uint64_t, graph->edges->len + 1);
  for (unsigned i = 0; i < graph->edges->len; i++) {
    if (tree.is_chord[i]) {
      flow[i] = (uint64_t)g_rand_int(random) << 32;
      flow[i] |= g_rand_int(random);
    }
  }
  g_autoptr(GArray) terms = NEW_ARRAY(FlowTerm);
  FOR_EACH (FlowStep, step, tree.steps) {
    flow_terms(graph, *step, terms);
    FOR_EACH (FlowTerm, term, terms) {
      flow[step->edge] += term->negative ? -flow[term->edge] : flow[term->edge];
    }
  }

  unsigned *classes = g_new(unsigned, graph->edges->len + 1);
  g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (unsigned i = 0; i < graph->edges->len; i++) {
    const uint64_t *first = g_hash_table_lookup(firsts, &flow[i]);
    if (!first)
      g_hash_table_add(firsts, &flow[i]);
    classes[i] = first ? (unsigned)(first - flow) : i;
  }
  return classes;
}
