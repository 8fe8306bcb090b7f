// Loops come from one depth-first search, after Wei, Mao, Zou and Chen, "A New Algorithm for
// Identifying Loops in Decompilation" (SAS 2007). Nothing recurses, since graphs can be very deep.
#include "graph/graph.h"

Graph graph_new(void) {
  return (Graph){.edges = NEW_ARRAY(Edge), .vertex_count = 1};
}

void graph_clear(Graph *graph) {
  g_array_unref(graph->edges);
  g_clear_pointer(&graph->order, g_array_unref);
  g_free(graph->vertices);
  g_free(graph->adjacency);
}

unsigned graph_add_edge(Graph *graph, unsigned from, unsigned to) {
  g_assert(!graph->vertices); // It has not been analysed yet.
  PUSH(Edge, graph->edges, from, to);
  return graph->edges->len - 1;
}

static void index_edges(Graph *graph) {
  graph->vertices = g_new0(Vertex, graph->vertex_count);
  Vertex *vertices = graph->vertices;
  graph->adjacency = g_new(unsigned, 2 * (size_t)graph->edges->len + 1);
  unsigned *space = graph->adjacency;
  FOR_EACH (Edge, edge, graph->edges) {
    vertices[edge->from].out_count++;
    vertices[edge->to].in_count++;
  }
  for (Vertex *vertex = vertices; vertex < vertices + graph->vertex_count; vertex++) {
    vertex->out = space;
    vertex->in = space + vertex->out_count;
    space = vertex->in + vertex->in_count;
    vertex->out_count = 0;
    vertex->in_count = 0;
  }
  for (unsigned i = 0; i < graph->edges->len; i++) {
    Vertex *from = &vertices[graph_edge(graph, i).from];
    Vertex *to = &vertices[graph_edge(graph, i).to];
    from->out[from->out_count++] = i;
    to->in[to->in_count++] = i;
  }
}

typedef struct {
  unsigned header;   // Of the innermost loop around it, not counting one that it heads.
  unsigned position; // On the search's current path, counted from 1; else 0.
  unsigned next_edge;
  bool seen, is_header;
} Visit;

// Weaves `header` into the chain of headers around `vertex`.
static void add_header(Visit *visits, unsigned vertex, unsigned header) {
  if (vertex == header || header == NO_LOOP)
    return;
  while (visits[vertex].header != NO_LOOP) {
    unsigned inner = visits[vertex].header;
    if (inner == header)
      return;
    if (visits[inner].position < visits[header].position) {
      visits[vertex].header = header;
      vertex = header;
      header = inner;
    } else {
      vertex = inner;
    }
  }
  visits[vertex].header = header;
}

static GArray *search(const Graph *graph, Visit *visits) {
  GArray *postorder = NEW_ARRAY(unsigned);
  g_autofree unsigned *path = g_new0(unsigned, graph->vertex_count + 1);
  unsigned length = 1;
  visits[OUTSIDE].seen = true;
  while (length > 0) {
    unsigned at = path[length - 1];
    const Vertex *vertex = &graph->vertices[at];
    if (visits[at].next_edge == vertex->out_count) {
      visits[at].position = 0;
      g_array_append_val(postorder, at);
      if (--length > 0)
        add_header(visits, path[length - 1], visits[at].header);
      continue;
    }
    // Last edge first, so that the order follows the edges where it has a choice.
    unsigned to = graph_edge(graph, vertex->out[vertex->out_count - ++visits[at].next_edge]).to;
    if (!visits[to].seen) {
      path[length++] = to;
      visits[to] = (Visit){.seen = true, .position = length};
    } else if (visits[to].position > 0) {
      visits[to].is_header = true;
      add_header(visits, at, to);
    } else {
      unsigned header = visits[to].header;
      while (header != NO_LOOP && visits[header].position == 0)
        header = visits[header].header;
      add_header(visits, at, header);
    }
  }
  return postorder;
}

// Lays each loop out as its header followed by its members, inner loops whole.
static void order_vertices(Graph *graph, const Visit *visits, const GArray *postorder) {
  g_autofree unsigned *size = g_new0(unsigned, graph->vertex_count);
  g_autofree unsigned *next_rank = g_new0(unsigned, graph->vertex_count);
  FOR_EACH (unsigned, at, postorder) {
    if (*at != OUTSIDE)
      size[visits[*at].header] += ++size[*at];
  }
  graph->order = g_array_set_size(NEW_ARRAY(unsigned), postorder->len);
  next_rank[NO_LOOP] = 1;
  for (unsigned i = postorder->len - 1; i-- > 0;) {
    unsigned at = *AT(unsigned, postorder, i);
    unsigned around = visits[at].header;
    Vertex *vertex = &graph->vertices[at];
    vertex->rank = next_rank[around];
    next_rank[around] += size[at];
    next_rank[at] = vertex->rank + 1;
    *AT(unsigned, graph->order, vertex->rank) = at;
    vertex->loop = visits[at].is_header ? at : around;
    if (!visits[at].is_header)
      continue;
    vertex->parent = around;
    vertex->depth = graph->vertices[around].depth + 1;
    vertex->nest = around == NO_LOOP ? at : graph->vertices[around].nest;
  }
}

static void count_loop_edges(Graph *graph) {
  Vertex *vertices = graph->vertices;
  for (unsigned i = 0; i < graph->edges->len; i++) {
    Edge edge = graph_edge(graph, i);
    if (edge.from != OUTSIDE && vertices[edge.from].rank == 0)
      continue;
    unsigned left = vertices[edge.from].loop;
    unsigned entered = vertices[edge.to].loop;
    while (left != entered) {
      if (vertices[left].depth >= vertices[entered].depth) {
        vertices[left].exits++;
        vertices[left].exit = i;
        left = vertices[left].parent;
      } else {
        vertices[entered].entries++;
        vertices[entered].entry = i;
        entered = vertices[entered].parent;
      }
    }
    if (left != NO_LOOP && left == edge.to) {
      vertices[left].back_edges++;
      vertices[left].back_edge = i;
    }
  }
}

void graph_analyse(Graph *graph) {
  index_edges(graph);
  g_autofree Visit *visits = g_new0(Visit, graph->vertex_count);
  g_autoptr(GArray) postorder = search(graph, visits);
  order_vertices(graph, visits, postorder);
  count_loop_edges(graph);
}

bool graph_loop_contains(const Graph *graph, unsigned loop, unsigned vertex) {
  unsigned inner = graph->vertices[vertex].loop;
  while (graph->vertices[inner].depth > graph->vertices[loop].depth)
    inner = graph->vertices[inner].parent;
  return inner == loop;
}
