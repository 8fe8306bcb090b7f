// Reads a compiler's command line, be it meant for clang++ or for nvcc.
#ifndef FLOPMETER_COMMAND_BUILD_FLAGS_H
#define FLOPMETER_COMMAND_BUILD_FLAGS_H

#include "cli.h"

typedef enum { SETTING_DEFAULT, SETTING_OFF, SETTING_ON } Setting;

// How device code is to compute. Fast maths only changes the defaults.
typedef struct {
  bool is_fast;
  Setting flushes_denormals, fuses, divides_precisely, roots_precisely;
} Maths;

typedef struct {
  GPtrArray *words;               // For clang, with the input files in their places.
  GPtrArray *architectures;       // "sm_80" and so on; these are not among the words.
  GPtrArray *inputs, *host_files; // The words that are files, and those of them that are C or C++.
  const char *output;             // Not among the words.
  const char *toolkit;
  Maths maths;                       // Not among the words.
  bool names_gpus, wants_later_gpus; // The latter: as nvcc would serve them, with PTX.
  bool links, links_device_only, relocatable;
  bool has_optimisation, has_debug_info, has_cudart, has_clang_fast_maths, checks_control_flow;
  bool forces_language, all_is_cuda; // By clang's -x, and by nvcc's.
  bool forwards_to_host;             // Flags that nvcc lacks are meant for the host compiler.
} Flags;

bool is_source(const char *word);
// Ends the command, naming the flag, if there is one that clang cannot honour.
Flags read_flags(char **words);

#endif
