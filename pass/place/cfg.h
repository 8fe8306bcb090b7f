// A function as a flow graph in which everything worth counting is an edge. A block is a chain of
// segments, which end where a thread may exit; real blocks are never split, since that could
// change which operations fuse.
#ifndef FLOPMETER_PASS_PLACE_CFG_H
#define FLOPMETER_PASS_PLACE_CFG_H

#include "graph/graph.h"
#include "pass.h"

typedef enum {
  ARC_ENTRY,
  ARC_SEGMENT,
  ARC_BRANCH,
  ARC_LEAVE // A return, or an exit inside a call. No code can count it.
} ArcKind;

typedef struct {
  ArcKind kind;
  LLVMBasicBlockRef block, target;
  LLVMValueRef first, last;      // A segment's instructions; a branch's terminator is `last`.
  double probability, frequency; // Estimates: of leaving its vertex this way, and for each entry.
} Arc;

enum { ENTRY_ARC = 0 };

typedef struct {
  Graph graph;
  GArray *arcs; // One for each edge. Blocks that cannot be reached have none.
} Cfg;

Cfg cfg_build(Pass *pass, const Unit *unit, LLVMBasicBlockRef entry);
void cfg_clear(Cfg *cfg);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cfg, cfg_clear)

static inline Arc *cfg_arc(const Cfg *cfg, unsigned edge) {
  return AT(Arc, cfg->arcs, edge);
}

static inline const Vertex *cfg_source(const Cfg *cfg, unsigned edge) {
  return &cfg->graph.vertices[graph_edge(&cfg->graph, edge).from];
}

// The outermost loop that holds both ends of an edge, or NO_LOOP.
unsigned cfg_nest(const Cfg *cfg, unsigned edge);
// The condition of a two-way branch, or NULL. *when is its value when the edge is taken.
LLVMValueRef cfg_condition(const Cfg *cfg, unsigned edge, bool *when);

#endif
