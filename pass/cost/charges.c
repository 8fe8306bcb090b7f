// An access that may reach several spaces is charged to the first of them, and moved to another
// each time that a test finds it there. The usual case, global memory, then adds nothing.
#include "cost/charges.h"
#include "units/source_lines.h"
#include "units/spaces.h"
#include "units/table.h"

static void add_charge(Bill *bill, Charge added) {
  if (added.amount == 0 ||
      (bill->pass->options.source_level && !metric_is_source_level(added.metric)))
    return;
  if (added.times && LLVMIsAConstantInt(added.times)) {
    added.amount *= (int64_t)LLVMConstIntGetZExtValue(added.times);
    added.times = NULL;
  }
  added.edge = bill->edge;
  added.place = table_place(bill->pass, place_of(bill->pass, bill->member, bill->instruction));
  g_array_append_val(bill->charges, added);
}

void charge(Bill *bill, Metric metric, int64_t amount, LLVMValueRef times) {
  add_charge(bill, (Charge){.metric = metric, .amount = amount, .times = times});
}

void charge_named(Bill *bill, Metric metric, const char *label, LLVMValueRef times) {
  add_charge(bill, (Charge){.metric = metric,
                            .amount = 1,
                            .label = table_string(bill->pass, label),
                            .times = times});
}

LLVMValueRef multiply_times(const Bill *bill, LLVMValueRef left, LLVMValueRef right) {
  if (!left || !right) return left ? left : right;
  const Ir *ir = &bill->pass->ir;
  LLVMPositionBuilderBefore(ir->builder, bill->end);
  left = LLVMBuildZExtOrBitCast(ir->builder, left, ir->i64, "");
  return LLVMBuildMul(ir->builder, left, LLVMBuildZExtOrBitCast(ir->builder, right, ir->i64, ""),
                      "");
}

// Accesses at offsets from one pointer share a test. It is made on an address that is really
// used, since the base itself may lie outside the object.
static LLVMValueRef space_test(Bill *bill, LLVMValueRef address, Space space, bool always_used) {
  LLVMValueRef key = always_used ? pointer_base(address) : address;
  LLVMValueRef *tests = g_hash_table_lookup(bill->space_tests, key);
  if (!tests)
    g_hash_table_insert(bill->space_tests, key,
                        (void *)(tests = g_new0(LLVMValueRef, SPACE_GENERIC)));
  LLVMPositionBuilderBefore(bill->pass->ir.builder, bill->end);
  if (!tests[space]) tests[space] = build_space_test(&bill->pass->ir, address, space);
  return tests[space];
}

void charge_access(Bill *bill, AccessKind kind, LLVMValueRef address, int64_t bytes,
                   LLVMValueRef times) {
  if (bill->pass->options.source_level) return;
  unsigned spaces = spaces_of_access(bill->pass, bill->unit, address, kind);
  Space usual = g_bit_nth_lsf(spaces, -1);
  if (usual == SPACE_PARAMETER) return;
  charge(bill, byte_metric(usual, kind), bytes, times);
  for (Space space = usual + 1; space <= SPACE_PARAMETER; space++) {
    if (!(spaces & space_bit(space))) continue;
    LLVMValueRef there = multiply_times(bill, times, space_test(bill, address, space, !times));
    if (space != SPACE_PARAMETER) charge(bill, byte_metric(space, kind), bytes, there);
    charge(bill, byte_metric(usual, kind), -bytes, there);
  }
}
