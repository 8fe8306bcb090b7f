// The most that a GPU can do: from its own properties, from a table of cards, or as the user says.
#ifndef FLOPMETER_COMMAND_REPORT_PEAKS_H
#define FLOPMETER_COMMAND_REPORT_PEAKS_H

#include "results/profile.h"

typedef enum {
  PEAK_FP64,
  PEAK_FP32,
  PEAK_FP16,
  PEAK_TENSOR,
  PEAK_TENSOR_FP64,
  PEAK_BANDWIDTH,
  PEAK_COUNT
} Peak;

typedef struct {
  const char *name;
  double rates[PEAK_COUNT];       // FLOPs or bytes a nanosecond. The tensor rate is for dense fp16.
  double multiprocessors, cycles; // The latter a nanosecond.
  const DeviceInfo *measured;     // NULL unless this is the GPU that the profile was made on.
} Peaks;

// `card` and `settings` are the values of --gpu and --peaks, or NULL. `device` may be NULL.
Peaks choose_peaks(const DeviceInfo *device, const char *card, const char *settings);
// The least time that a number of one metric's FLOPs can take, in nanoseconds.
double flop_time(const Peaks *peaks, Metric metric, double flops);

#endif
