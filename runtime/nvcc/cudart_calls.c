// The hooks for cudart.
#include "nvcc/forward.h"

FLOPMETER_CUDART_CALLS(DEFINE_HOOK) // NOLINT(bugprone-reserved-identifier)
