// Reads --gpu and --peaks.
#include "report/peaks.h"
#include "cli.h"
#include <math.h>
#include <string.h>

static void apply_settings(Peaks *peaks, const char *settings) {
  static const char *const names[] = {"fp64",        "fp32",      "fp16", "tensor",
                                      "tensor_fp64", "bandwidth", NULL};
  g_auto(GStrv) items = g_strsplit(settings, ",", 0);
  for (char **item = items; *item; item++) {
    char *value = strchr(*item, '=');
    char *end = NULL;
    double rate = value ? g_ascii_strtod(value + 1, &end) : 0;
    if (!value || *end || !(rate > 0) || isinf(rate))
      die("--peaks takes GFLOP/s and GB/s, as in fp32=19500,bandwidth=1555, not '%s'", *item);
    *value = '\0';
    peaks->rates[choose("a name in --peaks", g_strstrip(*item), names)] = rate;
  }
  peaks->name = g_strdup_printf("%s with %s", peaks->name, settings);
}

static const Card *choose_card(const char *name) {
  g_autofree const char **options = g_new0(const char *, card_count + 1);
  for (size_t i = 0; i < card_count; i++)
    options[i] = cards[i].option;
  g_autofree char *lower = name ? g_ascii_strdown(name, -1) : NULL;
  return &cards[choose("--gpu", lower, options)];
}

Peaks choose_peaks(const DeviceRecord *device, const char *card, const char *settings) {
  Peaks peaks;
  if (card || !device || !find_peaks_of_device(device, &peaks))
    peaks = peaks_of_card(choose_card(card));
  if (settings)
    apply_settings(&peaks, settings);
  return peaks;
}
