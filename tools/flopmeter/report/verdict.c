// A roofline with several roofs: each resource gives a time that the kernel cannot beat, and the
// longest names the limit. A measured time far above all of them means that the kernel waits.
#include "report/verdict.h"
#include "abi/hardware.h"
#include "report/sheet.h"
#include <math.h>

#define GAIN_WORTH_TELLING 1.1

#define NEAR_ROOF 0.4
#define SHORT_LAUNCH_NANOSECONDS 5000.0

enum { SECTORS_A_CYCLE = 4 };

const char *verdict_name(VerdictKind kind) {
  return (const char *[]){"", "memory", "compute", "latency", "too little work", "unknown"}[kind];
}

static double occupancy_of(const Row *row, const Peaks *peaks) {
  enum { RESERVED_SHARED_BYTES = 1024 };

  if (!peaks->measured || !row->registers || !row->block_threads)
    return NAN;
  const uint64_t *has = peaks->measured->properties;
  uint64_t warps = (row->block_threads + WARP_SIZE - 1) / WARP_SIZE;
  uint64_t most_warps = has[DEVICE_THREADS_PER_MULTIPROCESSOR] / WARP_SIZE;
  uint64_t warp_registers =
      (row->registers + REGISTER_GRANULE - 1) / REGISTER_GRANULE * REGISTER_GRANULE * WARP_SIZE;
  uint64_t blocks = MIN(
      has[DEVICE_BLOCKS_PER_MULTIPROCESSOR],
      MIN(most_warps, MULTIPROCESSOR_REGISTERS / SCHEDULERS / warp_registers * SCHEDULERS) / warps);
  if (row->shared_bytes) {
    blocks =
        MIN(blocks, has[DEVICE_SHARED_PER_MULTIPROCESSOR] /
                        (row->shared_bytes + (has[DEVICE_MAJOR] >= 8 ? RESERVED_SHARED_BYTES : 0)));
  }
  return MIN((double)blocks, (double)row->blocks / peaks->multiprocessors) * (double)warps /
         (double)most_warps;
}

static void bound_times(const Row *row, const Peaks *peaks, Verdict *verdict) {
  const int64_t *counts = row->totals.metrics;
  double cycles = peaks->multiprocessors * peaks->cycles;
  double bandwidth = peaks->rates[PEAK_BANDWIDTH];
  for (Metric metric = 0; metric < METRIC_COUNT; metric++)
    if (metric_has(metric, IS_FLOPS))
      verdict->flops += flop_time(peaks, metric, (double)counts[metric]);
  verdict->integers = (double)counts[METRIC_INT_OPS] / peaks->rates[PEAK_FP32];
  verdict->requests = (double)row_value_of(row, "global_bytes") / bandwidth;
  if (!verdict->has_detail)
    return;
  verdict->footprint = (double)counts[METRIC_FOOTPRINT] / bandwidth;
  verdict->sectors = ((double)counts[METRIC_LOAD_SECTORS] + (double)counts[METRIC_STORE_SECTORS]) /
                     SECTORS_A_CYCLE / cycles;
  verdict->shared =
      ((double)counts[METRIC_SHARED_PASSES] + (double)counts[METRIC_BANK_CONFLICTS]) / cycles;
}

static double compute_time(const Verdict *verdict) {
  return MAX(verdict->flops, verdict->integers);
}

static double memory_time(const Verdict *verdict) {
  return verdict->has_detail ? MAX(verdict->footprint, MAX(verdict->sectors, verdict->shared))
                             : verdict->requests;
}

double least_time(const Row *row, const Peaks *peaks) {
  Verdict verdict = {.has_detail = row_measures(row, find_column("footprint_bytes"))};
  bound_times(row, peaks, &verdict);
  return MAX(compute_time(&verdict), memory_time(&verdict));
}

// Without a time, the worst case stands in: no sector is found in a cache.
static double gain_of(const Row *row, const Peaks *peaks, const Verdict *verdict) {
  double best =
      MAX(compute_time(verdict), verdict->has_detail ? verdict->footprint : verdict->requests);
  double uncached = (double)(row->totals.metrics[METRIC_LOAD_SECTORS] +
                             row->totals.metrics[METRIC_STORE_SECTORS]) *
                    SECTOR_BYTES / peaks->rates[PEAK_BANDWIDTH];
  if (!verdict->is_measured)
    return verdict->has_detail ? MAX(best, MAX(uncached, verdict->shared)) / best : NAN;
  // Data that caches served can make a kernel faster than this model allows.
  return (double)row->nanoseconds >= best ? (double)row->nanoseconds / best : NAN;
}

// What the model would need and does not have, or NULL.
static const char *unseen_work(const Row *row) {
  const int64_t *counts = row->totals.metrics;
  Gaps gaps = find_gaps(&row->totals, 0, NULL);
  if (gaps & GAP_UNBALANCED)
    return "its counts are incomplete";
  if (gaps & GAP_UNKNOWN_OPERATIONS)
    return "it has operations of unknown cost";
  if (gaps & GAP_UNSIZED_TRANSFERS)
    return "it has transfers of unknown size";
  if (counts[METRIC_TEXTURE_FETCHES] || counts[METRIC_SURFACE_LOAD] || counts[METRIC_SURFACE_STORE])
    return "the traffic of its textures or surfaces is not known";
  return gaps & GAP_UNTRACED_ACCESSES ? "--detail could not trace all its accesses" : NULL;
}

Verdict judge(const Row *row, const Peaks *peaks) {
  Verdict verdict = {.gain = NAN,
                     .occupancy = occupancy_of(row, peaks),
                     .is_measured = peaks->measured && row_is_timed(row),
                     .has_detail = row_measures(row, find_column("footprint_bytes"))};
  if (row_has_build(row, BUILD_SOURCE_LEVEL) || row->totals.launches == 0)
    return verdict;
  bound_times(row, peaks, &verdict);
  if (unseen_work(row)) {
    verdict.kind = VERDICT_UNKNOWN;
    verdict.footprint = NAN;
    return verdict;
  }
  verdict.gain = gain_of(row, peaks, &verdict);
  double launches = (double)row->totals.launches;
  double time = (double)row->nanoseconds;
  double compute = compute_time(&verdict);
  double memory = memory_time(&verdict);
  bool is_near_compute = verdict.is_measured && compute >= NEAR_ROOF * time;
  verdict.kind =
      compute >= memory || (is_near_compute && memory > time) ? VERDICT_COMPUTE : VERDICT_MEMORY;
  if (verdict.is_measured && MAX(compute, memory) < NEAR_ROOF * time &&
      time / launches > SHORT_LAUNCH_NANOSECONDS) {
    verdict.kind = VERDICT_LATENCY;
  }
  if ((double)row->totals.threads / launches < WARP_SIZE * peaks->multiprocessors ||
      MAX(compute, memory) == 0) {
    verdict.kind = VERDICT_TOO_LITTLE_WORK;
  }
  verdict.needs_detail =
      !verdict.has_detail && (verdict.kind == VERDICT_MEMORY || verdict.kind == VERDICT_LATENCY);
  return verdict;
}

static char *shown(CellKind kind, double value) {
  return cell_text(kind == CELL_NANOSECONDS ? whole_cell(kind, llround(MAX(value, 1)))
                                            : real_cell(kind, value));
}

static const char *memory_roof(const Verdict *verdict) {
  if (!verdict->has_detail)
    return "its requested bytes, if all went to DRAM,";
  if (verdict->footprint == memory_time(verdict))
    return "moving its footprint to and from DRAM";
  return verdict->sectors > verdict->shared ? "passing its sectors through the L1 cache"
                                            : "its shared-memory passes";
}

char *explain_verdict(const Row *row, const Verdict *verdict, const Peaks *peaks) {
  if (verdict->kind == VERDICT_UNKNOWN)
    return g_strdup_printf("No verdict: %s.", unseen_work(row));
  GString *text = g_string_new(NULL);
  double launches = (double)row->totals.launches;
  double roof = MAX(compute_time(verdict), memory_time(verdict));
  g_autofree char *compute = shown(CELL_NANOSECONDS, compute_time(verdict));
  g_autofree char *memory = shown(CELL_NANOSECONDS, memory_time(verdict));
  g_autofree char *time = shown(CELL_NANOSECONDS, (double)row->nanoseconds);
  g_autofree char *gain = shown(CELL_FACTOR, verdict->gain);
  const char *arithmetic =
      verdict->integers > verdict->flops ? "its integer arithmetic" : "its arithmetic";
  if (verdict->kind == VERDICT_TOO_LITTLE_WORK && roof == 0) {
    g_string_append(text, "Too little work: it does no arithmetic and moves no data.");
  } else if (verdict->kind == VERDICT_TOO_LITTLE_WORK) {
    g_string_printf(text,
                    "Too little work: %.0f threads a launch cannot occupy %.0f multiprocessors. At "
                    "scale it would be %s-bound.",
                    (double)row->totals.threads / launches, peaks->multiprocessors,
                    compute_time(verdict) >= memory_time(verdict) ? "compute" : "memory");
  } else if (verdict->kind == VERDICT_LATENCY) {
    g_string_append(
        text,
        "Latency-bound: neither memory nor arithmetic is near its peak, so threads mostly wait.");
  } else if (verdict->kind == VERDICT_COMPUTE) {
    g_string_printf(text, "Compute-bound: %s takes at least %s, and %s %s.", arithmetic, compute,
                    memory_roof(verdict), memory);
  } else {
    g_string_printf(text, "Memory-bound: %s would take %s, and %s only %s.", memory_roof(verdict),
                    memory, arithmetic, compute);
  }

  if (verdict->is_measured)
    g_string_append_printf(text, " It took %s.", time);
  if (verdict->gain >= GAIN_WORTH_TELLING && isfinite(verdict->gain)) {
    g_string_append_printf(text,
                           !verdict->is_measured ? " Better access patterns could gain at most %s."
                           : verdict->has_detail
                               ? " It could get at most %s faster."
                               : " It could get at most %s faster without requesting fewer bytes.",
                           gain);
  } else if (isfinite(verdict->gain)) {
    g_string_append(text, verdict->is_measured
                              ? " That is at the roof: only less work would make it faster."
                              : " Its access patterns leave nothing to gain.");
  }
  if ((verdict->is_measured ? (double)row->nanoseconds : roof) / launches <
          SHORT_LAUNCH_NANOSECONDS &&
      verdict->kind != VERDICT_TOO_LITTLE_WORK) {
    g_string_append(text,
                    " Each launch has only microseconds of work, so launching costs as much.");
  }
  if (verdict->needs_detail)
    g_string_append(text, " Confirm with --detail.");
  return g_string_free(text, FALSE);
}
