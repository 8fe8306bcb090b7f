// Reads the few of nvcc's flags that a counted build has to know or to change.
#ifndef FLOPMETER_COMMAND_BUILD_NVCC_FLAGS_H
#define FLOPMETER_COMMAND_BUILD_NVCC_FLAGS_H

#include "cli.h"

typedef struct {
  bool is_for_cpu;          // Then `words` lacks those that name GPUs or cudart.
  GPtrArray *words;         // For nvcc.
  GPtrArray *architectures; // "sm_80" and so on.
  GPtrArray *ptxas_flags;
  GPtrArray *device_inputs; // Files that are device code already, and so do not go through cicc.
  bool names_gpus, has_lines;
  bool makes_no_host_code;
} NvccFlags;

// It includes those in NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, and unsets one that has to change.
NvccFlags read_nvcc_flags(char **words, bool is_for_cpu);

#endif
