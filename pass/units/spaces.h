// Finds the address spaces that a pointer may reach. Sets of spaces have a bit for each Space.
#ifndef FLOPMETER_PASS_UNITS_SPACES_H
#define FLOPMETER_PASS_UNITS_SPACES_H

#include "pass.h"

static inline unsigned space_bit(Space space) {
  return 1u << space;
}

// The spaces that a pointer of unknown origin may reach in any unit of the module, and in one.
unsigned spaces_of_module(const Pass *pass);
unsigned spaces_of_unit(const Unit *unit, unsigned module_spaces);

// `address` is a pointer or an integer. The set is never empty.
unsigned spaces_of_access(Pass *pass, const Unit *unit, LLVMValueRef address, AccessKind kind);
// Strips offsets, leaving the value that decides the space.
LLVMValueRef pointer_base(LLVMValueRef address);

// An i1 that tells at run time whether an address is in a space. Parameters pass the test for
// global memory too.
LLVMValueRef build_space_test(const Pass *pass, LLVMValueRef address, Space space);

#endif
