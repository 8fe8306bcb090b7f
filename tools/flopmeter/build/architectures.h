// Decides which GPUs a build is for.
#ifndef FLOPMETER_COMMAND_BUILD_ARCHITECTURES_H
#define FLOPMETER_COMMAND_BUILD_ARCHITECTURES_H

#include "build/build.h"

// Adds clang's flags for them, and returns their names, such as "sm_80".
GPtrArray *add_architectures(GPtrArray *command, DeviceKind device, const Flags *flags,
                             const char *toolkit);

#endif
