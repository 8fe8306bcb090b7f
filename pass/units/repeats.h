// Merges instructions that the backend would merge, so that they count once.
#ifndef FLOPMETER_PASS_UNITS_REPEATS_H
#define FLOPMETER_PASS_UNITS_REPEATS_H

#include "pass.h"

void merge_repeats(Pass *pass);

#endif
