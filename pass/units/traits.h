// Finds the instructions that change how a function must be counted.
#ifndef FLOPMETER_PASS_UNITS_TRAITS_H
#define FLOPMETER_PASS_UNITS_TRAITS_H

#include "pass.h"

// A call has the traits of all that it may run. It is valid once find_traits has run on the unit.
Traits instruction_traits(Pass *pass, LLVMValueRef instruction);
// Sets those of each member, which include its callees'.
void find_traits(Pass *pass, Unit *unit);

static inline bool unit_has(const Unit *unit, Traits traits) {
  return ((const Member *)unit->members->pdata[0])->traits & traits;
}

// Whether every thread of a launch enters it once, so that one of them can count for all.
static inline bool is_entered_by_whole_grid(const Member *member) {
  return ir_is_kernel(member->function) && !(member->traits & CANCELS_BLOCKS);
}

#endif
