// Flow conservation: what enters a vertex leaves it, so the counts of the edges outside a spanning
// tree (the chords) give the counts of all.
#ifndef FLOPMETER_GRAPH_FLOW_H
#define FLOPMETER_GRAPH_FLOW_H

#include "graph/graph.h"
#include <stdint.h>

// A tree edge, and a vertex at which all other edges are known by then.
typedef struct {
  unsigned edge, vertex;
} FlowStep;

typedef struct {
  unsigned edge;
  bool negative;
} FlowTerm;

typedef struct {
  bool *is_chord; // For each edge.
  GArray *steps;  // FlowStep, in the order of solving.
} FlowTree;

// The tree that leaves the cheapest chords. Ties go to the earlier edge, so builds repeat.
FlowTree flow_tree(const Graph *graph, const double *price);
void flow_tree_clear(FlowTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FlowTree, flow_tree_clear)

// Replaces the contents of `terms` with the sum that gives a step's edge.
void flow_terms(const Graph *graph, FlowStep step, GArray *terms);

// For each edge, the lowest-numbered edge whose count always equals its own. Free with g_free.
unsigned *flow_classes(const Graph *graph);

#endif
