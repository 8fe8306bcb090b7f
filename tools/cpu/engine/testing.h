// Ways in which the CPU device can be more like a GPU, at a cost in speed. Tests list them in
// FLOPMETER_CPU_TESTING, as in "real-counters,late-drains".
#ifndef FLOPMETER_CPU_ENGINE_TESTING_H
#define FLOPMETER_CPU_ENGINE_TESTING_H

#include <stdbool.h>

typedef enum {
  TEST_REAL_COUNTERS = 1 << 0, // Runs the counters' inline PTX on whole warps.
  TEST_LATE_DRAINS = 1 << 1,   // Holds each drain back for up to two milliseconds.
  TEST_STRICT_EXIT = 1 << 2    // Aborts if a thread is waiting for a device at exit.
} TestMode;

bool is_testing(TestMode mode);

#endif
