// Barriers and votes do not wait for threads that have exited, and programs rely on that:
//
//     for (i = thread; i < n; i += stride)
//       y[i] = __ballot_sync(~0, x[i] > 0);
//
// With code after that loop, ptxas has the lanes that leave it wait there for the others, which
// are waiting for them at the vote. So nothing is counted on the way from such a loop to the end.
// What belongs there is added before the branch instead, under the branch's own condition.
#include "place/early_exits.h"
#include "units/traits.h"

static bool makes_no_code(LLVMValueRef instruction) {
  return LLVMIsAPHINode(instruction) || ir_calls(instruction, "llvm.lifetime.") ||
         LLVMIsADbgInfoIntrinsic(instruction);
}

static bool does_nothing(const Arc *segment) {
  for (LLVMValueRef at = segment->first; at != segment->last; at = LLVMGetNextInstruction(at))
    if (!makes_no_code(at))
      return false;
  return true;
}

static bool ends_thread(LLVMValueRef instruction) {
  return LLVMIsAReturnInst(instruction) ||
         g_regex_match_simple("^(llvm\\.nvvm\\.exit|\\s*exit\\s*;\\s*)$",
                              ir_asm_or_intrinsic(instruction), G_REGEX_RAW, 0);
}

// Appends the edges from a block's start to the thread's end. Returns false if they do any work.
static bool follow_to_end(const Cfg *cfg, unsigned vertex, GArray *path) {
  while (cfg->graph.vertices[vertex].loop == NO_LOOP &&
         cfg->graph.vertices[vertex].out_count == 1) {
    unsigned edge = cfg->graph.vertices[vertex].out[0];
    const Arc *arc = cfg_arc(cfg, edge);
    if (arc->exit_role == EXIT_BARE)
      return true;
    if (arc->kind == ARC_SEGMENT && !does_nothing(arc))
      return false;
    g_array_append_val(path, edge);
    if (arc->kind == ARC_SEGMENT && !LLVMIsABranchInst(arc->last))
      return ends_thread(arc->last);
    vertex = graph_edge(&cfg->graph, edge).to;
  }
  return false;
}

// For each vertex: whether it heads a loop nest in which threads wait.
static bool *find_waiting_nests(Pass *pass, const Cfg *cfg) {
  bool *waits = g_new0(bool, cfg->graph.vertex_count);
  for (unsigned edge = 0; edge < cfg->arcs->len; edge++) {
    const Arc *arc = cfg_arc(cfg, edge);
    unsigned nest = cfg_nest(cfg, edge);
    if (arc->kind != ARC_SEGMENT || nest == NO_LOOP)
      continue;
    for (LLVMValueRef at = arc->first; at; at = at == arc->last ? NULL : LLVMGetNextInstruction(at))
      waits[nest] |= (instruction_traits(pass, at) & WAITS_FOR_OTHERS) != 0;
  }
  return waits;
}

void mark_early_exits(Pass *pass, Cfg *cfg) {
  g_autofree bool *waits = find_waiting_nests(pass, cfg);
  g_autoptr(GArray) path = NEW_ARRAY(unsigned);
  for (unsigned edge = 0; edge < cfg->arcs->len; edge++) {
    Edge ends = graph_edge(&cfg->graph, edge);
    g_array_set_size(path, 0);
    if (cfg_arc(cfg, edge)->kind != ARC_BRANCH || cfg_nest(cfg, edge) != NO_LOOP ||
        !waits[graph_nest(&cfg->graph, ends.from)] || !follow_to_end(cfg, ends.to, path)) {
      continue;
    }
    cfg_arc(cfg, edge)->exit_role = EXIT_EARLY;
    FOR_EACH (unsigned, bare, path) {
      cfg_arc(cfg, *bare)->exit_role = EXIT_BARE;
      g_hash_table_add(pass->bare_blocks, cfg_arc(cfg, *bare)->block);
    }
  }
}
