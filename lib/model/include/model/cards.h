// The most that a GPU can do, from its own properties or from a table of cards.
#ifndef FLOPMETER_MODEL_CARDS_H
#define FLOPMETER_MODEL_CARDS_H

#include "abi/metrics.h"
#include "profile/records.h"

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
  double fp4_speedup;             // Over that.
  double multiprocessors, cycles; // The latter a nanosecond.
  const DeviceRecord *measured;   // NULL unless this is the GPU that the profile was made on.
} Peaks;

typedef struct {
  const char *option, *name;
  unsigned architecture, multiprocessors, megahertz, gigabytes_a_second;
} Card;

// The first is the default.
extern const Card cards[];
extern const size_t card_count;

Peaks peaks_of_card(const Card *card);
// Returns false for the CPU device, and for a GPU that did not give its properties.
bool find_peaks_of_device(const DeviceRecord *device, Peaks *peaks);
// The least time that a number of one metric's FLOPs can take, in nanoseconds.
double flop_time(const Peaks *peaks, Metric metric, double flops);

#endif
