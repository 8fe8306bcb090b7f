// All inlined code as one translation unit, so that it makes one piece of bitcode.
#define OPERATION_ATTRIBUTES __attribute__((always_inline))

// NOLINTBEGIN(bugprone-suspicious-include)
#include "memory.c"
#include "ptx/execute/arithmetic.c"
#include "ptx/execute/bits.c"
#include "ptx/execute/compare.c"
#include "threads.c"
// NOLINTEND(bugprone-suspicious-include)
