// Reads any bytes as a table of estimates.
#include "check/estimates.h"
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *error = NULL;
  g_autoptr(GArray) estimates = read_estimates((const char *)data, size, ignored, &error);
  g_assert(!estimates != !error);
  return 0;
}
