// flopmeter report: shows one or more profiles.
#include "report/report.h"
#include "cli.h"
#include <stdio.h>
#include <string.h>

// A plain run of the same program launches each kernel as often and with as many threads.
static void borrow_times(Report *report, char **paths) {
  if (report->by != BY_KERNEL)
    die("--times works only by kernel");
  Profile *plain = profile_open(paths);
  GPtrArray *timed = gather_rows(plain, BY_KERNEL);
  const Row *total = total_row(plain);
  if (!row_is_timed(total)) {
    die("%s has no times%s%s; it must come from a GPU run built without --detail", paths[0],
        plain->time_notes->len ? ": " : "",
        plain->time_notes->len ? (char *)plain->time_notes->pdata[0] : "");
  }
  for (unsigned i = 0; i <= report->rows->len; i++) {
    Row *row = i < report->rows->len ? report->rows->pdata[i] : report->total;
    const Row *twin = row->kernel ? NULL : total;
    for (unsigned j = 0; !twin && j < timed->len; j++)
      if (!strcmp(((Row *)timed->pdata[j])->kernel->label, row->kernel->label))
        twin = timed->pdata[j];
    if (!twin || twin->totals.launches != row->totals.launches ||
        twin->totals.threads != row->totals.threads) {
      die("%s is not of the same run: it launches %s differently", paths[0],
          row->kernel ? row->kernel->label : "its kernels");
    }
    row->nanoseconds = twin->nanoseconds;
    row->lacks_times = false;
    row->registers = twin->registers;
    row->shared_bytes = twin->shared_bytes;
    row->device = twin->device;
  }
  memcpy(report->profile->copies, plain->copies, sizeof plain->copies);
  report->times_from = paths[0];
}

static void keep_kernel(Profile *profile, const char *name) {
  unsigned kept = 0;
  FOR_EACH (GroupEntry, entry, profile->groups) {
    g_auto(Group) group = {0};
    group_decode(profile, entry, &group);
    if (kernel_matches(group.kernel, name))
      *AT(GroupEntry, profile->groups, kept++) = *entry;
  }
  if (kept == 0)
    die("%s", no_such_kernel(profile, name));
  g_array_set_size(profile->groups, kept);
}

static GPtrArray *notes_for(const Report *report, Format format) {
  GPtrArray *notes = caveats(report->profile, report->total, report->by);
  if (format == FORMAT_CSV && report->weights)
    g_ptr_array_add(notes, weights_note(report));
  if (format == FORMAT_MARKDOWN || format == FORMAT_LATEX) {
    if (notes->len == 0)
      g_ptr_array_add(notes, "No operation or launch is known to be missing.");
    g_ptr_array_insert(notes, 0, methods_note(report));
  }
  if (format != FORMAT_CSV)
    g_ptr_array_extend_and_steal(notes, time_notes(report));
  if (format != FORMAT_TABLE)
    return notes;
  if (report->by == BY_KERNEL && !row_has_build(report->total, BUILD_SOURCE_LEVEL) &&
      report->rows->len > 0) {
    g_ptr_array_add(notes,
                    g_strdup_printf("Verdicts are for the peaks of %s%s.", report->peaks.name,
                                    report->peaks.measured ? "" : "; --gpu picks another card"));
  }
  g_ptr_array_add(notes, methods_note(report));
  return notes;
}

static void write_report(const Report *report, Format format, const char *names) {
  static const char *const for_papers[] = {
      [BY_KERNEL] = "kernel,launches", [BY_LAUNCH] = "launch,kernel,?arguments",
      [BY_LINE] = "kernel,line",       [BY_FUNCTION] = "kernel,function",
      [BY_REGION] = "region,launches", [BY_RANK] = "rank,launches"};
  if (format == FORMAT_TABLE && !names) {
    write_text_report(report);
    if (report->profile->groups->len > 0)
      putchar('\n');
    write_table(&(Sheet){.notes = notes_for(report, format)});
    return;
  }
  if (!names && (format == FORMAT_MARKDOWN || format == FORMAT_LATEX)) {
    names = g_strconcat(for_papers[report->by],
                        ",flops,?weighted_flops,?global_bytes,?calls_*,?time_ns", NULL);
  }
  Sheet sheet = report_sheet(report, NULL, g_strcmp0(names, "all") ? names : NULL, format);
  sheet.notes = notes_for(report, format);
  if (format == FORMAT_JSON)
    sheet.extras = describe_as_json(report);
  write_sheet(&sheet, format);
}

int command_report(char **words) {
  char *by = NULL;
  char *format_name = NULL;
  char *names = NULL;
  char *kernel = NULL;
  char *weights = NULL;
  char *card = NULL;
  char *peaks = NULL;
  char **times = NULL;
  const GOptionEntry entries[] = {
      {"by", 0, 0, G_OPTION_ARG_STRING, &by,
       "A row for each kernel (default), launch, line, function, region or rank", "WHAT"},
      {"format", 0, 0, G_OPTION_ARG_STRING, &format_name,
       "table (default), csv, json, markdown, latex, html, or svg for the roofline", "FORMAT"},
      {"columns", 0, 0, G_OPTION_ARG_STRING, &names,
       "The columns to show, such as kernel,flops_fp32_*, or all", "NAMES"},
      {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel, "Show only this kernel", "NAME"},
      {"weights", 0, 0, G_OPTION_ARG_STRING, &weights,
       "Add weighted_flops by your own convention, such as div=4,exp=8", "LIST"},
      {"gpu", 0, 0, G_OPTION_ARG_STRING, &card,
       "Judge by this card's peaks, such as h100 (default: the profile's GPU, else a100)", "CARD"},
      {"peaks", 0, 0, G_OPTION_ARG_STRING, &peaks,
       "Peaks in GFLOP/s and GB/s, such as fp32=19500,bandwidth=1555", "LIST"},
      {"times", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &times,
       "Take times from a plain profile of the same run", "PROFILE"},
      G_OPTION_ENTRY_NULL};
  parse_options(
      &words, "PROFILE...",
      "Shows the counts in a profile. Several, such as those of an MPI job's ranks, are summed.",
      entries, false);
  Format format =
      choose("--format", format_name, (const char *[]){SHEET_FORMATS, "html", "svg", NULL});
  Report report = {.by = choose("--by", by,
                                (const char *[]){"kernel", "launch", "line", "function", "region",
                                                 "rank", NULL})};
  if (format >= FORMAT_HTML && (report.by != BY_KERNEL || names))
    die("--format %s has a fixed layout, so it takes neither --by nor --columns", format_name);

  report.profile = profile_open(words + 1);
  if (kernel)
    keep_kernel(report.profile, kernel);
  report.total = total_row(report.profile);
  if (report.by != BY_LAUNCH)
    report.rows = gather_rows(report.profile, report.by);
  if (times)
    borrow_times(&report, times);
  if (weights)
    report.weights = read_weights(weights, report.total);
  report.peaks = choose_peaks(report.total->device, card, peaks);
  if (format == FORMAT_HTML)
    write_html(&report);
  else if (format == FORMAT_SVG)
    write_roofline(&report, true);
  else
    write_report(&report, format, names);
  return 0;
}
