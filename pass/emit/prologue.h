// Questions about the code that emit_prologue puts at the start of a unit.
#ifndef FLOPMETER_PASS_EMIT_PROLOGUE_H
#define FLOPMETER_PASS_EMIT_PROLOGUE_H

#include "pass.h"

// The first block of the program's own code.
LLVMBasicBlockRef body_of(const Unit *unit, const Member *member);
// Builds the address, as a generic pointer, of the state of the kernel that is running this unit.
LLVMValueRef host_state(const Pass *pass, const Unit *unit);

#endif
