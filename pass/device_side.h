// The steps for the device side of a file, be it the compiler's IR or lifted PTX.
#ifndef FLOPMETER_PASS_DEVICE_SIDE_H
#define FLOPMETER_PASS_DEVICE_SIDE_H

#include "pass.h"

// Reports what cannot be counted at any level.
void check_device(Pass *pass);
void instrument_device(Pass *pass);
// Whether that has added a header and a drain, for the host side to register.
bool has_counters(const Pass *pass);
// Holds registers and stacks to what they were. It needs the IR that the backend will get.
void keep_resources(Pass *pass);

#endif
