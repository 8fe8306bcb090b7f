// What the rules for costs share. A rule returns false if its instruction has no known cost.
#ifndef FLOPMETER_PTX_COSTING_H
#define FLOPMETER_PTX_COSTING_H

#include "ptx/cost.h"

typedef struct Opcode Opcode;

typedef struct {
  const PtxProgram *program;
  const PtxStatement *statement;
  const Opcode *opcode;
  PtxCost cost;
} Costing;

PtxCharge *add_cost(Costing *costing, Metric metric, uint64_t amount);
PtxCharge *add_access_cost(Costing *costing, AccessKind access, Space space, uint64_t bytes);
// These return false if the operand is missing. A constant one goes into the amount at once.
bool scale_by_factor(PtxCharge *scaled, PtxFactor factor);
bool scale_cost(PtxCharge *scaled, const PtxOperand *by, PtxScale how);

#endif
