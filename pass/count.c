// Counts one function. What enters a block leaves it, so only the edges outside a spanning tree
// need counters, and the tree gets the edges that would cost most to count. In
//
//     if (c) A; else B;
//     C;
//
// counters for the entry and for A are enough: B is entry - A, and C is entry. Those sums go in the
// cost table, with what one run of each block costs, and are worked out on the host.
#include "count.h"
#include "cost/charges.h"
#include "cost/ir_cost.h"
#include "emit/prologue.h"
#include "emit/sites.h"
#include "graph/flow.h"
#include "place/early_exits.h"
#include "place/frequency.h"
#include "units/calls.h"
#include "units/table.h"
#include "units/traits.h"
#include "units/units.h"
#include <math.h>

typedef struct {
  Pass *pass;
  Unit *unit;
  Member *member;
  Cfg cfg;
  Count *counts; // For each edge.
  GArray *sites;
} Counting;

static Count add_counter(Counting *counting, Site site) {
  Count count = table_counter(counting->unit);
  site.counter = count.index;
  g_array_append_val(counting->sites, site);
  return count;
}

static void count_every_segment(Counting *counting) {
  for (unsigned edge = 0; edge < counting->cfg.arcs->len; edge++)
    if (cfg_arc(&counting->cfg, edge)->kind == ARC_SEGMENT)
      counting->counts[edge] = add_counter(counting, (Site){.edge = edge});
}

static void count_chords(Counting *counting, Planner *planner) {
  const Graph *graph = &counting->cfg.graph;
  Unit *unit = counting->unit;
  // A callee is entered as often as it is called, unless some of those calls are its own.
  bool is_root = counting->member->function == unit->root,
       entry_is_known = is_root || !counting->member->is_recursive;
  g_autofree double *prices = g_new(double, graph->edges->len);
  for (unsigned edge = 0; edge < graph->edges->len; edge++)
    prices[edge] = plan_price(planner, edge);
  prices[ENTRY_ARC] = entry_is_known ? -1 : INFINITY;

  g_auto(FlowTree) tree = flow_tree(graph, prices);
  if (entry_is_known) {
    counting->counts[ENTRY_ARC] =
        is_root ? (Count){.index = ENTRY_COUNTER} : table_sum(unit, counting->member->calls);
  }
  for (unsigned edge = ENTRY_ARC + 1; edge < graph->edges->len; edge++) {
    if (!tree.is_chord[edge])
      continue;
    counting->counts[edge] = table_counter(unit);
    plan_sites(planner, edge, counting->counts[edge].index, counting->sites);
  }

  g_autoptr(GArray) edges = NEW_ARRAY(FlowTerm);
  g_autoptr(GArray) terms = NEW_ARRAY(Term);
  FOR_EACH (FlowStep, step, tree.steps) {
    flow_terms(graph, *step, edges);
    g_array_set_size(terms, 0);
    FOR_EACH (FlowTerm, term, edges) {
      PUSH(Term, terms, counting->counts[term->edge], term->negative);
    }
    counting->counts[step->edge] = table_sum(unit, terms);
  }
}

// Each segment's instructions are listed first, since costing adds some of its own.
static void cost_segment(Counting *counting, Costing *costing, unsigned edge, unsigned number) {
  Pass *pass = counting->pass;
  Arc *arc = cfg_arc(&counting->cfg, edge);
  g_autoptr(GPtrArray) instructions = g_ptr_array_new();
  for (LLVMValueRef at = arc->first; at != arc->last; at = LLVMGetNextInstruction(at))
    g_ptr_array_add(instructions, at);
  g_ptr_array_add(instructions, arc->last);

  costing->edge = edge;
  costing->end = arc->last;
  costing->instruction = arc->last;
  g_hash_table_remove_all(costing->space_tests);
  if (pass->options.blocks) {
    g_autofree char *label =
        g_strdup_printf("%s#%u", (char *)pass->strings->pdata[counting->member->name], number);
    charge_named(costing, METRIC_BLOCK_RUNS, label, NULL);
  }
  if (counting->unit->is_indirect_callee && number == 0)
    charge(costing, METRIC_OPEN_CALLS, -1, NULL);
  if (number == 0)
    cost_entry(costing);
  for (unsigned i = 0; i < instructions->len; i++) {
    costing->instruction = instructions->pdata[i];
    cost_instruction(costing);
    if (i == 0)
      arc->first = costing->instruction;
  }
}

static GArray *cost_segments(Counting *counting) {
  g_autoptr(GHashTable) space_tests = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Costing costing = {.pass = counting->pass,
                     .unit = counting->unit,
                     .member = counting->member,
                     .charges = NEW_ARRAY(Charge),
                     .space_tests = space_tests};
  for (unsigned edge = 0, number = 0; edge < counting->cfg.arcs->len; edge++)
    if (cfg_arc(&counting->cfg, edge)->kind == ARC_SEGMENT)
      cost_segment(counting, &costing, edge, number++);
  return costing.charges;
}

// Charges in a segment that share a run-time multiplier share a counter.
static void book_charges(Counting *counting, const GArray *charges) {
  g_autoptr(GHashTable) counters = g_hash_table_new(NULL, NULL);
  unsigned segment = 0;
  FOR_EACH (Charge, charge, charges) {
    if (charge->edge != segment)
      g_hash_table_remove_all(counters);
    segment = charge->edge;
    Count count = counting->counts[segment];
    if (charge->times) {
      count = (Count){.index = GPOINTER_TO_UINT(g_hash_table_lookup(counters, charge->times))};
      if (!count.index)
        count = add_counter(counting, (Site){.edge = segment, .amount = charge->times});
      g_hash_table_insert(counters, charge->times, GUINT_TO_POINTER(count.index));
    }
    PUSH(Cost, counting->unit->costs, count, charge->metric, charge->amount, charge->place,
         charge->label);
  }
}

// Tells callees how often they were called, and indirect callees whose kernel this is.
static void visit_calls(Counting *counting) {
  Pass *pass = counting->pass;
  for (unsigned edge = 0; edge < counting->cfg.arcs->len; edge++) {
    const Arc *arc = cfg_arc(&counting->cfg, edge);
    if (arc->kind != ARC_SEGMENT)
      continue;
    for (LLVMValueRef at = arc->first; at;
         at = at == arc->last ? NULL : LLVMGetNextInstruction(at)) {
      if (calls_indirect_callee(pass, counting->unit, at)) {
        LLVMPositionBuilderBefore(pass->ir.builder, at);
        ir_call(&pass->ir, "flopmeter_announce_kernel", pass->ir.nothing,
                VALUES(pass->running, build_kernel_state(pass, counting->unit)));
      } else if (call_kind(pass, at) == CALL_DIRECT) {
        Member *callee = g_hash_table_lookup(pass->members, ir_callee(at));
        g_assert(callee != NULL); // Each unit has its own copy of all that it calls directly.

        PUSH(Term, callee->calls, counting->counts[edge], false);
      }
    }
  }
}

void count_member(Pass *pass, Unit *unit, Member *member) {
  Counting counting = {.pass = pass,
                       .unit = unit,
                       .member = member,
                       .cfg = cfg_build(pass, unit, body_of(unit, member)),
                       .sites = NEW_ARRAY(Site)};
  estimate_frequencies(&counting.cfg);
  mark_early_exits(pass, &counting.cfg);
  counting.counts = g_new0(Count, counting.cfg.arcs->len);
  if (member->function == unit->root)
    PUSH(Site, counting.sites, .counter = ENTRY_COUNTER, .edge = ENTRY_ARC);

  g_autoptr(GArray) charges = cost_segments(&counting);
  g_autoptr(Planner) planner = planner_new(&counting.cfg, is_entered_by_whole_grid(member));
  if (pass->options.oracle)
    count_every_segment(&counting);
  else
    count_chords(&counting, planner);
  book_charges(&counting, charges);
  visit_calls(&counting);
  emit_sites(pass, unit, member, &counting.cfg, counting.sites);

  g_array_unref(counting.sites);
  g_free(counting.counts);
  cfg_clear(&counting.cfg);
}
