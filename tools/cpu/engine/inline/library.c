// All inlined code as one translation unit, so that it makes one piece of bitcode.
#define OPERATION_ATTRIBUTES __attribute__((always_inline))

// NOLINTBEGIN(bugprone-suspicious-include)
#include "engine/inline/memory.c"
#include "engine/inline/threads.c"
#include "execute/arithmetic.c"
#include "execute/bits.c"
#include "execute/compare.c"
// NOLINTEND(bugprone-suspicious-include)
