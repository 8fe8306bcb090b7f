// Charges inline asm and NVVM intrinsics from the PTX cost table. What only the asm itself can
// know (a guard, a jump, a size or an address that it computes) is brought out through probes.
#include "asm_probes.h"
#include "calls.h"
#include "charges.h"
#include "detail.h"

enum { NO_PROBE = -1 };

typedef struct {
  const PtxStatement *statement;
  PtxCharge charge;
  int times_probe, address_probe;
  bool knowable;
} Item;

typedef struct {
  bool jumps, loops, exits;
} Control;

static Control control_of(const PtxProgram *program) {
  Control control = {0};
  FOR_EACH (PtxStatement, statement, program->statements) {
    unsigned count;
    const PtxOperand *targets = ptx_branch_targets(statement, &count);
    control.jumps |= count > 0;
    for (unsigned i = 0; i < count; i++)
      control.loops |= targets[i].symbol->declaration < statement;
    control.exits |= statement_exits(statement) || ptx_is(statement, "call");
  }
  return control;
}

static int probe_for(GArray *probes, ProbeKind kind, const Item *item) {
  const Probe *last = probes->len > 0 ? AT(Probe, probes, probes->len - 1) : NULL;
  if (!last || kind != PROBE_EXECUTED || last->kind != kind || last->statement != item->statement)
    PUSH(Probe, probes, .kind = kind, .statement = item->statement, .charge = item->charge);
  return (int)probes->len - 1;
}

// A thread that exits takes its probes with it, so asm that may exit gets none.
static void plan_item(const PtxCall *call, Control control, GArray *probes, Item *item) {
  const PtxCharge *charge = &item->charge;
  bool is_decision = !charge->is_access && charge->metric == METRIC_BRANCHES;
  bool conditional = control.jumps || (item->statement->guarded && !is_decision);
  bool scaled_inside = charge->scale_by && (conditional || charge->scale != SCALE_VALUE ||
                                            !ptx_call_argument(call, charge->scale_by));
  bool address_inside = charge->is_access && charge->space == SPACE_GENERIC &&
                        !ptx_call_argument(call, charge->address);
  if ((control.exits && (conditional || scaled_inside || address_inside)) ||
      (address_inside && control.loops))
    return;
  item->knowable = true;
  if (scaled_inside)
    item->times_probe = probe_for(probes, PROBE_SCALED, item);
  else if (conditional)
    item->times_probe = probe_for(probes, is_decision ? PROBE_REACHED : PROBE_EXECUTED, item);
  if (address_inside) item->address_probe = probe_for(probes, PROBE_ADDRESS, item);
}

static GArray *plan_items(const Bill *bill, const PtxCall *call, GArray *probes) {
  GArray *items = NEW_ARRAY(Item);
  Control control = control_of(call->program);
  bool past_exit = false;
  FOR_EACH (PtxStatement, statement, call->program->statements) {
    PtxCost cost = ptx_cost(call->program, statement);
    for (unsigned i = 0; i < cost.count; i++) {
      Item item = {statement, cost.charges[i], NO_PROBE, NO_PROBE, false};
      if (item.charge.is_access && bill->pass->options.source_level) continue;
      if (!past_exit) plan_item(call, control, probes, &item);
      g_array_append_val(items, item);
    }
    past_exit |= statement_exits(statement);
  }
  return items;
}

static void charge_item(Bill *bill, const PtxCall *call, const GArray *probes, const Item *item) {
  const PtxCharge *cost = &item->charge;
  LLVMValueRef times = item->times_probe != NO_PROBE ? AT(Probe, probes, item->times_probe)->value
                                                     : ptx_call_argument(call, cost->scale_by);
  bool is_traced_space =
      cost->is_access && (cost->space <= SPACE_SHARED || cost->space == SPACE_GENERIC);
  if (bill->pass->options.detail && is_traced_space &&
      !detail_can_trace(call, item->statement, cost))
    charge(bill, METRIC_UNTRACED_ACCESSES, 1, cost->scale_by ? NULL : times);
  if (!item->knowable || (!cost->is_access && cost->metric == METRIC_UNKNOWN_OPS)) {
    g_autofree char *mnemonic = ptx_mnemonic(item->statement);
    charge_named(bill, METRIC_UNKNOWN_OPS, mnemonic, item->knowable ? times : NULL);
  } else if (!cost->is_access || cost->space != SPACE_GENERIC) {
    charge(bill, cost->is_access ? byte_metric(cost->space, cost->access) : cost->metric,
           (int64_t)cost->amount, times);
  } else {
    LLVMValueRef address = item->address_probe != NO_PROBE
                               ? AT(Probe, probes, item->address_probe)->value
                               : ptx_call_argument(call, cost->address);
    charge_access(bill, cost->access, address, (int64_t)cost->amount, times);
  }
}

void cost_ptx(Bill *bill) {
  g_autoptr(PtxCall) call = ptx_call_read(bill->pass->spellings, bill->instruction);
  if (!call->program) {
    g_autofree char *label = g_strconcat("unreadable inline PTX, ", call->error, NULL);
    charge_named(bill, METRIC_UNKNOWN_OPS, label, NULL);
    return;
  }
  g_autoptr(GArray) probes = NEW_ARRAY(Probe);
  g_autoptr(GArray) items = plan_items(bill, call, probes);
  if (probes->len > 0) {
    // The old call is about to be freed, and its address could come back as another value.
    g_hash_table_remove(bill->pass->pointer_spaces, call->call);
    add_probes(&bill->pass->ir, call, probes);
    bill->instruction = call->call;
  }
  FOR_EACH (Item, item, items) charge_item(bill, call, probes, item);
}
