// Kernel and copy times from CUPTI's activity records, which need no counter permission. Any thread
// may call these, but timing_start not while it holds the runtime's lock.
#ifndef FLOPMETER_RUNTIME_GPU_TIMING_H
#define FLOPMETER_RUNTIME_GPU_TIMING_H

#include <stdbool.h>
#include <stdint.h>

// Only the first call does anything. If there can be no times, a note in the profile says why.
void timing_start(void);
// Writes the records of all finished work to the profile.
void timing_flush(void);
// Lets the program have CUPTI from now on.
void timing_hand_over(void);
void timing_pause(bool paused);

typedef struct {
  char *symbol;
  unsigned number; // In the profile.
  uint64_t launches, nanoseconds;
} KernelTime;

// Visits every kernel that ran, counted or not.
void for_each_kernel_time(void (*visit)(void *context, const KernelTime *time), void *context);

#endif
