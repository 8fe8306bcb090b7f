// Decides which of the user's lines an instruction is booked to.
#ifndef FLOPMETER_PASS_UNITS_SOURCE_LINES_H
#define FLOPMETER_PASS_UNITS_SOURCE_LINES_H

#include "pass.h"

// The innermost of the user's own lines that the instruction was inlined into or called from.
Place place_of(Pass *pass, const Member *member, LLVMValueRef instruction);
// Whether a function comes from a system header or has no line table.
bool is_library_function(Pass *pass, LLVMValueRef function);

#endif
