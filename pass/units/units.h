// Divides the module into units.
#ifndef FLOPMETER_PASS_UNITS_UNITS_H
#define FLOPMETER_PASS_UNITS_UNITS_H

#include "pass.h"

void form_units(Pass *pass);
void unit_free(Unit *unit);
void remove_dead_code(Pass *pass);
// Whether a call's work is counted by an indirect callee, not by a member of the unit.
bool calls_indirect_callee(Pass *pass, const Unit *unit, LLVMValueRef instruction);

#endif
