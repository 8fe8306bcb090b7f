// The instructions that add to a counter in device memory. None of them splits a block.
#ifndef FLOPMETER_PASS_EMIT_ADD_H
#define FLOPMETER_PASS_EMIT_ADD_H

#include "pass.h"

typedef enum {
  ADD_EACH_THREAD, // For amounts that are mostly 0, or that ptxas can see are equal: it then sums
                   // them.
  ADD_WARP_SUM     // For amounts that may differ between lanes.
} AddStyle;

// Given a place in a kernel's own state, its address as an i64 in the replica that this launch
// uses.
LLVMValueRef build_in_replica(const Pass *pass, const Unit *unit, LLVMValueRef place);
// The address, as an i64, of a counter in this multiprocessor's shard.
LLVMValueRef build_counter_address(Pass *pass, const Unit *unit, unsigned counter);
void build_add(Pass *pass, const Unit *unit, unsigned counter, LLVMValueRef amount, AddStyle style);

#endif
