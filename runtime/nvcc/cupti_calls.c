// The hooks for CUPTI.
#include "nvcc/forward.h"

REQUIRE_LIBRARY_WITH(cuptiActivityEnable)
FLOPMETER_CUPTI_CALLS(DEFINE_HOOK)
