// The code at the start of each unit.
#ifndef FLOPMETER_PASS_EMIT_PROLOGUE_H
#define FLOPMETER_PASS_EMIT_PROLOGUE_H

#include "pass.h"

void emit_prologue(Pass *pass, Unit *unit);
// The first block of the program's own code.
LLVMBasicBlockRef body_of(const Unit *unit, const Member *member);
// Builds the address, as a generic pointer, of the state of the kernel that is running this unit.
LLVMValueRef build_kernel_state(const Pass *pass, const Unit *unit);

#endif
