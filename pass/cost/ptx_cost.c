// Charges inline asm and NVVM intrinsics from the PTX cost table.
#include "cost/ptx_cost.h"
#include "cost/ptx_items.h"

// Whether it moves data through the caches or shared memory, where --detail would want to see it.
static bool is_memory_traffic(const PtxCharge *cost) {
  if (cost->is_access)
    return cost->space <= SPACE_SHARED || cost->space == SPACE_GENERIC;
  return cost->metric == METRIC_TEXTURE_FETCHES || cost->metric == METRIC_SURFACE_LOAD ||
         cost->metric == METRIC_SURFACE_STORE;
}

static void charge_item(Costing *costing, const PtxItem *item) {
  const PtxCharge *cost = &item->charge;
  if (costing->pass->options.detail && is_memory_traffic(cost) && !item->is_traceable)
    charge(costing, METRIC_UNTRACED_ACCESSES, 1, cost->factor_count ? NULL : item->times);
  if (!item->is_knowable || (!cost->is_access && cost->metric == METRIC_UNKNOWN_OPS)) {
    g_autofree char *mnemonic = ptx_mnemonic(item->statement);
    charge_named(costing, METRIC_UNKNOWN_OPS, mnemonic, item->times);
  } else if (cost->is_access && cost->space == SPACE_GENERIC) {
    charge_access(costing, cost->access, item->address, (int64_t)cost->amount, item->times);
  } else {
    charge(costing, cost->is_access ? byte_metric(cost->space, cost->access) : cost->metric,
           (int64_t)cost->amount, item->times);
  }
}

void cost_ptx(Costing *costing) {
  Pass *pass = costing->pass;
  g_autoptr(PtxCall) call = pass_read_ptx(pass, costing->instruction);
  if (!call->program) {
    g_autofree char *label = g_strconcat("unreadable inline PTX, ", call->error, NULL);
    charge_named(costing, METRIC_UNKNOWN_OPS, label, NULL);
    return;
  }
  // The call may be freed, and its address could come back as another value.
  g_hash_table_remove(pass->pointer_spaces, call->call);
  g_autoptr(GArray) items =
      list_ptx_items(&pass->ir, call, pass->options.source_level ? FOR_SOURCE_LEVEL : FOR_COUNTING);
  costing->instruction = call->call;
  FOR_EACH (PtxItem, item, items) {
    charge_item(costing, item);
  }
}
