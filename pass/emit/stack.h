// Tells the runtime how much more stack recursive code needs now that it counts.
#ifndef FLOPMETER_PASS_EMIT_STACK_H
#define FLOPMETER_PASS_EMIT_STACK_H

#include "pass.h"

// Once the IR is final, and after keep_occupancy.
void record_stack_growth(Pass *pass);

#endif
