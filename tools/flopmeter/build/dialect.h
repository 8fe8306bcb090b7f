// Makes clang treat CUDA code as nvcc does.
#ifndef FLOPMETER_COMMAND_BUILD_DIALECT_H
#define FLOPMETER_COMMAND_BUILD_DIALECT_H

#include "build/flags.h"

// `architectures` are those that are built for, such as "sm_80".
void add_nvcc_dialect(GPtrArray *command, const Flags *flags, const char *toolkit,
                      const GPtrArray *architectures);

#endif
