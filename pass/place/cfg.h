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

// See early_exits.c.
typedef enum {
  EXIT_NONE,
  EXIT_EARLY, // It leaves the loop, and is counted before its branch.
  EXIT_BARE   // It leads on to the end, and must stay without code.
} ExitRole;

typedef struct {
  ArcKind kind;
  ExitRole exit_role;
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

// Whether code can be put on an edge.
static inline bool cfg_can_count(const Cfg *cfg, unsigned edge) {
  return cfg_arc(cfg, edge)->kind != ARC_LEAVE && cfg_arc(cfg, edge)->exit_role != EXIT_BARE;
}

// The condition of a two-way branch, or NULL. *when is its value when the edge is taken.
LLVMValueRef cfg_condition(const Cfg *cfg, unsigned edge, bool *when);

#endif
