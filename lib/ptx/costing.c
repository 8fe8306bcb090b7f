// Adds charges to an instruction's cost.
#include "costing.h"

PtxCharge *add_cost(Costing *costing, Metric metric, uint64_t amount) {
  g_assert(costing->cost.count < G_N_ELEMENTS(costing->cost.charges));
  PtxCharge *added = &costing->cost.charges[costing->cost.count++];
  *added = (PtxCharge){.metric = metric, .amount = amount};
  return added;
}

PtxCharge *add_access_cost(Costing *costing, AccessKind access, Space space, uint64_t bytes) {
  PtxCharge *added = add_cost(costing, 0, bytes);
  added->is_access = true;
  added->access = access;
  added->space = space;
  FOR_EACH (PtxOperand, operand, costing->statement->operands) {
    if (operand->address && !added->address)
      added->address = operand;
  }
  return added;
}

static uint64_t field_of(uint64_t value, PtxField field) {
  return value >> field.shift & ((1ull << field.width) - 1);
}

uint64_t ptx_factor_value(const PtxFactor *factor, uint64_t operand) {
  switch (factor->scale) {
  case SCALE_VALUE:
    return operand;
  case SCALE_SIXTEENTHS:
    return operand / 16;
  case SCALE_UNLESS:
    return !operand;
  case SCALE_SET_BITS:
    return __builtin_popcount((uint16_t)operand);
  case SCALE_FIELDS:
    break;
  }
  uint64_t product = factor->accepted >> field_of(operand, factor->selector) & 1;
  for (size_t i = 0; i < G_N_ELEMENTS(factor->fields); i++)
    if (factor->fields[i].width)
      product *= field_of(operand, factor->fields[i]);
  return product;
}

bool scale_by_factor(PtxCharge *scaled, PtxFactor factor) {
  if (!factor.operand)
    return false;
  g_assert(scaled->factor_count < G_N_ELEMENTS(scaled->factors));
  if (factor.operand->name)
    scaled->factors[scaled->factor_count++] = factor;
  else
    scaled->amount *= ptx_factor_value(&factor, factor.operand->value);
  return true;
}

bool scale_cost(PtxCharge *scaled, const PtxOperand *by, PtxScale how) {
  return scale_by_factor(scaled, (PtxFactor){by, how});
}
