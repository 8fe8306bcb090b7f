// A peak is a rate for each multiprocessor and cycle, times their number and the boost clock.
#include "model/cards.h"
#include <glib.h>
#include <string.h>

#define MEGAHERTZ_A_GIGAHERTZ 1e3
#define KILOHERTZ_A_GIGAHERTZ 1e6

// A GPU takes the last row that is not newer than it.
static const struct {
  unsigned architecture;
  double flops[PEAK_BANDWIDTH]; // For each multiprocessor and cycle, in the order of Peak.
  double tensor_clock;          // The share of the boost clock that data sheets give tensor cores.
  double fp4_speedup;           // Over fp16.
} generations[] = {
    {75, {4, 128, 256, 1024, 4}, 1, 4},
    {80, {64, 128, 512, 2048, 128}, 1, 4},
    {86, {4, 256, 256, 1024, 4}, 1, 4},
    {90, {128, 256, 512, 4096, 256}, 1830.0 / 1980, 4},
    {100, {128, 256, 512, 8192, 128}, 1856.0 / 1965, 4},
    {103, {4, 256, 512, 8192, 4}, 1856.0 / 2032, 6},
    {110, {4, 256, 256, 8192, 4}, 1, 4},
    {120, {4, 256, 256, 1024, 4}, 1, 4},
};

const Card cards[] = {
    {"a100", "A100 80GB SXM", 80, 108, 1410, 2039},
    {"a100-40gb", "A100 40GB", 80, 108, 1410, 1555},
    {"a10", "A10", 86, 72, 1695, 600},
    {"a6000", "RTX A6000", 86, 84, 1800, 768},
    {"b200", "B200", 100, 148, 1965, 7700},
    {"h100", "H100 SXM", 90, 132, 1980, 3350},
    {"h100-pcie", "H100 PCIe", 90, 114, 1755, 2000},
    {"h200", "H200 SXM", 90, 132, 1980, 4800},
    {"l4", "L4", 89, 58, 2040, 300},
    {"l40s", "L40S", 89, 142, 2520, 864},
    {"rtx3090", "GeForce RTX 3090", 86, 82, 1695, 936},
    {"rtx4090", "GeForce RTX 4090", 89, 128, 2520, 1008},
    {"rtx5090", "GeForce RTX 5090", 120, 170, 2407, 1792},
    {"t4", "T4", 75, 40, 1590, 320},
};
const size_t card_count = G_N_ELEMENTS(cards);

static Peaks peaks_of(const char *name, uint64_t architecture, double multiprocessors,
                      double gigahertz, double gigabytes) {
  Peaks peaks = {.name = name,
                 .rates[PEAK_BANDWIDTH] = gigabytes,
                 .multiprocessors = multiprocessors,
                 .cycles = gigahertz};
  size_t row = G_N_ELEMENTS(generations) - 1;
  while (row > 0 && generations[row].architecture > architecture)
    row--;
  for (Peak peak = 0; peak < PEAK_BANDWIDTH; peak++)
    peaks.rates[peak] = generations[row].flops[peak] * multiprocessors * gigahertz;
  peaks.rates[PEAK_TENSOR] *= generations[row].tensor_clock;
  peaks.fp4_speedup = generations[row].fp4_speedup;
  // These accumulate in fp32 at half the speed, except for fp4.
  if (strstr(name, "GeForce")) {
    peaks.rates[PEAK_TENSOR] /= 2;
    peaks.fp4_speedup *= 2;
  }
  return peaks;
}

Peaks peaks_of_card(const Card *card) {
  return peaks_of(card->name, card->architecture, card->multiprocessors,
                  card->megahertz / MEGAHERTZ_A_GIGAHERTZ, card->gigabytes_a_second);
}

bool find_peaks_of_device(const DeviceRecord *device, Peaks *peaks) {
  const uint64_t *has = device->properties;
  if (device->is_cpu || !has[DEVICE_MULTIPROCESSORS] || !has[DEVICE_CLOCK_KHZ] ||
      !has[DEVICE_MEMORY_CLOCK_KHZ] || !has[DEVICE_BUS_BITS]) {
    return false;
  }
  // Memory moves data on both edges of its clock.
  double bandwidth = 2 * (double)has[DEVICE_MEMORY_CLOCK_KHZ] / KILOHERTZ_A_GIGAHERTZ *
                     (double)has[DEVICE_BUS_BITS] / CHAR_BIT;
  *peaks = peaks_of(device->name, has[DEVICE_MAJOR] * 10 + has[DEVICE_MINOR],
                    (double)has[DEVICE_MULTIPROCESSORS],
                    (double)has[DEVICE_CLOCK_KHZ] / KILOHERTZ_A_GIGAHERTZ, bandwidth);
  peaks->measured = device;
  return true;
}

double flop_time(const Peaks *peaks, Metric metric, double flops) {
  const double *rates = peaks->rates;
  switch (metric) {
  case METRIC_TENSOR_FP64:
    return flops / rates[PEAK_TENSOR_FP64];
  case METRIC_TENSOR_TF32:
    return flops / (rates[PEAK_TENSOR] / 2);
  case METRIC_TENSOR_FP16:
  case METRIC_TENSOR_BF16:
    return flops / rates[PEAK_TENSOR];
  case METRIC_TENSOR_FP8:
  case METRIC_TENSOR_FP6:
    return flops / (rates[PEAK_TENSOR] * 2);
  case METRIC_TENSOR_FP4:
    return flops / (rates[PEAK_TENSOR] * peaks->fp4_speedup);
  default:
    break;
  }
  if (metric_has(metric, IS_FP64))
    return flops / rates[PEAK_FP64];
  return flops / rates[metric_has(metric, IS_FP32) ? PEAK_FP32 : PEAK_FP16];
}
