// Runs clang with all that a counted build needs.
#ifndef FLOPMETER_COMMAND_BUILD_BUILD_H
#define FLOPMETER_COMMAND_BUILD_BUILD_H

#include "build/flags.h"
#include "build/options.h"

#define TRY_NVCC "If it is written for nvcc, add --compiler nvcc"

// With no options it builds without counters. Returns the compiler's exit status.
int build(const BuildOptions *options, DeviceKind device, Flags *flags, const char *activity);

#endif
