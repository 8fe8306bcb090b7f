// Questions about units; form_units in pass.h makes them.
#ifndef FLOPMETER_PASS_UNITS_UNITS_H
#define FLOPMETER_PASS_UNITS_UNITS_H

#include "pass.h"

void unit_free(Unit *unit);
void remove_dead_code(Pass *pass);
// Whether a call's work is counted by a guest, not by a member of the unit.
bool calls_guest(const Pass *pass, const Unit *unit, LLVMValueRef instruction);

#endif
