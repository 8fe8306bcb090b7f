// A peak is a rate for each multiprocessor and cycle, times their number and the boost clock.
#include "report/peaks.h"
#include "cli.h"
#include <math.h>
#include <string.h>

// FLOPs for each multiprocessor and cycle, in the order of Peak. A GPU takes the last row that is
// not newer than it.
static const struct {
  unsigned architecture;
  double flops[PEAK_BANDWIDTH];
} generations[] = {
    {75, {4, 128, 256, 1024, 4}},      {80, {64, 128, 512, 2048, 128}},
    {86, {4, 256, 256, 1024, 4}},      {90, {128, 256, 512, 4096, 256}},
    {100, {128, 256, 512, 8192, 128}}, {110, {4, 256, 256, 1024, 4}},
};

static const struct {
  const char *option, *name;
  unsigned architecture, multiprocessors, megahertz, gigabytes;
} cards[] = {
    {"a100", "A100 80GB SXM", 80, 108, 1410, 2039},
    {"a100-40gb", "A100 40GB", 80, 108, 1410, 1555},
    {"a10", "A10", 86, 72, 1695, 600},
    {"h100", "H100 SXM", 90, 132, 1980, 3350},
    {"h100-pcie", "H100 PCIe", 90, 114, 1755, 2000},
    {"h200", "H200 SXM", 90, 132, 1980, 4800},
    {"l4", "L4", 89, 58, 2040, 300},
    {"l40s", "L40S", 89, 142, 2520, 864},
    {"rtx3090", "RTX 3090", 86, 82, 1695, 936},
    {"rtx4090", "RTX 4090", 89, 128, 2520, 1008},
    {"t4", "T4", 75, 40, 1590, 320},
};

static Peaks peaks_of(const char *name, uint64_t architecture, double multiprocessors,
                      double gigahertz, double gigabytes) {
  Peaks peaks = {.name = name,
                 .rates[PEAK_BANDWIDTH] = gigabytes,
                 .multiprocessors = multiprocessors,
                 .cycles = gigahertz};
  size_t row = G_N_ELEMENTS(generations) - 1;
  while (row > 0 && generations[row].architecture > architecture) row--;
  for (Peak peak = 0; peak < PEAK_BANDWIDTH; peak++)
    peaks.rates[peak] = generations[row].flops[peak] * multiprocessors * gigahertz;
  return peaks;
}

static void apply_settings(Peaks *peaks, const char *settings) {
  static const char *const names[] = {"fp64",        "fp32",      "fp16", "tensor",
                                      "tensor_fp64", "bandwidth", NULL};
  g_auto(GStrv) items = g_strsplit(settings, ",", 0);
  for (char **item = items; *item; item++) {
    char *value = strchr(*item, '='), *end = NULL;
    double rate = value ? g_ascii_strtod(value + 1, &end) : 0;
    if (!value || *end || !(rate > 0) || isinf(rate))
      die("--peaks takes GFLOP/s and GB/s, as in fp32=19500,bandwidth=1555, not '%s'", *item);
    *value = '\0';
    peaks->rates[choose("a name in --peaks", g_strstrip(*item), names)] = rate;
  }
  peaks->name = g_strdup_printf("%s with %s", peaks->name, settings);
}

Peaks choose_peaks(const DeviceInfo *device, const char *card, const char *settings) {
  const uint64_t *has = device ? device->properties : NULL;
  Peaks peaks;
  if (!card && device && !device->is_cpu && has[DEVICE_MULTIPROCESSORS] && has[DEVICE_CLOCK_KHZ] &&
      has[DEVICE_MEMORY_CLOCK_KHZ] && has[DEVICE_BUS_BITS]) {
    // Memory moves data on both edges of its clock.
    peaks =
        peaks_of(device->name, has[DEVICE_MAJOR] * 10 + has[DEVICE_MINOR],
                 (double)has[DEVICE_MULTIPROCESSORS], (double)has[DEVICE_CLOCK_KHZ] / 1e6,
                 2 * (double)has[DEVICE_MEMORY_CLOCK_KHZ] / 1e6 * (double)has[DEVICE_BUS_BITS] / 8);
    peaks.measured = device;
  } else {
    const char *options[G_N_ELEMENTS(cards) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++) options[i] = cards[i].option;
    g_autofree char *lower = card ? g_ascii_strdown(card, -1) : NULL;
    unsigned row = choose("--gpu", lower, options);
    peaks = peaks_of(cards[row].name, cards[row].architecture, cards[row].multiprocessors,
                     cards[row].megahertz / 1e3, cards[row].gigabytes);
  }
  if (settings) apply_settings(&peaks, settings);
  return peaks;
}

double flop_time(const Peaks *peaks, Metric metric, double flops) {
  const double *rates = peaks->rates;
  switch (metric) {
  case METRIC_TENSOR_FP64: return flops / rates[PEAK_TENSOR_FP64];
  case METRIC_TENSOR_TF32: return flops / (rates[PEAK_TENSOR] / 2);
  case METRIC_TENSOR_FP16:
  case METRIC_TENSOR_BF16: return flops / rates[PEAK_TENSOR];
  case METRIC_TENSOR_FP8:
  case METRIC_TENSOR_FP6: return flops / (rates[PEAK_TENSOR] * 2);
  case METRIC_TENSOR_FP4: return flops / (rates[PEAK_TENSOR] * 4);
  default: return flops / rates[MIN(metric / FLOP_OPERATION_COUNT, PEAK_FP16)];
  }
}
