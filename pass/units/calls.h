// Sorts calls into the kinds that the pass treats differently.
#ifndef FLOPMETER_PASS_UNITS_CALLS_H
#define FLOPMETER_PASS_UNITS_CALLS_H

#include "pass.h"

typedef enum {
  CALL_NONE,
  CALL_PTX,       // Inline asm, or an NVVM intrinsic.
  CALL_INTRINSIC, // Any other intrinsic.
  CALL_SYSTEM,    // printf, malloc and the like, which the driver provides.
  CALL_MATH,      // A maths function at --level source.
  CALL_DIRECT,    // A function whose body is here and cannot be replaced at link time.
  CALL_OPEN       // Through a pointer, or to another object.
} CallKind;

CallKind call_kind(Pass *pass, LLVMValueRef instruction);
// Whether the thread may end, or the function return, inside an instruction of the unit.
bool call_may_exit(Pass *pass, const Unit *unit, LLVMValueRef instruction);

#endif
