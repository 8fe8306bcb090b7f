// Builds the cost table: how to get from a unit's counters to its metrics.
#ifndef FLOPMETER_PASS_UNITS_TABLE_H
#define FLOPMETER_PASS_UNITS_TABLE_H

#include "pass.h"

void table_open(Pass *pass);
void table_close(Pass *pass);

// Index 0 is the empty string.
unsigned table_string(Pass *pass, const char *text);
unsigned table_demangled(Pass *pass, const char *symbol);
unsigned table_place(Pass *pass, Place place);

Count table_counter(Unit *unit);
Count table_sum(Unit *unit, const GArray *terms);

// Free with buffer_clear.
Buffer table_encode(Pass *pass);

#endif
