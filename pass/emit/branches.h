// Tells, before a block's end, which way a thread will go. The code goes where the builder is.
#ifndef FLOPMETER_PASS_EMIT_BRANCHES_H
#define FLOPMETER_PASS_EMIT_BRANCHES_H

#include "pass.h"

// An i64 that is the same for threads that go to the same block.
LLVMValueRef build_branch_target(const Ir *ir, LLVMValueRef terminator);
// An i1, for a branch or switch with several targets.
LLVMValueRef build_goes_to(const Ir *ir, LLVMValueRef terminator, LLVMBasicBlockRef target);

#endif
