// The report for a terminal: a few narrow tables, then what limits the busiest kernels.
#include "profile/text.h"
#include "cli.h"
#include "report/report.h"
#include <stdio.h>

enum { EXPLAINED_KERNELS = 5 };

#define COUNTS "flops,?weighted_flops,?global_bytes,?shared_bytes,?local_bytes"
#define DETAIL "?global_load_sectors,?global_store_sectors,?bank_conflicts,?divergent_branches"

// Leaves the table out if only its names have anything in them.
static void write_part(const Report *report, const GPtrArray *rows, const char *names,
                       const char *columns_wanted, bool is_first) {
  g_autofree char *all = g_strconcat(names, ",", columns_wanted, NULL);
  Sheet sheet = report_sheet(report, rows, all, FORMAT_TABLE);
  if (!is_first &&
      sheet.headings->len == report_sheet(report, rows, names, FORMAT_TABLE).headings->len) {
    return;
  }
  if (!is_first && sheet.row_count > 0)
    putchar('\n');
  write_table(&sheet);
}

static void write_each_kernel(const Report *report) {
  bool has_lines = false;
  for (unsigned first = 0, end; first < report->rows->len; first = end) {
    const Row *start = report->rows->pdata[first];
    g_autoptr(GPtrArray) part = g_ptr_array_new();
    for (end = first; end < report->rows->len; end++) {
      Row *row = report->rows->pdata[end];
      if (row->kernel != start->kernel || !g_str_equal(row->place.file, start->place.file))
        break;
      g_ptr_array_add(part, row);
    }
    g_autofree char *title = g_strconcat(start->kernel->label, *start->place.file ? " in " : NULL,
                                         relative_path(start->place.file), NULL);
    if (first > 0)
      putchar('\n');
    write_title(title);
    write_part(report, part, *start->place.file ? "line" : "function",
               COUNTS ",?int_ops,?branches,?math_calls," DETAIL ",?unknown_ops,?via,?source", true);
    has_lines |= *start->place.file != '\0';
  }
  if (report->by == BY_LINE && !has_lines)
    tell("this program has no line tables; build it with 'flopmeter c++' or -gline-tables-only");
}

static void write_verdicts(const Report *report) {
  for (unsigned i = 0; i < MIN(report->rows->len, EXPLAINED_KERNELS); i++) {
    const Row *row = report->rows->pdata[i];
    Verdict verdict = judge(row, &report->peaks);
    if (verdict.kind == VERDICT_NONE)
      continue;
    putchar('\n');
    write_title(row->kernel->label);
    write_paragraph(explain_verdict(row, &verdict, &report->peaks), 2);
    g_autoptr(GPtrArray) causes = find_causes(row, &verdict, &report->peaks);
    for (unsigned j = 0; j < causes->len; j++)
      write_paragraph(causes->pdata[j], 2);
  }
}

void write_text_report(const Report *report) {
  static const char *const names[] = {
      [BY_KERNEL] = "kernel", [BY_REGION] = "region", [BY_RANK] = "rank,host"};
  if (report->by == BY_LINE || report->by == BY_FUNCTION) {
    write_each_kernel(report);
  } else if (report->by == BY_LAUNCH) {
    bool has_groups = report->total->totals.launches != report->profile->groups->len;
    write_part(report, NULL, has_groups ? "launch,?rank,kernel,launches" : "launch,?rank,kernel",
               "?region,grid,block,?arguments," COUNTS ",?time_ns", true);
  } else {
    write_part(report, NULL, names[report->by], "launches," COUNTS ",?imbalance", true);
    write_part(report, NULL, names[report->by],
               "?flops_fp64,?flops_fp32,?flops_fp16,?flops_bf16,?flops_tensor,?int_ops,?"
               "conversions,?branches,?calls_*,?texture_fetches,?unknown_ops",
               false);
    write_part(report, NULL, names[report->by],
               "?footprint_bytes,?wasted_bytes,?bank_conflicts,?divergent_branches,?active_lanes",
               false);
    write_part(report, NULL, names[report->by],
               "?time_ns,?gflop_per_s,?requested_gb_per_s,?share_of_peak_flops,?share_of_peak_"
               "bandwidth,?occupancy",
               false);
    write_part(report, NULL, names[report->by],
               "?flops_per_byte,?flops_per_footprint_byte,?verdict,?max_gain", false);
  }
  if (report->by == BY_KERNEL)
    write_verdicts(report);
}
