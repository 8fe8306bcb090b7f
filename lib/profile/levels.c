// Their names, for options, columns and sentences.
#include "profile/levels.h"
#include "profile/format.h"
#include <stddef.h>

const char *const level_names[] = {
    [LEVEL_OPTIMISED] = "optimised", [LEVEL_SOURCE] = "source", [LEVEL_PTX] = "ptx", NULL};

const char *const level_phrases[] = {[LEVEL_OPTIMISED] = "in the optimised LLVM IR",
                                     [LEVEL_SOURCE] = "as written in the source",
                                     [LEVEL_PTX] = "in the PTX"};

Level level_of(unsigned build) {
  if (build & BUILD_SOURCE_LEVEL)
    return LEVEL_SOURCE;
  return build & BUILD_PTX_LEVEL ? LEVEL_PTX : LEVEL_OPTIMISED;
}
