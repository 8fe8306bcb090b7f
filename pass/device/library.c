// All device code as one translation unit, so that it makes one piece of bitcode.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "device/detail.c"
#include "device/drain.c"
#include "device/indirect_callees.c"
// NOLINTEND(bugprone-suspicious-include)
