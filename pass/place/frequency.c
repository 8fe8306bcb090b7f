// A wrong guess costs time, never exactness.
#include "place/frequency.h"
#include "place/factor.h"

#define LOOP_TRIPS 16.0
#define UNLIKELY 0.125
#define NEVER 0.001
#define MAX_FREQUENCY 1e30

// How much likelier a condition is to be true than false, or 0 for no opinion.
static double odds_of(LLVMValueRef condition) {
  if (!LLVMIsAICmpInst(condition))
    return 0;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
  if (predicate == LLVMIntEQ)
    return UNLIKELY;
  if (predicate == LLVMIntNE)
    return 1 / UNLIKELY;
  // The first few threads of a block, as in a reduction.
  if (!ir_calls(LLVMGetOperand(condition, 0), "llvm.nvvm.read.ptx.sreg.tid.") ||
      LLVMIsAArgument(LLVMGetOperand(condition, 1))) {
    return 0;
  }
  return predicate == LLVMIntULT || predicate == LLVMIntSLT ? 0.5 : 2;
}

static double weight_of(const Cfg *cfg, unsigned edge) {
  const Graph *graph = &cfg->graph;
  const Arc *arc = cfg_arc(cfg, edge);
  Edge ends = graph_edge(graph, edge);
  if (arc->kind != ARC_BRANCH)
    return arc->kind == ARC_LEAVE ? NEVER : 1;
  if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(arc->target)))
    return NEVER;

  const Vertex *source = cfg_source(cfg, edge);
  unsigned loop = source->loop;
  if (!graph_loop_contains(graph, loop, ends.to))
    return 1 / (LOOP_TRIPS * graph->vertices[loop].exits);
  bool when;
  LLVMValueRef condition = cfg_condition(cfg, edge, &when);
  if (!condition || !graph_loop_contains(graph, loop, graph_edge(graph, source->out[when]).to))
    return 1;
  if (is_uniform(condition))
    return 1; // All threads or none, so no guess is worth betting on.
  double odds = odds_of(condition);
  if (odds > 0)
    return when ? odds : 1;
  // An edge that skips work to reach a join is most often a bounds check that fails.
  const Vertex *target = &graph->vertices[ends.to];
  return target->in_count > 1 && target->loop != ends.to ? UNLIKELY : 1;
}

void estimate_frequencies(Cfg *cfg) {
  const Graph *graph = &cfg->graph;
  FOR_EACH (unsigned, at, graph->order) {
    const Vertex *vertex = &graph->vertices[*at];
    double frequency = *at == OUTSIDE;
    double total_weight = 0;
    for (unsigned i = 0; i < vertex->in_count; i++)
      frequency += cfg_arc(cfg, vertex->in[i])->frequency;
    if (*at != OUTSIDE && vertex->loop == *at)
      frequency = MIN(frequency * LOOP_TRIPS, MAX_FREQUENCY);
    for (unsigned i = 0; i < vertex->out_count; i++) {
      double weight = weight_of(cfg, vertex->out[i]);
      cfg_arc(cfg, vertex->out[i])->probability = weight;
      total_weight += weight;
    }
    for (unsigned i = 0; i < vertex->out_count; i++) {
      Arc *arc = cfg_arc(cfg, vertex->out[i]);
      arc->probability /= total_weight;
      arc->frequency = frequency * arc->probability;
    }
  }
}
