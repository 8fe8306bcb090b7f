// Says what limits a kernel, and where to look. docs/bottlenecks.md explains the model.
#ifndef FLOPMETER_COMMAND_REPORT_VERDICT_H
#define FLOPMETER_COMMAND_REPORT_VERDICT_H

#include "report/peaks.h"
#include "results/rows.h"

typedef enum {
  VERDICT_NONE,
  VERDICT_MEMORY,
  VERDICT_COMPUTE,
  VERDICT_LATENCY,
  VERDICT_TOO_LITTLE_WORK,
  VERDICT_UNKNOWN // Part of its work was not seen, and might be what limits it.
} VerdictKind;

typedef struct {
  VerdictKind kind;
  bool needs_detail; // It rests on requested bytes, which caches may have served.
  bool is_measured;  // It uses a measured time.
  bool has_detail;
  // Lower bounds on the time, in nanoseconds, from each resource.
  double flops, integers, requests, footprint, sectors, shared;
  double gain;      // The present time over the best possible; NAN if that is not known.
  double occupancy; // NAN likewise.
} Verdict;

Verdict judge(const Row *row, const Peaks *peaks);
// The nanoseconds that the busiest resource needs for any row, even a single line.
double least_time(const Row *row, const Peaks *peaks);
const char *verdict_name(VerdictKind kind);
// One or two sentences.
char *explain_verdict(const Row *row, const Verdict *verdict, const Peaks *peaks);
// findings.c: the few most useful things to say about a kernel's lines, worst first.
GPtrArray *find_causes(const Row *kernel, const Verdict *verdict, const Peaks *peaks);
char *place_text(const TablePlace *place);

#endif
