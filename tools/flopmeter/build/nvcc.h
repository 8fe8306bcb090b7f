// Runs nvcc with all that a counted build needs.
#ifndef FLOPMETER_COMMAND_BUILD_NVCC_H
#define FLOPMETER_COMMAND_BUILD_NVCC_H

#include "build/options.h"

typedef struct {
  const BuildOptions *options; // NULL builds without counters.
  DeviceKind device;
  int architecture;              // Of the GPU to build for if the flags name none. May be 0.
  const char *nvcc;              // NULL to look for it.
  const char *output, *activity; // Either may be NULL.
} NvccBuild;

// Returns nvcc's exit status.
int build_with_nvcc(const NvccBuild *build, char **words);

#endif
