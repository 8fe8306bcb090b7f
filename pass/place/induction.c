// A loop has a trip count if it is left only by comparing an induction variable with a bound. Such
// a variable starts at a value from before the loop, and has a constant added in each iteration.
// Only rotated loops qualify: one way in, and one block that either goes round again or leaves.
//
//     loop: i = phi [start, before], [next, loop]
//           next = i + 4
//           br (next < bound), loop, after
//
// The body runs once, and again for each value that passes the test. With start 0 and bound 10,
// `next` is 4, 8 and 12. Two of those pass, so there are 3 trips.
//
// That holds only if the variable cannot step over the bound and wrap round. A step of 1 cannot,
// and for larger ones the optimiser's flags must promise it. A loop that lacks the promise is
// counted as it runs.
#include "place/induction.h"

static const struct {
  LLVMIntPredicate predicate, negated, swapped;
} relations[] = {
    {LLVMIntEQ, LLVMIntNE, LLVMIntEQ},    {LLVMIntNE, LLVMIntEQ, LLVMIntNE},
    {LLVMIntUGT, LLVMIntULE, LLVMIntULT}, {LLVMIntUGE, LLVMIntULT, LLVMIntULE},
    {LLVMIntULT, LLVMIntUGE, LLVMIntUGT}, {LLVMIntULE, LLVMIntUGT, LLVMIntUGE},
    {LLVMIntSGT, LLVMIntSLE, LLVMIntSLT}, {LLVMIntSGE, LLVMIntSLT, LLVMIntSLE},
    {LLVMIntSLT, LLVMIntSGE, LLVMIntSGT}, {LLVMIntSLE, LLVMIntSGT, LLVMIntSGE},
};

static bool is_invariant(const Cfg *cfg, GHashTable *starts, unsigned loop, LLVMValueRef value) {
  if (!LLVMIsAInstruction(value))
    return !LLVMIsUndef(value);
  unsigned vertex = GPOINTER_TO_UINT(g_hash_table_lookup(starts, LLVMGetInstructionParent(value)));
  return !graph_loop_contains(&cfg->graph, loop, vertex);
}

static LLVMValueRef incoming(LLVMValueRef phi, LLVMBasicBlockRef from) {
  unsigned i = 0;
  while (LLVMGetIncomingBlock(phi, i) != from)
    i++;
  return LLVMGetIncomingValue(phi, i);
}

// Whether the variable must meet its bound, and cannot step over it and wrap round.
static bool meets_bound(const Induction *induction, LLVMValueRef next) {
  uint64_t stride = induction->step < 0 ? -(uint64_t)induction->step : (uint64_t)induction->step;
  switch (induction->predicate) {
  case LLVMIntNE:
    return stride != 0 && (stride & (stride - 1)) == 0;
  case LLVMIntULT:
    return induction->step == 1 || (induction->step > 0 && LLVMGetNUW(next));
  case LLVMIntSLT:
    return induction->step == 1 || (induction->step > 0 && LLVMGetNSW(next));
  case LLVMIntUGT:
    return induction->step == -1;
  case LLVMIntSGT:
    return induction->step == -1 || (induction->step < 0 && LLVMGetNSW(next));
  default:
    return false;
  }
}

Induction find_induction(const Cfg *cfg, GHashTable *starts, unsigned loop) {
  const Vertex *header = &cfg->graph.vertices[loop];
  if (header->entries != 1 || header->back_edges != 1 || header->exits != 1 ||
      cfg_source(cfg, header->exit) != cfg_source(cfg, header->back_edge)) {
    return (Induction){0};
  }
  bool when;
  LLVMValueRef test = cfg_condition(cfg, header->back_edge, &when);
  if (!test || !LLVMIsAICmpInst(test))
    return (Induction){0};

  bool swapped = is_invariant(cfg, starts, loop, LLVMGetOperand(test, 0));
  LLVMValueRef variable = LLVMGetOperand(test, swapped);
  Induction induction = {.bound = LLVMGetOperand(test, !swapped),
                         .predicate = LLVMGetICmpPredicate(test),
                         .tests_next = LLVMIsABinaryOperator(variable) != NULL};
  if (swapped)
    induction.predicate = relations[induction.predicate - LLVMIntEQ].swapped;
  if (!when)
    induction.predicate = relations[induction.predicate - LLVMIntEQ].negated;

  const Arc *back = cfg_arc(cfg, header->back_edge);
  unsigned side =
      induction.tests_next && is_invariant(cfg, starts, loop, LLVMGetOperand(variable, 0));
  LLVMValueRef phi = induction.tests_next ? LLVMGetOperand(variable, side) : variable;
  if (!LLVMIsAPHINode(phi) || LLVMGetInstructionParent(phi) != back->target ||
      LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMIntegerTypeKind ||
      !is_invariant(cfg, starts, loop, induction.bound)) {
    return (Induction){0};
  }
  LLVMValueRef next = incoming(phi, back->block);
  if (!LLVMIsABinaryOperator(next) || (induction.tests_next && next != variable))
    return (Induction){0};
  side = LLVMGetOperand(next, 1) == phi;
  LLVMValueRef step = LLVMGetOperand(next, !side);
  if (LLVMGetOperand(next, side) != phi || !is_invariant(cfg, starts, loop, step))
    return (Induction){0};

  // The variable is all the state that the test has, so a value that repeats does so for ever.
  unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(phi));
  induction.fits_32_bits = bits <= 32;
  induction.start = incoming(phi, cfg_arc(cfg, header->entry)->block);
  if (bits > 64 || bits == 1 || ir_opcode(next) != LLVMAdd || !LLVMIsAConstantInt(step) ||
      LLVMIsUndef(induction.start)) {
    return induction;
  }
  induction.step = LLVMConstIntGetSExtValue(step);
  induction.has_trip_count = meets_bound(&induction, next);
  return induction;
}

LLVMValueRef build_trip_count(const Ir *ir, const Induction *induction, LLVMValueRef start,
                              LLVMValueRef bound) {
  g_assert(induction->has_trip_count && induction->step != 0);
  LLVMBuilderRef builder = ir->builder;
  LLVMTypeRef type = LLVMTypeOf(start);
  bool rises = induction->step > 0;
  LLVMValueRef step = LLVMConstInt(type, induction->step, true);
  LLVMValueRef one = LLVMConstInt(type, 1, false);
  LLVMValueRef stride = rises ? step : LLVMConstNeg(step);
  LLVMValueRef first = induction->tests_next ? LLVMBuildAdd(builder, start, step, "") : start;
  LLVMValueRef distance = LLVMBuildSub(builder, rises ? bound : first, rises ? first : bound, "");
  LLVMValueRef repeats;
  if (induction->predicate == LLVMIntNE) {
    repeats = LLVMBuildUDiv(builder, distance, stride, "");
  } else {
    LLVMValueRef rounded_up = LLVMBuildAdd(
        builder, LLVMBuildUDiv(builder, LLVMBuildSub(builder, distance, one, ""), stride, ""), one,
        "");
    repeats =
        LLVMBuildSelect(builder, LLVMBuildICmp(builder, induction->predicate, first, bound, ""),
                        rounded_up, LLVMConstNull(type), "");
  }
  return LLVMBuildAdd(builder, LLVMBuildZExtOrBitCast(builder, repeats, ir->i64, ""), ir_i64(ir, 1),
                      "trips");
}
