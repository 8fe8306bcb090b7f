// The roofline as SVG: black on white, plain fonts and no scripts, so that it suits a paper.
#include "cli.h"
#include "report/report.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
  WIDTH = 720,
  HEIGHT = 440,
  LEFT = 66,
  RIGHT = 692,
  TOP = 30,
  BOTTOM = 372,
  LABELLED = 12,
  LABEL_LETTERS = 28,
  LETTER_WIDTH = 7,
  LINE_HEIGHT = 14
};

typedef struct {
  const Row *row;
  double intensity, rate;
  bool is_measured;
} Point;

typedef struct {
  double left, right, bottom, top; // Powers of ten.
} Axes;

typedef struct {
  double x, y, width;
} Box;

void print_markup(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  fputs(text, stdout);
}

static double x_of(const Axes *axes, double intensity) {
  return LEFT + (log10(intensity) - axes->left) / (axes->right - axes->left) * (RIGHT - LEFT);
}

static double y_of(const Axes *axes, double rate) {
  return BOTTOM - (log10(rate) - axes->bottom) / (axes->top - axes->bottom) * (BOTTOM - TOP);
}

// A kernel without a time is drawn where it would be at best.
static GArray *points_of(const Report *report, const char *bytes_column) {
  GArray *points = NEW_ARRAY(Point);
  for (unsigned i = 0; i < report->rows->len; i++) {
    const Row *row = report->rows->pdata[i];
    double flops = (double)row_value_of(row, "flops");
    double bytes = (double)row_value_of(row, bytes_column);
    Verdict verdict = judge(row, &report->peaks);
    double time = verdict.is_measured
                      ? (double)row->nanoseconds
                      : MAX(verdict.flops, bytes / report->peaks.rates[PEAK_BANDWIDTH]);
    if (flops > 0 && bytes > 0 && verdict.kind != VERDICT_UNKNOWN)
      PUSH(Point, points, row, flops / bytes, flops / time, verdict.is_measured);
  }
  return points;
}

static void draw_axes(const Axes *axes, const char *x_title) {
  for (int vertical = 0; vertical < 2; vertical++) {
    int low = (int)(vertical ? axes->bottom : axes->left);
    int high = (int)(vertical ? axes->top : axes->right);
    for (int power = low; power <= high; power += 1 + (high - low) / 12) {
      double value = pow(10, power);
      double at = vertical ? y_of(axes, value) : x_of(axes, value);
      if (vertical) {
        printf("<path d='M%d %.1fH%d' stroke='#e2e2e2'/><text x='%d' y='%.1f' "
               "text-anchor='end'>%g</text>\n",
               LEFT, at, RIGHT, LEFT - 6, at + 4, value);
      } else {
        printf("<path d='M%.1f %dV%d' stroke='#e2e2e2'/><text x='%.1f' y='%d' "
               "text-anchor='middle'>%g</text>\n",
               at, TOP, BOTTOM, at, BOTTOM + 16, value);
      }
    }
  }
  printf("<rect x='%d' y='%d' width='%d' height='%d' fill='none' stroke='#444'/>\n", LEFT, TOP,
         RIGHT - LEFT, BOTTOM - TOP);
  printf("<text x='%d' y='%d' text-anchor='middle'>%s</text>\n", (LEFT + RIGHT) / 2, BOTTOM + 36,
         x_title);
  printf("<text transform='translate(12 %d) rotate(-90)' text-anchor='middle'>GFLOP/s</text>\n",
         (TOP + BOTTOM) / 2);
}

static void draw_roof(const Axes *axes, const char *name, double rate, double bandwidth,
                      GArray *taken) {
  double start = pow(10, MAX(axes->left, axes->bottom - log10(bandwidth)));
  double y = y_of(axes, rate);
  printf("<path d='M%.1f %.1fL%.1f %.1fH%d' fill='none' stroke='#222' stroke-width='1.5'/>\n",
         x_of(axes, start), y_of(axes, start * bandwidth), x_of(axes, rate / bandwidth), y, RIGHT);
  g_autofree char *amount = si_text(rate * 1e9);
  g_autofree char *label = g_strdup_printf("%s %sFLOP/s", name, amount ? amount : "");
  printf("<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n", RIGHT - 4, y - 4, label);
  double width = (double)strlen(label) * LETTER_WIDTH;
  PUSH(Box, taken, RIGHT - width, y - 4, width);
}

static bool is_free(const GArray *taken, Box box) {
  FOR_EACH (Box, other, taken) {
    if (fabs(other->y - box.y) < LINE_HEIGHT - 1 && box.x < other->x + other->width &&
        other->x < box.x + box.width) {
      return false;
    }
  }
  return box.x > LEFT && box.x + box.width < RIGHT && box.y < BOTTOM - 4 &&
         box.y > TOP + LINE_HEIGHT;
}

// Labels go below the roofs, on the nearest line that is free.
static void draw_label(const Point *point, double x, double y, GArray *taken) {
  g_autofree char *name = printable(point->row->kernel->label);
  char *parameters = strchr(name + 1, '(');
  if (parameters)
    *parameters = '\0';
  if (g_utf8_strlen(name, -1) > LABEL_LETTERS)
    g_strlcpy(g_utf8_offset_to_pointer(name, LABEL_LETTERS - 3), "...", sizeof "...");
  double width = (double)g_utf8_strlen(name, -1) * LETTER_WIDTH;
  for (int attempt = 0; attempt < 20; attempt++) {
    int line = attempt / 2;
    Box box = {attempt % 2 ? x - 10 - width : x + 10, y + LINE_HEIGHT * (1.2 + line), width};
    if (!is_free(taken, box))
      continue;
    g_array_append_val(taken, box);
    printf("<path d='M%.1f %.1fL%.1f %.1f' stroke='#7f9fbf' stroke-width='.6'/>", x, y,
           attempt % 2 ? x - 8 : x + 8, box.y - 4);
    print_markup("<text x='%.1f' y='%.1f' text-anchor='%s' fill='#0b4a87'>%s</text>\n",
                 attempt % 2 ? x - 10 : x + 10, box.y, attempt % 2 ? "end" : "start", name);
    return;
  }
}

static void draw_points(const Axes *axes, const GArray *points, GArray *taken) {
  FOR_EACH (Point, point, points) {
    PUSH(Box, taken, x_of(axes, point->intensity) - 4, y_of(axes, point->rate) + 4, 8);
  }
  for (unsigned i = 0; i < MIN(points->len, LABELLED); i++) {
    const Point *point = AT(Point, points, i);
    draw_label(point, x_of(axes, point->intensity), y_of(axes, point->rate), taken);
  }
  FOR_EACH (Point, point, points) {
    g_autofree char *name = printable(point->row->kernel->label);
    print_markup("<circle cx='%.1f' cy='%.1f' r='4' stroke='#0b62b8' stroke-width='1.5' "
                 "fill='%s'><title>%s</title></circle>\n",
                 x_of(axes, point->intensity), y_of(axes, point->rate),
                 point->is_measured ? "#0b62b8" : "#fff", name);
  }
}

static void draw_caption(const Report *report, const GArray *points) {
  bool is_estimated = false;
  FOR_EACH (Point, point, points) {
    is_estimated |= !point->is_measured;
  }
  g_autoptr(GString) caption = g_string_new(
      is_estimated ? "Hollow points have no measured time: they show the best possible. " : "");
  if (points->len < report->rows->len) {
    g_string_append_printf(caption, "Not shown: %u with no FLOPs, no bytes or no verdict.",
                           report->rows->len - points->len);
  }
  print_markup("<text x='%d' y='%d' font-size='11' fill='#555'>%s</text>\n", LEFT, HEIGHT - 10,
               caption->str);
  g_autofree char *name = printable(report->peaks.name);
  g_autofree char *status = gap_status(view_gaps(report->profile, report->total, report->by, NULL));
  print_markup("<text x='%d' y='%d' font-weight='bold'>%s, %.0f GB/s</text>\n", LEFT, TOP - 10,
               name, report->peaks.rates[PEAK_BANDWIDTH]);
  if (strcmp(status, "complete") != 0) {
    print_markup("<text x='%d' y='%d' text-anchor='end' fill='#b00020'>Counts: %s</text>\n", RIGHT,
                 TOP - 10, status);
  }
}

void write_roofline(const Report *report, bool standalone) {
  if (row_has_build(report->total, BUILD_SOURCE_LEVEL)) {
    if (standalone)
      die("a roofline needs bytes, which --level source does not count");
    return;
  }
  bool has_footprint = row_measures(report->total, find_column("footprint_bytes"));
  g_autoptr(GArray) points = points_of(report, has_footprint ? "footprint_bytes" : "global_bytes");
  const double *rates = report->peaks.rates;
  const double bandwidth = rates[PEAK_BANDWIDTH];

  const struct {
    const char *name;
    double rate;
    bool is_used;
  } roofs[] = {
      {"fp64", rates[PEAK_FP64], row_value_of(report->total, "flops_fp64") > 0},
      {"fp32", rates[PEAK_FP32], true},
      {"fp16", rates[PEAK_FP16],
       row_value_of(report->total, "flops_fp16") > 0 ||
           row_value_of(report->total, "flops_bf16") > 0},
      {"tensor fp16", rates[PEAK_TENSOR], row_value_of(report->total, "flops_tensor") > 0}};

  Axes axes = {-1, 2, log10(bandwidth / 10), 0};
  for (size_t i = 0; i < G_N_ELEMENTS(roofs); i++) {
    if (!roofs[i].is_used)
      continue;
    double knee = log10(roofs[i].rate / bandwidth);
    double height = log10(roofs[i].rate);
    axes = (Axes){MIN(axes.left, knee - 0.5), MAX(axes.right, knee + 1),
                  MIN(axes.bottom, height - 0.5), MAX(axes.top, height + 0.2)};
  }
  FOR_EACH (Point, point, points) {
    double x = log10(point->intensity);
    double y = log10(point->rate);
    axes = (Axes){MIN(axes.left, x - 0.1), MAX(axes.right, x + 0.1), MIN(axes.bottom, y - 0.3),
                  MAX(axes.top, y + 0.1)};
  }
  axes = (Axes){floor(axes.left), ceil(axes.right), floor(axes.bottom), ceil(axes.top)};

  printf("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%d' height='%d' "
         "role='img' aria-label='Roofline' "
         "font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222'>\n<rect "
         "width='100%%' height='100%%' fill='#fff'/>\n",
         WIDTH, HEIGHT, WIDTH, HEIGHT);
  draw_axes(&axes, has_footprint ? "FLOPs per byte of footprint (the least DRAM traffic)"
                                 : "FLOPs per requested byte of global memory (not DRAM traffic)");
  g_autoptr(GArray) taken = NEW_ARRAY(Box);
  for (size_t i = 0; i < G_N_ELEMENTS(roofs); i++)
    if (roofs[i].is_used)
      draw_roof(&axes, roofs[i].name, roofs[i].rate, bandwidth, taken);
  draw_points(&axes, points, taken);
  draw_caption(report, points);
  puts("</svg>");
}
