// Keeps each kernel at the occupancy of its plain build.
#ifndef FLOPMETER_PASS_EMIT_REGISTERS_H
#define FLOPMETER_PASS_EMIT_REGISTERS_H

#include "pass.h"

// Before counting: each kernel's name to its registers. NULL if no GPU will run the module.
GHashTable *measure_plain_registers(Pass *pass);
void keep_occupancy(Pass *pass, GHashTable *plain);

#endif
