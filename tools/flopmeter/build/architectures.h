// Decides which GPUs a build is for.
#ifndef FLOPMETER_COMMAND_BUILD_ARCHITECTURES_H
#define FLOPMETER_COMMAND_BUILD_ARCHITECTURES_H

#include "build/build.h"

// Adds clang's flags for them, and returns their names, such as "sm_80".
GPtrArray *add_architectures(GPtrArray *command, DeviceKind device, const Flags *flags,
                             const char *toolkit);
// The CPU device is an sm_80, and takes the code that such a GPU would, or else the nearest.
char *architecture_for_cpu(const GPtrArray *wanted);

#endif
