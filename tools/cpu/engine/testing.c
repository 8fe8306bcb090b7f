// Reads the variable once.
#include "engine/testing.h"
#include <glib.h>

bool is_testing(TestMode mode) {
  enum { IS_READ = 1 << 30 };

  static const GDebugKey keys[] = {{"real-counters", TEST_REAL_COUNTERS},
                                   {"late-drains", TEST_LATE_DRAINS},
                                   {"strict-exit", TEST_STRICT_EXIT}};
  static gsize modes;
  if (g_once_init_enter(&modes)) {
    const char *wanted = g_getenv("FLOPMETER_CPU_TESTING");
    g_once_init_leave(&modes, IS_READ | g_parse_debug_string(wanted, keys, G_N_ELEMENTS(keys)));
  }
  return modes & mode;
}
