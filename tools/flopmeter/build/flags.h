// Reads a compiler's command line, be it meant for clang++ or for nvcc.
#ifndef FLOPMETER_FLAGS_H
#define FLOPMETER_FLAGS_H

#include "cli.h"

typedef struct {
  GPtrArray *words;               // For clang, with the input files in their places.
  GPtrArray *architectures;       // "sm_80" and so on; these are not among the words.
  GPtrArray *inputs, *host_files; // The words that are files, and those of them that are C or C++.
  const char *output;             // Not among the words.
  const char *toolkit;
  bool links, links_device_only, has_optimisation, has_debug_info, has_cudart, relocatable,
      forces_language;
} Flags;

bool is_source(const char *word);
// Ends the command, naming the flag, if there is one that clang cannot honour.
Flags read_flags(char **words);

#endif
