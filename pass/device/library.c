// All device code as one translation unit, so that it makes one piece of bitcode.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "detail.c"
#include "drain.c"
#include "guests.c"
// NOLINTEND(bugprone-suspicious-include)
