// Looks through a kernel's lines for waste. Findings are ranked by the time that they could cost.
#include "abi/hardware.h"
#include "report/sheet.h"
#include "report/verdict.h"
#include <string.h>

#define LOW_OCCUPANCY 0.25

enum { MOST_FINDINGS = 3 };

#define WASTEFUL 1.4 // Misalignment alone costs a quarter more.
#define NOTICEABLE 0.05

typedef struct {
  double nanoseconds;
  char *text;
} Finding;

char *place_text(const TablePlace *place) {
  g_autofree char *name = g_path_get_basename(place->file);
  return *place->file ? g_strdup_printf("%s:%u", name, place->line) : g_strdup(place->function);
}

G_GNUC_PRINTF(4, 5)

static void add_finding(GArray *findings, const Row *line, double nanoseconds, const char *format,
                        ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *what = g_strdup_vprintf(format, arguments);
  g_autofree char *where = place_text(&line->place);
  va_end(arguments);
  PUSH(Finding, findings, nanoseconds, g_strdup_printf("%s: %s", where, what));
}

static void find_waste(GArray *findings, const Row *kernel, const Row *line, const Peaks *peaks) {
  const int64_t *counts = line->totals.metrics;
  double cycles = peaks->multiprocessors * peaks->cycles;
  double bandwidth = peaks->rates[PEAK_BANDWIDTH];
  for (int writes = 0; writes < 2; writes++) {
    double sectors = (double)counts[writes ? METRIC_STORE_SECTORS : METRIC_LOAD_SECTORS];
    double ideal = (double)counts[writes ? METRIC_IDEAL_STORE_SECTORS : METRIC_IDEAL_LOAD_SECTORS];
    if (ideal > 0 && sectors >= WASTEFUL * ideal) {
      add_finding(findings, line, (sectors - ideal) * SECTOR_BYTES / bandwidth,
                  "%s %.3gx the sectors it needs; have neighbouring threads use neighbouring "
                  "addresses, if need be through a tile in shared memory",
                  writes ? "writes" : "reads", sectors / ideal);
    }
  }
  double ideal_bytes = (double)counts[METRIC_IDEAL_LOAD_SECTORS] * SECTOR_BYTES;
  double footprint = (double)kernel->totals.metrics[METRIC_FOOTPRINT];
  if (footprint > 0 && !find_gaps(&kernel->totals, 0, find_column("footprint_bytes")) &&
      ideal_bytes >= 4 * footprint) {
    add_finding(
        findings, line, ideal_bytes / SECTOR_BYTES / 4 / cycles,
        "reads %.0fx the kernel's whole footprint; keep reused data in registers or shared memory",
        ideal_bytes / footprint);
  }
  double passes = (double)counts[METRIC_SHARED_PASSES];
  double conflicts = (double)counts[METRIC_BANK_CONFLICTS];
  if (passes > 0 && passes + conflicts >= WASTEFUL * passes) {
    add_finding(findings, line, conflicts / cycles,
                "bank conflicts make it take %.3gx the shared-memory passes it needs; pad the "
                "array's rows by one element",
                (passes + conflicts) / passes);
  }
  double divergent = (double)counts[METRIC_DIVERGENT_BRANCHES];
  double branches = (double)counts[METRIC_WARP_BRANCHES];
  double idle = (double)kernel->totals.metrics[METRIC_WARP_OPERATIONS] -
                (double)kernel->totals.metrics[METRIC_LANE_OPERATIONS] / WARP_SIZE;
  if (divergent > NOTICEABLE * branches && branches > 0) {
    add_finding(
        findings, line,
        idle / 4 / cycles * divergent / (double)kernel->totals.metrics[METRIC_DIVERGENT_BRANCHES],
        "warps split at %.0f%% of its branches; the kernel averages %.1f active lanes of 32",
        100 * divergent / branches,
        (double)kernel->totals.metrics[METRIC_LANE_OPERATIONS] /
            (double)kernel->totals.metrics[METRIC_WARP_OPERATIONS]);
  }

  double local = (double)row_value_of(line, "local_bytes");
  double doubles = (double)row_value_of(line, "flops_fp64");
  g_autofree char *local_text = cell_text(whole_cell(CELL_COUNT, (int64_t)local));
  if (local > 0) {
    add_finding(
        findings, line, local / (SHARED_BANKS * BANK_BYTES) / cycles,
        "moves %s bytes of local memory; an array indexed at run time cannot stay in registers",
        local_text);
  }
  if (doubles > 0 && counts[METRIC_CONVERSIONS] > 0 && row_value_of(kernel, "flops_fp32") > 0) {
    add_finding(findings, line, doubles / peaks->rates[PEAK_FP64],
                "computes in double among floats; is a literal missing its f?");
  }
}

static void find_busiest(GArray *findings, const Row *kernel, const GPtrArray *lines,
                         const Verdict *verdict) {
  bool is_compute = MAX(verdict->flops, verdict->integers) >=
                    (verdict->has_detail ? verdict->footprint : verdict->requests);
  const char *column = !is_compute                           ? "global_bytes"
                       : verdict->flops >= verdict->integers ? "flops"
                                                             : "int_ops";
  const Row *busiest = NULL;
  for (unsigned i = 0; i < lines->len; i++)
    if (!busiest || row_value_of(lines->pdata[i], column) > row_value_of(busiest, column))
      busiest = lines->pdata[i];
  if (busiest && *busiest->place.file && row_value_of(busiest, column) > 0) {
    add_finding(findings, busiest, 0, "has %.0f%% of its %s",
                100.0 * (double)row_value_of(busiest, column) /
                    (double)row_value_of(kernel, column),
                !is_compute                ? "requested global bytes"
                : !strcmp(column, "flops") ? "FLOPs"
                                           : "integer operations");
  }
}

static int costlier_first(const void *left, const void *right) {
  double a = ((const Finding *)left)->nanoseconds;
  double b = ((const Finding *)right)->nanoseconds;
  return (a < b) - (a > b);
}

GPtrArray *find_causes(const Row *kernel, const Verdict *verdict, const Peaks *peaks) {
  g_autoptr(GPtrArray) lines = split_row(kernel, BY_LINE);
  g_autoptr(GArray) findings = NEW_ARRAY(Finding);
  for (unsigned i = 0; i < lines->len; i++)
    find_waste(findings, kernel, lines->pdata[i], peaks);
  g_array_sort(findings, costlier_first);
  bool is_judged = verdict->kind != VERDICT_UNKNOWN;
  if (is_judged)
    find_busiest(findings, kernel, lines, verdict);

  double best = MAX(MAX(verdict->flops, verdict->integers),
                    verdict->has_detail && is_judged ? verdict->footprint : verdict->requests);
  GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
  FOR_EACH (Finding, finding, findings) {
    bool is_wanted =
        finding->nanoseconds > 0 ? finding->nanoseconds >= NOTICEABLE * best : texts->len == 0;
    if (is_wanted && texts->len < MOST_FINDINGS)
      g_ptr_array_add(texts, finding->text);
    else
      g_free(finding->text);
  }
  if (verdict->occupancy < LOW_OCCUPANCY && verdict->kind == VERDICT_LATENCY) {
    g_ptr_array_add(texts, g_strdup_printf("occupancy is %.0f%%; more blocks, or fewer registers "
                                           "or shared bytes, would hide more latency",
                                           100 * verdict->occupancy));
  }
  return texts;
}
