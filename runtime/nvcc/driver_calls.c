// The hooks for the driver.
#include "nvcc/forward.h"

REQUIRE_LIBRARY_WITH(cuInit)
FLOPMETER_DRIVER_CALLS(DEFINE_HOOK)
