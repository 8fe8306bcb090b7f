/* flopmeter's interface for C and C++ programs: regions, pausing, and totals inside the program.
 * Link with -lflopmeter. All functions may be called from any thread. */
#ifndef FLOPMETER_H
#define FLOPMETER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Launches that the calling thread makes between these calls belong to the named region.
 * Regions nest: "step" begun inside "solve" is reported as "solve/step". Neither call waits,
 * except with FLOPMETER_TOTALS_ONLY, where regions take in the launches of all threads. */
void flopmeter_region_begin(const char *name);
void flopmeter_region_end(void);

/* Launches that any thread makes between these calls are left out of all totals. Both calls wait
 * for the launches made so far. They do not nest. */
void flopmeter_pause(void);
void flopmeter_resume(void);

typedef enum {
  FLOPMETER_OK,
  FLOPMETER_UNKNOWN_COLUMN, /* No such column, or one that this build does not measure. */
  FLOPMETER_NO_MATCH,       /* No counted launch has that kernel and region. */
  FLOPMETER_INCOMPLETE, /* Some work is missing from it, such as a kernel that was not counted. */
  FLOPMETER_OVERFLOW    /* The total exceeds 2^63 - 1. */
} flopmeter_status;

/* Waits for the launches made so far and sums a column of the report, such as "flops", over them.
 * `kernel` is a kernel's name, with or without its parameters, and `region` a path such as
 * "solve/step", which includes the regions inside it. NULL stands for all. */
flopmeter_status flopmeter_total(const char *column, const char *kernel, const char *region,
                                 uint64_t *total);

#ifdef __cplusplus
}

namespace flopmeter {
/* A region that ends with its scope. */
class region {
public:
  explicit region(const char *name) {
    flopmeter_region_begin(name);
  }

  ~region() {
    flopmeter_region_end();
  }

  region(const region &) = delete;
  region &operator=(const region &) = delete;
};
} // namespace flopmeter
#endif

#endif
