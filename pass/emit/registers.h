// Keeps each kernel's occupancy, and each recursion's depth, as they are without counters.
#ifndef FLOPMETER_PASS_EMIT_REGISTERS_H
#define FLOPMETER_PASS_EMIT_REGISTERS_H

#include "pass.h"

// Function attributes, which copies of a function inherit.
#define PLAIN_REGISTERS_ATTRIBUTE "flopmeter-plain-registers"
#define PLAIN_FRAME_ATTRIBUTE "flopmeter-plain-frame"

// Before the counters go in: sets those attributes.
void note_plain_usage(Pass *pass);
// Once the IR is final.
void keep_occupancy(Pass *pass);

#endif
