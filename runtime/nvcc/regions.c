// This file is linked only into programs that have regions, which objects.c can tell from that.
#include "flopmeter.h"

void flopmeter_hooked_flopmeter_region_begin(const char *name) {
  flopmeter_region_begin(name);
}
