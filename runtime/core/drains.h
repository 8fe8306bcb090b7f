// Moves the counters of each launch to the host, without waiting for the device.
#ifndef FLOPMETER_RUNTIME_CORE_DRAINS_H
#define FLOPMETER_RUNTIME_CORE_DRAINS_H

#include "core/state.h"

// What a drain is to find.
typedef enum {
  EXPECT_ONE,      // Exactly one launch, made directly.
  EXPECT_SOME,     // Any number: those of a graph, or of a copy of the kernel that may not be used.
  EXPECT_LEFTOVERS // In a sweep, those that had no drain.
} Expectation;

// Reserves a drain for a launch that is about to be made, and returns it in front of `others`.
Drain *expect_launch(Kernel *kernel, uint64_t stream, const Region *region, Expectation expected,
                     Drain *others);
// Whether a launch would be counted together with one on another stream, or in another region.
bool would_overlap(const Kernel *kernel, uint64_t stream);
bool would_mix_regions(const Kernel *kernel, uint64_t stream, const Region *region);
// These two do not need the lock. One comes before the launch, and the other queues or cancels the
// drains after it.
void bind_replicas(const Drain *drains, GpuStream *stream);
void submit_drains(Drain *drains, GpuStream *stream, bool launched);
// These read the drains that are done.
void collect_kernel(Kernel *kernel);
void collect_finished(void);
bool has_pending_drains(const Device *device);
// Gives up on the others, and notes `why` launches are missing.
void abandon_drains(Device *device, const char *why);

#endif
