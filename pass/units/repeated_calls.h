// Merges calls that the backend would merge, if counters did not give them an effect.
#ifndef FLOPMETER_PASS_UNITS_REPEATED_CALLS_H
#define FLOPMETER_PASS_UNITS_REPEATED_CALLS_H

#include "pass.h"

void merge_repeated_calls(Pass *pass);

#endif
