// The range is reserved once, and only the pages in use take memory.
#include "engine/run/run.h"
#include <sys/mman.h>

enum { CONSTANT_ALIGNMENT = 256 };

char *constants(void) {
  static char *range;
  if (g_once_init_enter(&range)) {
    g_once_init_leave(&range, mmap(NULL, CONSTANT_BYTES, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  }
  return range;
}

void *allocate_constant(size_t bytes) {
  static atomic_size_t used;
  size_t start = atomic_fetch_add(&used, (bytes / CONSTANT_ALIGNMENT + 1) * CONSTANT_ALIGNMENT);
  return constants() != MAP_FAILED && start + bytes <= CONSTANT_BYTES ? constants() + start : NULL;
}
