// Edge 1 is always the first segment, and a two-way branch has its true edge first.
#include "place/cfg.h"
#include "units/calls.h"

typedef struct {
  Cfg cfg;
  GHashTable *starts; // Block to the vertex where it starts.
  GPtrArray *blocks;  // In the order of discovery.
} Builder;

static void add_arc(Cfg *cfg, unsigned from, unsigned to, Arc arc) {
  graph_add_edge(&cfg->graph, from, to);
  g_array_append_val(cfg->arcs, arc);
}

static unsigned start_of(Builder *builder, LLVMBasicBlockRef block) {
  unsigned vertex = GPOINTER_TO_UINT(g_hash_table_lookup(builder->starts, block));
  if (vertex)
    return vertex;
  vertex = graph_add_vertex(&builder->cfg.graph);
  g_hash_table_insert(builder->starts, block, GUINT_TO_POINTER(vertex));
  g_ptr_array_add(builder->blocks, block);
  return vertex;
}

static void add_block(Pass *pass, const Unit *unit, Builder *builder, LLVMBasicBlockRef block) {
  Cfg *cfg = &builder->cfg;
  unsigned at = start_of(builder, block);
  LLVMValueRef first = LLVMGetFirstInstruction(block);
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  FOR_EACH_INSTRUCTION (instruction, block) {
    if (instruction != terminator && !call_may_exit(pass, unit, instruction))
      continue;
    unsigned end = graph_add_vertex(&cfg->graph);
    add_arc(cfg, at, end,
            (Arc){.kind = ARC_SEGMENT, .block = block, .first = first, .last = instruction});
    if (instruction != terminator || LLVMGetNumSuccessors(terminator) == 0)
      add_arc(cfg, end, OUTSIDE, (Arc){.kind = ARC_LEAVE, .block = block, .last = instruction});
    at = end;
    first = LLVMGetNextInstruction(instruction);
  }

  // Cases of a switch that share a target are one edge.
  g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    LLVMBasicBlockRef target = LLVMGetSuccessor(terminator, i);
    if (g_hash_table_add(targets, target)) {
      add_arc(cfg, at, start_of(builder, target),
              (Arc){.kind = ARC_BRANCH, .block = block, .target = target, .last = terminator});
    }
  }
}

Cfg cfg_build(Pass *pass, const Unit *unit, LLVMBasicBlockRef entry) {
  g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) blocks = g_ptr_array_new();
  Builder builder = {{graph_new(), NEW_ARRAY(Arc)}, starts, blocks};
  add_arc(&builder.cfg, OUTSIDE, start_of(&builder, entry),
          (Arc){.kind = ARC_ENTRY, .block = entry});
  for (unsigned i = 0; i < blocks->len; i++)
    add_block(pass, unit, &builder, blocks->pdata[i]);
  g_assert(builder.cfg.arcs->len == builder.cfg.graph.edges->len);
  g_assert(cfg_arc(&builder.cfg, ENTRY_ARC + 1)->kind == ARC_SEGMENT);
  graph_analyse(&builder.cfg.graph);
  return builder.cfg;
}

void cfg_clear(Cfg *cfg) {
  graph_clear(&cfg->graph);
  g_array_unref(cfg->arcs);
}

unsigned cfg_nest(const Cfg *cfg, unsigned edge) {
  Edge ends = graph_edge(&cfg->graph, edge);
  unsigned nest = graph_nest(&cfg->graph, ends.from);
  return nest == graph_nest(&cfg->graph, ends.to) ? nest : NO_LOOP;
}

LLVMValueRef cfg_condition(const Cfg *cfg, unsigned edge, bool *when) {
  const Arc *arc = cfg_arc(cfg, edge);
  if (arc->kind != ARC_BRANCH || !LLVMIsABranchInst(arc->last) ||
      cfg_source(cfg, edge)->out_count != 2) {
    return NULL;
  }
  *when = cfg_source(cfg, edge)->out[0] == edge;
  return LLVMGetCondition(arc->last);
}
