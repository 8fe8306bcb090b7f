// What inline PTX and NVVM intrinsics cost.
#ifndef FLOPMETER_PASS_COST_PTX_COST_H
#define FLOPMETER_PASS_COST_PTX_COST_H

#include "cost/charges.h"

// This may replace costing->instruction.
void cost_ptx(Costing *costing);

#endif
