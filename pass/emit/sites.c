// The hottest sites of a loop nest count in registers, which are zero outside the nest: every way
// out of it adds them to memory and clears them. All nests of a function share the registers.
#include "emit/sites.h"
#include "emit/add.h"
#include "emit/branches.h"
#include "units/traits.h"

enum { REGISTERS_PER_NEST = 6 };

typedef struct {
  Pass *pass;
  const Unit *unit;
  const Cfg *cfg;
  LLVMValueRef function;
  bool has_whole_grid;
  LLVMValueRef *positions; // For each edge, the instruction before which its code goes.
  LLVMValueRef slots[2][REGISTERS_PER_NEST]; // Wide and narrow allocas, promoted at the end.
  GHashTable *held;                          // A nest's header to its sites that are in registers.
} Emitter;

static bool is_critical(const Cfg *cfg, unsigned edge) {
  return cfg_arc(cfg, edge)->kind == ARC_BRANCH && cfg_source(cfg, edge)->out_count > 1 &&
         cfg->graph.vertices[graph_edge(&cfg->graph, edge).to].in_count > 1;
}

static void move_to(const Emitter *emitter, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(emitter->pass->ir.builder, instruction);
}

// Code goes at the ends of blocks, so as not to come between loads that the backend would merge.
static LLVMValueRef make_position(const Cfg *cfg, unsigned edge) {
  const Arc *arc = cfg_arc(cfg, edge == ENTRY_ARC ? ENTRY_ARC + 1 : edge);
  if (arc->kind != ARC_BRANCH || cfg_source(cfg, edge)->out_count == 1)
    return arc->last;
  if (!is_critical(cfg, edge))
    return ir_first_non_phi(arc->target);
  // It goes last, since the backend treats a block differently once it has to jump to the next.
  LLVMBasicBlockRef split = llvm_split_edge(arc->block, arc->target);
  LLVMMoveBasicBlockAfter(split, LLVMGetLastBasicBlock(LLVMGetBasicBlockParent(split)));
  return LLVMGetBasicBlockTerminator(split);
}

// The backend copies a short block into its predecessors if they all just jump to it, and ptxas may
// then fuse differently. A block that only counts is such a predecessor where the plain code had
// none. Convergent code is never copied.
static void keep_successor_whole(const Emitter *emitter, LLVMValueRef position) {
  bool only_jumps = LLVMIsABranchInst(position) && !LLVMIsConditional(position) &&
                    ir_first_non_phi(LLVMGetInstructionParent(position)) == position;
  if (!only_jumps || !awaits_backend(emitter->pass) ||
      g_hash_table_contains(emitter->pass->bare_blocks, LLVMGetSuccessor(position, 0)))
    return;
  const Ir *ir = &emitter->pass->ir;
  move_to(emitter, ir_first_non_phi(LLVMGetSuccessor(position, 0)));
  ir_add_attribute(ir, ir_build_side_effect(ir, "", "", NULL, 0), "convergent", 0);
}

static void move_to_edge(Emitter *emitter, unsigned edge) {
  if (!emitter->positions[edge]) {
    emitter->positions[edge] = make_position(emitter->cfg, edge);
    keep_successor_whole(emitter, emitter->positions[edge]);
  }
  move_to(emitter, emitter->positions[edge]);
}

static LLVMValueRef build_amount(const Emitter *emitter, const Site *site) {
  const Ir *ir = &emitter->pass->ir;
  if (site->amount)
    return LLVMBuildZExtOrBitCast(ir->builder, site->amount, ir->i64, "");
  LLVMValueRef amount = build_factor(ir, site->factor);
  return site->negative ? LLVMBuildNeg(ir->builder, amount, "") : amount;
}

// Before an edge's branch: `amount` for the threads that take it and else 0.
static LLVMValueRef if_taken(const Emitter *emitter, unsigned edge, LLVMValueRef amount) {
  const Ir *ir = &emitter->pass->ir;
  const Arc *arc = cfg_arc(emitter->cfg, edge);
  return LLVMBuildSelect(ir->builder, build_goes_to(ir, arc->last, arc->target), amount,
                         ir_i64(ir, 0), "");
}

// Inside a loop a select is cheaper than a new block, and leaves the loop's metadata in place.
static bool is_counted_before_branch(const Cfg *cfg, unsigned edge) {
  bool when;
  return cfg_arc(cfg, edge)->exit_role == EXIT_EARLY ||
         (cfg_condition(cfg, edge, &when) && is_critical(cfg, edge) &&
          cfg_nest(cfg, edge) != NO_LOOP);
}

// Whether a block ends in a jump to one that starts with an addition. The backend may copy that
// addition here, and ptxas fuses it with a product only if no counter comes between them.
static bool jumps_to_addition(LLVMValueRef last) {
  if (!LLVMIsABranchInst(last) || LLVMIsConditional(last))
    return false;
  LLVMOpcode first = ir_opcode(ir_first_non_phi(LLVMGetSuccessor(last, 0)));
  return first == LLVMFAdd || first == LLVMFSub;
}

// The start of the segment that an edge is, or that it alone follows.
static LLVMValueRef start_of_segment(const Cfg *cfg, unsigned edge) {
  const Arc *arc = cfg_arc(cfg, edge);
  if (arc->kind == ARC_BRANCH)
    arc = cfg_arc(cfg, cfg_source(cfg, edge)->in[0]);
  return LLVMIsAPHINode(arc->first) ? ir_first_non_phi(arc->block) : arc->first;
}

static LLVMValueRef move_to_site(Emitter *emitter, const Site *site) {
  bool can_go_first = !site->amount && !site->factor && site->edge != ENTRY_ARC &&
                      cfg_nest(emitter->cfg, site->edge) == NO_LOOP;
  if (can_go_first && jumps_to_addition(cfg_arc(emitter->cfg, site->edge)->last)) {
    LLVMValueRef start = start_of_segment(emitter->cfg, site->edge);
    keep_successor_whole(emitter, start);
    move_to(emitter, start);
    return build_amount(emitter, site);
  }
  if (!is_counted_before_branch(emitter->cfg, site->edge)) {
    move_to_edge(emitter, site->edge);
    return build_amount(emitter, site);
  }
  move_to(emitter, cfg_arc(emitter->cfg, site->edge)->last);
  return if_taken(emitter, site->edge, build_amount(emitter, site));
}

static LLVMValueRef slot_of(Emitter *emitter, const Site *site, unsigned index) {
  g_assert(index < REGISTERS_PER_NEST);
  const Ir *ir = &emitter->pass->ir;
  LLVMValueRef *slot = &emitter->slots[site->fits_32_bits][index];
  if (*slot)
    return *slot;
  LLVMTypeRef type = site->fits_32_bits ? ir->i32 : ir->i64;
  move_to(emitter, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(emitter->function)));
  *slot = LLVMBuildAlloca(ir->builder, type, "count");
  LLVMBuildStore(ir->builder, LLVMConstNull(type), *slot);
  return *slot;
}

static void emit_site(Emitter *emitter, Site *site) {
  Pass *pass = emitter->pass;
  const Unit *unit = emitter->unit;
  LLVMBuilderRef builder = pass->ir.builder;
  if (site->edge == ENTRY_ARC && emitter->has_whole_grid) {
    move_to(emitter, unit->first_thread);
    build_add(pass, unit, site->counter,
              LLVMBuildMul(builder, build_amount(emitter, site), unit->thread_count, ""),
              ADD_EACH_THREAD);
    return;
  }

  unsigned nest = pass->options.oracle ? NO_LOOP : cfg_nest(emitter->cfg, site->edge);
  GPtrArray *held = g_hash_table_lookup(emitter->held, GUINT_TO_POINTER(nest));
  if (!held && nest != NO_LOOP) {
    held = g_ptr_array_new();
    g_hash_table_insert(emitter->held, GUINT_TO_POINTER(nest), held);
  }
  if (!held || held->len == REGISTERS_PER_NEST) {
    bool varies = site->factor && (site->factor->pinned || !emitter->has_whole_grid);
    build_add(pass, unit, site->counter, move_to_site(emitter, site),
              varies ? ADD_WARP_SUM : ADD_EACH_THREAD);
    return;
  }
  LLVMValueRef slot = slot_of(emitter, site, held->len);
  LLVMValueRef amount = move_to_site(emitter, site);
  LLVMTypeRef type = LLVMGetAllocatedType(slot);
  g_ptr_array_add(held, site);
  amount = LLVMBuildTruncOrBitCast(builder, amount, type, "");
  LLVMBuildStore(builder,
                 LLVMBuildAdd(builder, LLVMBuildLoad2(builder, type, slot, ""), amount, ""), slot);
}

// The threads that take an early exit end, so their registers need no clearing.
static void emit_flush(Emitter *emitter, unsigned edge, const GPtrArray *held) {
  const Ir *ir = &emitter->pass->ir;
  bool is_early = cfg_arc(emitter->cfg, edge)->exit_role == EXIT_EARLY;
  if (is_early)
    move_to(emitter, cfg_arc(emitter->cfg, edge)->last);
  else
    move_to_edge(emitter, edge);
  for (unsigned i = 0; i < held->len; i++) {
    const Site *site = held->pdata[i];
    LLVMValueRef slot = slot_of(emitter, site, i);
    LLVMValueRef count = LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(slot), slot, "");
    if (site->fits_32_bits) { // It ran at least once, so 0 stands for 2^32.
      count = LLVMBuildZExt(ir->builder, LLVMBuildSub(ir->builder, count, ir_i32(ir, 1), ""),
                            ir->i64, "");
      count = LLVMBuildAdd(ir->builder, count, ir_i64(ir, 1), "");
    }
    if (is_early)
      count = if_taken(emitter, edge, count);
    else
      LLVMBuildStore(ir->builder, LLVMConstNull(LLVMGetAllocatedType(slot)), slot);
    build_add(emitter->pass, emitter->unit, site->counter, count, ADD_WARP_SUM);
  }
}

static int hotter_first(const void *left, const void *right, void *cfg) {
  double a = cfg_arc(cfg, ((const Site *)left)->edge)->frequency;
  double b = cfg_arc(cfg, ((const Site *)right)->edge)->frequency;
  return (a < b) - (a > b);
}

void emit_sites(Pass *pass, const Unit *unit, const Member *member, const Cfg *cfg, GArray *sites) {
  g_autofree LLVMValueRef *positions = g_new0(LLVMValueRef, cfg->arcs->len);
  g_autoptr(GHashTable) held =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  Emitter emitter = {.pass = pass,
                     .unit = unit,
                     .cfg = cfg,
                     .function = member->function,
                     .has_whole_grid = is_entered_by_whole_grid(member),
                     .positions = positions,
                     .held = held};
  g_array_sort_with_data(sites, hotter_first, (void *)cfg);
  FOR_EACH (Site, site, sites) {
    emit_site(&emitter, site);
  }

  for (unsigned edge = 0; edge < cfg->arcs->len; edge++) {
    GPtrArray *leaving = g_hash_table_lookup(
        held, GUINT_TO_POINTER(graph_nest(&cfg->graph, graph_edge(&cfg->graph, edge).from)));
    if (leaving && cfg_nest(cfg, edge) == NO_LOOP)
      emit_flush(&emitter, edge, leaving);
  }

  LLVMValueRef used[2 * REGISTERS_PER_NEST];
  unsigned count = 0;
  for (unsigned i = 0; i < G_N_ELEMENTS(used); i++)
    if (emitter.slots[i % 2][i / 2])
      used[count++] = emitter.slots[i % 2][i / 2];
  if (count > 0)
    llvm_promote_to_registers(used, count);
}
