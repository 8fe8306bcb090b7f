// An access that may reach several spaces is charged to the first of them, and moved to another
// each time that a test finds it there. The usual case, global memory, then adds nothing.
#include "cost/charges.h"
#include "units/source_lines.h"
#include "units/spaces.h"
#include "units/table.h"

static void add_charge(Costing *costing, Charge added) {
  if (added.amount == 0 ||
      (costing->pass->options.source_level && !metric_has(added.metric, AT_SOURCE_LEVEL))) {
    return;
  }
  if (added.times && LLVMIsAConstantInt(added.times)) {
    added.amount *= (int64_t)LLVMConstIntGetZExtValue(added.times);
    added.times = NULL;
  }
  added.edge = costing->edge;
  added.place =
      table_place(costing->pass, place_of(costing->pass, costing->member, costing->instruction));
  g_array_append_val(costing->charges, added);
}

void charge(Costing *costing, Metric metric, int64_t amount, LLVMValueRef times) {
  add_charge(costing, (Charge){.metric = metric, .amount = amount, .times = times});
}

void charge_named(Costing *costing, Metric metric, const char *label, LLVMValueRef times) {
  add_charge(costing, (Charge){.metric = metric,
                               .amount = 1,
                               .label = table_string(costing->pass, label),
                               .times = times});
}

// Either may be NULL for 1.
static LLVMValueRef multiply_times(const Costing *costing, LLVMValueRef left, LLVMValueRef right) {
  if (!left || !right)
    return left ? left : right;
  const Ir *ir = &costing->pass->ir;
  LLVMPositionBuilderBefore(ir->builder, costing->end);
  left = LLVMBuildZExtOrBitCast(ir->builder, left, ir->i64, "");
  return LLVMBuildMul(ir->builder, left, LLVMBuildZExtOrBitCast(ir->builder, right, ir->i64, ""),
                      "");
}

// Accesses at offsets from one pointer share a test. It is made on an address that is really
// used, since the base itself may lie outside the object.
static LLVMValueRef space_test(Costing *costing, LLVMValueRef address, Space space,
                               bool always_used) {
  LLVMValueRef key = always_used ? pointer_base(address) : address;
  LLVMValueRef *tests = g_hash_table_lookup(costing->space_tests, key);
  if (!tests) {
    tests = g_new0(LLVMValueRef, SPACE_GENERIC);
    g_hash_table_insert(costing->space_tests, key, (void *)tests);
  }
  LLVMPositionBuilderBefore(costing->pass->ir.builder, costing->end);
  if (!tests[space])
    tests[space] = build_space_test(costing->pass, address, space);
  return tests[space];
}

void charge_access(Costing *costing, AccessKind kind, LLVMValueRef address, int64_t bytes,
                   LLVMValueRef times) {
  if (costing->pass->options.source_level)
    return;
  unsigned spaces = spaces_of_access(costing->pass, costing->unit, address, kind);
  g_assert(spaces != 0 && !(spaces & space_bit(SPACE_GENERIC)));
  Space usual = g_bit_nth_lsf(spaces, -1);
  if (usual == SPACE_PARAMETER)
    return;
  charge(costing, byte_metric(usual, kind), bytes, times);
  for (Space space = usual + 1; space <= SPACE_PARAMETER; space++) {
    if (!(spaces & space_bit(space)))
      continue;
    LLVMValueRef there =
        multiply_times(costing, times, space_test(costing, address, space, !times));
    if (space != SPACE_PARAMETER)
      charge(costing, byte_metric(space, kind), bytes, there);
    charge(costing, byte_metric(usual, kind), -bytes, there);
  }
}
