// What a report is made from, and the parts of it.
#ifndef FLOPMETER_COMMAND_REPORT_REPORT_H
#define FLOPMETER_COMMAND_REPORT_REPORT_H

#include "report/sheet.h"
#include "report/verdict.h"

typedef struct {
  char *name;
  int64_t weight;
} Weight;

typedef struct {
  Profile *profile;
  Grouping by;
  GPtrArray *rows; // NULL BY_LAUNCH.
  Row *total;
  Peaks peaks;
  GArray *weights; // NULL unless the user gave some.
  const char *times_from;
} Report;

// ---- fields.c ----

// `names` is a list with commas; those that start with ? are left out where they are 0 throughout.
// NULL gives every field that applies. `rows` is NULL for the report's own.
Sheet report_sheet(const Report *report, const GPtrArray *rows, const char *names, Format format);

// ---- notes.c ----

// What a reader must know before trusting the numbers; empty if there is nothing.
GPtrArray *caveats(const Profile *profile, const Row *total, Grouping by);
// A few words on each gap, or "complete".
char *gap_status(Gaps gaps);
char *named_counts(const Row *row, Metric metric);
char *methods_note(const Report *report);
char *weights_note(const Report *report);
GPtrArray *time_notes(const Report *report);
json_t *describe_as_json(const Report *report);

// ---- weights.c ----

GArray *read_weights(const char *text, const Row *total);
int64_t weighted_flops(const Row *row, const GArray *weights);

// ---- source.c ----

// A file's lines as they are now; NULL if it cannot be read.
const GPtrArray *source_lines(const char *path);
const char *source_line(const TablePlace *place);

// ---- text.c, html.c and roofline.c ----

void write_text_report(const Report *report);
void write_html(const Report *report);
void write_roofline(const Report *report, bool standalone);
// Escapes text for HTML and SVG, and prints it.
G_GNUC_PRINTF(1, 2) void print_markup(const char *format, ...);

#endif
