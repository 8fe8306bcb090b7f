// This file is linked only into programs that create streams, and tells the runtime so.
#include "nvcc/forward.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator.
#define PASS_ON(name)                                                                              \
  CudaFunction name;                                                                               \
  __attribute__((weak)) int flopmeter_hooked_##name(WORD_PARAMETERS) {                             \
    return name(WORD_ARGUMENTS);                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

FLOPMETER_STREAM_CALLS(PASS_ON)

__attribute__((constructor(102))) static void expect_streams(void) {
  flopmeter_expect_streams();
}
