// The words that go with the numbers: what is missing, and how they were counted.
#include "cli.h"
#include "profile/levels.h"
#include "profile/text.h"
#include "report/report.h"
#include <string.h>

char *named_counts(const Row *row, Metric metric) {
  GString *text = g_string_new(NULL);
  char digits[GROUPED_DIGITS_SIZE];
  if (row->named) {
    FOR_EACH (NamedCount, named, row->named) {
      if (named->metric == metric && named->count != 0) {
        g_string_append_printf(text, "%s%s (%s)", text->len ? "; " : "", named->label,
                               group_digits(digits, named->count));
      }
    }
  }
  return g_string_free(text, FALSE);
}

char *gap_status(Gaps gaps) {
  static const struct {
    Gaps gaps;
    const char *text;
  } parts[] = {{GAP_LOST_LAUNCHES | GAP_UNBALANCED, "incomplete"},
               {GAP_MISSING_RANKS, "lacks ranks"},
               {GAP_UNCOUNTED_KERNELS, "lacks uncounted kernels"},
               {GAP_MIXED_REGIONS, "region incomplete"},
               {GAP_UNKNOWN_OPERATIONS, "has unknown operations"},
               {GAP_UNSIZED_TRANSFERS, "bytes incomplete"},
               {GAP_UNTRACED_ACCESSES, "detail incomplete"},
               {GAP_SHARED_FOOTPRINT, "footprint is an upper bound"}};

  GString *text = g_string_new(gaps ? "" : "complete");
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (gaps & parts[i].gaps)
      g_string_append_printf(text, text->len ? "; %s" : "%s", parts[i].text);
  return g_string_free(text, FALSE);
}

G_GNUC_PRINTF(2, 3) static void add_note(GPtrArray *notes, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(notes, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

static void note_uncounted(GPtrArray *notes, const Profile *profile) {
  enum { MOST_NAMED = 10 };

  g_autoptr(GString) names = g_string_new(NULL);
  double time = 0;
  FOR_EACH (Uncounted, kernel, profile->uncounted) {
    ptrdiff_t index = kernel - AT(Uncounted, profile->uncounted, 0);
    time += (double)kernel->nanoseconds;
    if (index <= MOST_NAMED) {
      g_string_append_printf(names, index ? "; %s" : "%s",
                             index < MOST_NAMED ? kernel->name
                                                : "and more, which --format csv lists");
    }
  }
  if (time > 0) {
    add_note(notes, "Not counted, with %.1f%% of all kernel time: %s.",
             100 * time / (time + (double)profile->counted_nanoseconds), names->str);
  } else if (names->len > 0) {
    add_note(notes, "Not counted: %s.", names->str);
  }
}

static void note_processes(GPtrArray *notes, const Profile *profile) {
  uint64_t ranks = ((Process *)profile->processes->pdata[0])->identity.ranks;
  if (profile->missing_ranks > 0) {
    add_note(notes, "This covers %" G_GUINT64_FORMAT " of the job's %" G_GUINT64_FORMAT " ranks.",
             ranks - profile->missing_ranks, ranks);
  }
  if (profile->processes->len > ranks - profile->missing_ranks) {
    add_note(notes, "This is the sum of %u processes that are not the ranks of one job.",
             profile->processes->len);
  }
}

GPtrArray *caveats(const Profile *profile, const Row *total, Grouping by) {
  Gaps gaps = view_gaps(profile, total, by, NULL);
  GPtrArray *notes = g_ptr_array_new();
  const int64_t *counts = total->totals.metrics;
  char digits[GROUPED_DIGITS_SIZE];
  for (unsigned i = 0; i < profile->problems->len; i++)
    add_note(notes, "INCOMPLETE: %s.", (char *)profile->problems->pdata[i]);
  if (gaps & GAP_UNBALANCED)
    add_note(notes, "INCOMPLETE: a kernel was still running when its counters were read.");
  if (gaps & GAP_MIXED_REGIONS) {
    add_note(notes,
             "Regions are incomplete: some launches could not be told apart, and are booked to "
             "the region around them.");
  }
  if (gaps & GAP_UNKNOWN_OPERATIONS) {
    add_note(notes, "Operations of unknown cost, which no total includes: %s.",
             named_counts(total, METRIC_UNKNOWN_OPS));
  }
  if (gaps & GAP_UNSIZED_TRANSFERS) {
    add_note(notes,
             "Byte totals are incomplete: they lack %s transfers whose size is in a tensor map or "
             "a descriptor.",
             group_digits(digits, counts[METRIC_UNSIZED_TRANSFERS]));
  }
  if (gaps & GAP_UNTRACED_ACCESSES) {
    add_note(
        notes,
        "Sectors, conflicts and footprint lack %s accesses: textures, bulk transfers, loops in "
        "inline PTX, or more memory than FLOPMETER_FOOTPRINT_MB can track.",
        group_digits(digits, counts[METRIC_UNTRACED_ACCESSES]));
  }
  if (gaps & GAP_SHARED_FOOTPRINT)
    add_note(notes, "Launches of one kernel overlapped, so its footprint is an upper bound.");
  if (!g_strcmp0(row_level(total), MIXED)) {
    add_note(notes, "Kernels were counted at different levels, so totals mix those; the column "
                    "'level' tells which is which.");
  }
  note_uncounted(notes, profile);
  note_processes(notes, profile);
  return notes;
}

GPtrArray *time_notes(const Report *report) {
  static const char *const directions[] = {"to the device", "to the host", "within devices"};
  GPtrArray *notes = g_ptr_array_new();
  const Profile *profile = report->profile;
  for (CopyKind kind = 0; kind < COPY_KIND_COUNT; kind++) {
    if (profile->copies[kind].bytes) {
      add_note(notes, "Copies %s: %s bytes in %s.", directions[kind],
               cell_text(whole_cell(CELL_COUNT, (int64_t)profile->copies[kind].bytes)),
               cell_text(whole_cell(CELL_NANOSECONDS, (int64_t)profile->copies[kind].nanoseconds)));
    }
  }
  if (report->times_from) {
    add_note(notes, "Times are from %s.", report->times_from);
    return notes;
  }
  bool on_gpu = report->total->device && !report->total->device->is_cpu;
  for (unsigned i = 0; i < profile->time_notes->len; i++) {
    add_note(notes, "Times are missing: %s.%s", (char *)profile->time_notes->pdata[i],
             on_gpu ? " Without them, kernels of libraries such as cuBLAS go unseen." : "");
  }
  if (notes->len > 0 && profile->time_notes->len > 0)
    return notes;
  if (row_has_build(report->total, BUILD_DETAIL)) {
    add_note(notes, "Times are not shown, since --detail slows kernels down; take them from a "
                    "plain run with --times PROFILE.");
  } else if (row_has_build(report->total, BUILD_SOURCE_LEVEL)) {
    add_note(notes, "Times are not shown, since --level source changes the code.");
  } else if (report->total->lacks_times) {
    add_note(notes, "Times are missing for some launches, as CUPTI had not delivered them.");
  }
  return notes;
}

static char *joined(GPtrArray *texts) {
  g_ptr_array_add(texts, NULL);
  return g_strjoinv(" and ", (char **)texts->pdata);
}

char *methods_note(const Report *report) {
  g_autoptr(GPtrArray) builds = g_ptr_array_new();
  g_autoptr(GPtrArray) levels = g_ptr_array_new();
  g_autoptr(GPtrArray) devices = g_ptr_array_new();
  const Profile *profile = report->profile;
  for (unsigned i = 0; i < profile->processes->len; i++) {
    const Process *process = profile->processes->pdata[i];
    for (unsigned j = 0; j < process->tables->len; j++) {
      const Table *table = process->tables->pdata[j];
      add_once(levels, g_strdup(level_phrases[level_of(table->build)]));
      add_once(builds, g_strdup_printf("%s (%s) for sm_%u", table->compiler,
                                       *table->flags ? table->flags : "-O0", table->architecture));
    }
    FOR_EACH (DeviceRecord, device, process->devices) {
      add_once(devices, g_strdup(device->is_cpu ? "flopmeter's CPU device" : device->name));
    }
  }
  if (builds->len == 0)
    return g_strdup("No counted kernel ran.");
  bool as_written = row_has_build(report->total, BUILD_SOURCE_LEVEL);
  return g_strdup_printf(
      "Counted with flopmeter " FLOPMETER_VERSION
      ": exact numbers of operations that threads executed, %s. Built with %s and run on %s%s. "
      "%s%s",
      joined(levels), joined(builds), joined(devices),
      profile->processes->len > 1
          ? g_strdup_printf(", summed over %u processes", profile->processes->len)
          : "",
      weights_note(report),
      as_written ? "" : " Bytes are those that threads requested, not DRAM traffic.");
}

json_t *describe_as_json(const Report *report) {
  const Profile *profile = report->profile;
  json_t *processes = json_array();
  json_t *totals = json_object();
  json_t *copies = json_object();
  for (unsigned i = 0; i < profile->processes->len; i++) {
    const Process *process = profile->processes->pdata[i];
    json_array_append_new(processes,
                          json_pack("{s:o,s:o,s:o,s:I,s:I}", "profile", json_text(process->path),
                                    "program", json_text(process->identity.program), "host",
                                    json_text(process->identity.host), "pid",
                                    (json_int_t)process->identity.pid, "rank",
                                    (json_int_t)process->identity.rank));
  }
  for (const Column *column = columns; column < columns + column_count; column++)
    if (row_measures(report->total, column))
      json_object_set_new(totals, column->name, json_integer(row_value(report->total, column)));
  for (CopyKind kind = 0; kind < COPY_KIND_COUNT && profile->time_notes->len == 0; kind++) {
    json_object_set_new(copies, (const char *[]){"to_device", "to_host", "other"}[kind],
                        json_pack("{s:I,s:I}", "bytes", (json_int_t)profile->copies[kind].bytes,
                                  "time_ns", (json_int_t)profile->copies[kind].nanoseconds));
  }
  return json_pack("{s:b,s:o,s:o,s:o,s:o,s:o}", "complete",
                   !view_gaps(profile, report->total, report->by, NULL), "methods",
                   json_text(methods_note(report)), "peaks_of", json_text(report->peaks.name),
                   "processes", processes, "copies", copies, "total", totals);
}
