// What only the asm itself can know (a guard, a jump, a size or an address that it computes) is
// brought out through probes.
#include "cost/ptx_items.h"
#include "cost/asm_probes.h"

enum { NO_PROBE = -1 };

typedef struct {
  int times, address;
} ProbeNumbers;

typedef struct {
  const Ir *ir;
  const PtxCall *call;
  Purpose purpose;
  bool jumps, loops, exits;
  GArray *probes;
} Listing;

static void find_control_flow(Listing *listing) {
  FOR_EACH (PtxStatement, statement, listing->call->program->statements) {
    unsigned count;
    const PtxOperand *targets = ptx_branch_targets(statement, &count);
    listing->jumps |= count > 0;
    for (unsigned i = 0; i < count; i++)
      listing->loops |= targets[i].symbol->declaration < statement;
    listing->exits |= ptx_leaves(statement) || ptx_is(statement, "call");
  }
}

// How wide an address is, or 0 if it is in something that this asm does not declare.
static unsigned address_bits(const Listing *listing, const PtxOperand *address) {
  const PtxCall *call = listing->call;
  if (address->asm_index >= 0 && address->asm_index < (int)call->operands) {
    LLVMTypeRef type = address->asm_index < (int)call->results
                           ? ptx_call_result_type(call, address->asm_index)
                           : LLVMTypeOf(call->inputs[address->asm_index]);
    return LLVMSizeOfTypeInBits(listing->ir->layout, type);
  }
  if (!address->symbol || address->symbol->kind == SYMBOL_VARIABLE)
    return 64;
  bool is_register = address->symbol->kind == SYMBOL_REGISTER;
  return is_register ? ptx_last_type(address->symbol->declaration).bits : 0;
}

// A probe tells only of the last time that a statement ran.
static bool is_traceable(const Listing *listing, const PtxCharge *charge) {
  if (!charge->is_access || !charge->address || charge->layout == LAYOUT_OPAQUE)
    return false;
  const PtxOperand *stride = charge->tile.stride;
  bool has_stride = !stride || !stride->name || ptx_call_argument(listing->call, stride);
  return !listing->loops && !listing->exits && has_stride && address_bits(listing, charge->address);
}

static int probe_for(Listing *listing, ProbeKind kind, const PtxItem *item) {
  GArray *probes = listing->probes;
  const Probe *last = probes->len > 0 ? AT(Probe, probes, probes->len - 1) : NULL;
  if (!last || kind != PROBE_EXECUTED || last->kind != kind || last->statement != item->statement) {
    PUSH(Probe, probes, .kind = kind, .statement = item->statement, .charge = item->charge,
         .is_narrow = kind == PROBE_ADDRESS && address_bits(listing, item->charge.address) == 32);
  }
  return (int)probes->len - 1;
}

// A thread that exits takes its probes with it, so asm that may exit gets none.
static ProbeNumbers plan_item(Listing *listing, PtxItem *item) {
  const PtxCall *call = listing->call;
  const PtxCharge *charge = &item->charge;
  bool is_decision = !charge->is_access && charge->metric == METRIC_BRANCHES;
  bool conditional = listing->jumps || (item->statement->guarded && !is_decision);
  LLVMValueRef plain_factor = charge->factor_count == 1 && charge->factors[0].scale == SCALE_VALUE
                                  ? ptx_call_argument(call, charge->factors[0].operand)
                                  : NULL;
  bool scaled_inside = charge->factor_count > 0 && (conditional || !plain_factor);
  bool needs_address = charge->is_access && charge->address &&
                       (charge->space == SPACE_GENERIC || listing->purpose == FOR_TRACING);
  bool address_inside = needs_address && !ptx_call_argument(call, charge->address);
  ProbeNumbers numbers = {NO_PROBE, NO_PROBE};
  if ((listing->exits && (conditional || scaled_inside || address_inside)) ||
      (address_inside && listing->loops)) {
    return numbers;
  }

  item->is_knowable = true;
  item->times = plain_factor;
  item->address = ptx_call_argument(call, charge->address);
  if (scaled_inside)
    numbers.times = probe_for(listing, PROBE_SCALED, item);
  else if (conditional)
    numbers.times = probe_for(listing, is_decision ? PROBE_REACHED : PROBE_EXECUTED, item);
  if (address_inside)
    numbers.address = probe_for(listing, PROBE_ADDRESS, item);
  return numbers;
}

static bool is_wanted(const PtxItem *item, Purpose purpose) {
  if (item->charge.amount == 0)
    return false;
  if (purpose == FOR_TRACING)
    return item->is_traceable;
  return purpose == FOR_COUNTING || !item->charge.is_access;
}

static LLVMValueRef build_lifted_times(const Ir *ir, const PtxCall *call, const PtxCharge *charge) {
  LLVMValueRef scale = charge->factor_count ? build_factors_beside(ir, call, charge) : NULL;
  LLVMValueRef guard = call->lifted->guarded ? ptx_call_argument(call, &call->lifted->guard) : NULL;
  if (!guard)
    return scale;
  LLVMPositionBuilderBefore(ir->builder, call->call);
  if (call->lifted->guard.negated)
    guard = LLVMBuildNot(ir->builder, guard, "");
  return scale ? LLVMBuildSelect(ir->builder, guard, scale, ir_i64(ir, 0), "") : guard;
}

// All that a lifted statement reads is an argument, so it needs no probes.
static GArray *list_lifted_items(const Ir *ir, const PtxCall *call, Purpose purpose) {
  GArray *items = NEW_ARRAY(PtxItem);
  PtxCost cost = ptx_cost(call->program, call->lifted);
  for (unsigned i = 0; i < cost.count; i++) {
    const PtxCharge *charge = &cost.charges[i];
    PtxItem item = {call->lifted, *charge, .is_knowable = true,
                    .is_traceable = is_traceable(&(Listing){ir, call}, charge),
                    .address = ptx_call_argument(call, charge->address)};
    for (unsigned j = 0; j < charge->factor_count; j++)
      item.is_knowable &= ptx_call_argument(call, charge->factors[j].operand) != NULL;
    item.is_traceable &= item.is_knowable;
    if (!is_wanted(&item, purpose))
      continue;
    if (!item.address)
      item.address = ir_i64(ir, 0);
    if (item.is_knowable)
      item.times = build_lifted_times(ir, call, charge);
    g_array_append_val(items, item);
  }
  return items;
}

GArray *list_ptx_items(const Ir *ir, PtxCall *call, Purpose purpose) {
  if (call->lifted)
    return list_lifted_items(ir, call, purpose);
  g_autoptr(GArray) probes = NEW_ARRAY(Probe);
  g_autoptr(GArray) numbers = NEW_ARRAY(ProbeNumbers);
  GArray *items = NEW_ARRAY(PtxItem);
  Listing listing = {.ir = ir, .call = call, .purpose = purpose, .probes = probes};
  find_control_flow(&listing);

  bool past_exit = false;
  FOR_EACH (PtxStatement, statement, call->program->statements) {
    PtxCost cost = ptx_cost(call->program, statement);
    for (unsigned i = 0; i < cost.count; i++) {
      PtxItem item = {statement, cost.charges[i],
                      .is_traceable = is_traceable(&listing, &cost.charges[i])};
      if (!is_wanted(&item, purpose))
        continue;
      ProbeNumbers planned = {NO_PROBE, NO_PROBE};
      if (!past_exit)
        planned = plan_item(&listing, &item);
      g_array_append_val(items, item);
      g_array_append_val(numbers, planned);
    }
    past_exit |= ptx_leaves(statement);
  }

  if (probes->len > 0)
    add_probes(ir, call, probes);
  for (unsigned i = 0; i < items->len; i++) {
    PtxItem *item = AT(PtxItem, items, i);
    ProbeNumbers planned = *AT(ProbeNumbers, numbers, i);
    if (planned.times != NO_PROBE)
      item->times = AT(Probe, probes, planned.times)->value;
    if (planned.address != NO_PROBE)
      item->address = AT(Probe, probes, planned.address)->value;
  }
  return items;
}
