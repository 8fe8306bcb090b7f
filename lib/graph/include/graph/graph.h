// Directed graphs and their loops. Vertex 0 stands for the world outside: control enters from it
// and returns to it, and it is in no loop.
#ifndef FLOPMETER_GRAPH_GRAPH_H
#define FLOPMETER_GRAPH_GRAPH_H

#include "support/arrays.h"
#include <stdbool.h>

enum { OUTSIDE = 0, NO_LOOP = 0 };

typedef struct {
  unsigned from, to;
} Edge;

typedef struct {
  unsigned *out, *in; // Indices of edges, in the order that they were added.
  unsigned out_count, in_count;
  unsigned rank; // Position in `order`, or 0 if it cannot be reached.
  unsigned loop; // The header of the innermost loop around it, which may be itself.

  // Of a loop's header only.
  unsigned parent, nest, depth; // The loop around this one, the outermost one, and their number.
  unsigned entries, exits, back_edges;
  unsigned entry, exit, back_edge; // One edge of each kind.
} Vertex;

typedef struct {
  GArray *edges; // Edge
  unsigned vertex_count;
  // Set by graph_analyse.
  Vertex *vertices;
  GArray *order; // Reverse postorder from OUTSIDE, with the vertices of each loop adjacent.
  unsigned *adjacency;
} Graph;

Graph graph_new(void);
void graph_clear(Graph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)

static inline unsigned graph_add_vertex(Graph *graph) {
  return graph->vertex_count++;
}

unsigned graph_add_edge(Graph *graph, unsigned from, unsigned to);

static inline Edge graph_edge(const Graph *graph, unsigned index) {
  return *AT(Edge, graph->edges, index);
}

// Finds the order and the loops, irreducible ones too. Nothing may be added afterwards.
void graph_analyse(Graph *graph);
bool graph_loop_contains(const Graph *graph, unsigned loop, unsigned vertex);

// The outermost loop around a vertex, or NO_LOOP.
static inline unsigned graph_nest(const Graph *graph, unsigned vertex) {
  return graph->vertices[graph->vertices[vertex].loop].nest;
}

#endif
