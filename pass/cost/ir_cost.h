// What a function's instructions cost.
#ifndef FLOPMETER_PASS_COST_IR_COST_H
#define FLOPMETER_PASS_COST_IR_COST_H

#include "cost/charges.h"

// What a function does before its first instruction.
void cost_entry(Costing *costing);
// This may replace costing->instruction with inline PTX that reports more of what it did.
void cost_instruction(Costing *costing);

#endif
