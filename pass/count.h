// Joins the steps that count one function: costing, placing and emitting.
#ifndef FLOPMETER_PASS_COUNT_H
#define FLOPMETER_PASS_COUNT_H

#include "pass.h"

void count_member(Pass *pass, Unit *unit, Member *member);

#endif
