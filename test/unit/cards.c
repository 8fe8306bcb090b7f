// Peaks against NVIDIA's data sheets and white papers: dense, and with fp32 accumulation.
#include "model/cards.h"
#include "unit.h"
#include <glib.h>
#include <math.h>
#include <string.h>

typedef struct {
  const char *card;
  Metric metric;
  double teraflops;
} Published;

// clang-format off
static const Published published[] = {
    {"a100", METRIC_FP64_FMA, 9.7}, {"a100", METRIC_FP32_FMA, 19.5}, {"a100", METRIC_TENSOR_FP16, 312},
    {"a100", METRIC_TENSOR_FP64, 19.5}, {"a100", METRIC_TENSOR_TF32, 156},
    {"a10", METRIC_FP32_FMA, 31.2}, {"a10", METRIC_TENSOR_BF16, 125},
    {"a6000", METRIC_FP32_FMA, 38.7}, {"a6000", METRIC_TENSOR_FP16, 154.8},
    {"b200", METRIC_FP64_FMA, 37}, {"b200", METRIC_FP32_FMA, 75}, {"b200", METRIC_TENSOR_BF16, 2250},
    {"b200", METRIC_TENSOR_FP8, 4500}, {"b200", METRIC_TENSOR_FP4, 9000},
    {"h100", METRIC_FP64_FMA, 33.5}, {"h100", METRIC_FP32_FMA, 66.9}, {"h100", METRIC_TENSOR_FP64, 66.9},
    {"h100", METRIC_TENSOR_FP16, 989.4}, {"h100", METRIC_TENSOR_FP8, 1978.9},
    {"h100-pcie", METRIC_FP32_FMA, 51.2}, {"h100-pcie", METRIC_TENSOR_FP16, 756},
    {"l4", METRIC_FP32_FMA, 30.3}, {"l4", METRIC_TENSOR_FP16, 121},
    {"l40s", METRIC_FP32_FMA, 91.6}, {"l40s", METRIC_TENSOR_FP8, 733},
    {"rtx3090", METRIC_FP32_FMA, 35.6}, {"rtx3090", METRIC_TENSOR_FP16, 71},
    {"rtx4090", METRIC_FP32_FMA, 82.6}, {"rtx4090", METRIC_TENSOR_FP16, 165.2},
    {"rtx4090", METRIC_TENSOR_TF32, 82.6}, {"rtx4090", METRIC_TENSOR_FP8, 330.3},
    {"rtx5090", METRIC_FP32_FMA, 104.8}, {"rtx5090", METRIC_TENSOR_FP16, 209.5},
    {"rtx5090", METRIC_TENSOR_FP8, 419}, {"rtx5090", METRIC_TENSOR_FP4, 1676},
    {"t4", METRIC_FP32_FMA, 8.1}, {"t4", METRIC_TENSOR_FP16, 65},
};

// clang-format on

static void expect_peak(const Peaks *peaks, Metric metric, double teraflops) {
  double own = 1 / flop_time(peaks, metric, 1) / 1e3;
  if (fabs(own / teraflops - 1) > 0.01)
    fail_msg("%s has %g TFLOP/s for metric %d, and not %g", peaks->name, own, metric, teraflops);
}

TEST(cards_have_their_published_peaks) {
  for (size_t i = 0; i < G_N_ELEMENTS(published); i++) {
    size_t card = 0;
    while (card < card_count && strcmp(cards[card].option, published[i].card) != 0)
      card++;
    assert_true(card < card_count);
    Peaks peaks = peaks_of_card(&cards[card]);
    expect_peak(&peaks, published[i].metric, published[i].teraflops);
  }
}

static Peaks peaks_of_gpu(const char *name, unsigned architecture, unsigned multiprocessors,
                          unsigned megahertz) {
  DeviceRecord device = {.name = name,
                         .properties = {[DEVICE_MAJOR] = architecture / 10,
                                        [DEVICE_MINOR] = architecture % 10,
                                        [DEVICE_MULTIPROCESSORS] = multiprocessors,
                                        [DEVICE_CLOCK_KHZ] = megahertz * 1000ull,
                                        [DEVICE_MEMORY_CLOCK_KHZ] = 1,
                                        [DEVICE_BUS_BITS] = 1}};
  Peaks peaks;
  assert_true(find_peaks_of_device(&device, &peaks));
  return peaks;
}

TEST(gpus_have_them_too) {
  Peaks geforce = peaks_of_gpu("NVIDIA GeForce RTX 3080", 86, 68, 1710);
  Peaks b300 = peaks_of_gpu("NVIDIA B300 SXM6 AC", 103, 148, 2032);
  expect_peak(&geforce, METRIC_TENSOR_FP16, 59.5);
  expect_peak(&b300, METRIC_FP64_FMA, 1.2);
  expect_peak(&b300, METRIC_TENSOR_FP4, 13500);
}

RUN_TESTS(cmocka_unit_test(cards_have_their_published_peaks), cmocka_unit_test(gpus_have_them_too))
