// Compares estimates with a profile's totals, and sums up the errors.
#include "check/check.h"
#include "check/estimates.h"
#include "cli.h"
#include <math.h>
#include <string.h>

typedef struct {
  unsigned compared, agreeing, points;
  double error_sum, worst;
} Score;

// A name may cover several kernels, such as the instances of a template. False if it covers none.
static bool sum_matching(const Checking *checking, const Estimate *estimate, const char *column,
                         mpq_t sum) {
  bool found = false;
  mpq_t value;
  mpq_init(value);
  mpq_set_ui(sum, 0, 1);
  for (int attempt = 0; attempt < 2 && !found; attempt++) {
    bool is_total = attempt == 1 && !g_ascii_strcasecmp(estimate->kernel, "total");
    for (unsigned i = 0; i < checking->kernels->len; i++) {
      const Row *row = checking->kernels->pdata[i];
      if (!is_total && !kernel_matches(row->kernel, estimate->kernel))
        continue;
      char *problem = NULL;
      found = read_count(checking, row, column, value, &problem);
      if (problem)
        die("%s", problem);
      mpq_add(sum, sum, value);
    }
  }
  mpq_clear(value);
  return found;
}

static char *estimate_text(const Estimate *estimate) {
  g_autofree char *least = number_text(estimate->least);
  g_autofree char *most = number_text(estimate->most);
  return g_strconcat(least, estimate->is_range ? ".." : NULL, estimate->is_unbounded ? NULL : most,
                     NULL);
}

static Cell number_cell(const mpq_t value) {
  bool is_whole = mpz_cmp_ui(mpq_denref(value), 1) == 0 && mpz_fits_slong_p(mpq_numref(value));
  return is_whole ? whole_cell(CELL_COUNT, mpz_get_si(mpq_numref(value)))
                  : text_cell(number_text(value));
}

static void compare(const Checking *checking, Estimate *estimate, Sheet *sheet, Score *score) {
  mpq_t counted;
  mpq_t scale;
  mpq_inits(counted, scale, NULL);
  bool found = sum_matching(checking, estimate, estimate->column, counted);
  if (!found && estimate->extent != FOR_ALL_LAUNCHES)
    return; // 'flopmeter static' lists kernels that never ran too.
  mpq_set_ui(scale, 1, 1);
  if (estimate->extent != FOR_ALL_LAUNCHES) {
    sum_matching(checking, estimate, estimate->extent == FOR_EACH_LAUNCH ? "launches" : "threads",
                 scale);
  }
  mpq_ptr parts[] = {estimate->least, estimate->most, estimate->rounding};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    mpq_mul(parts[i], parts[i], scale);

  // The end of the range that is nearest to the count, or the count if it is inside.
  mpq_srcptr nearest = mpq_cmp(counted, estimate->least) < 0 ? estimate->least
                       : !estimate->is_unbounded && mpq_cmp(counted, estimate->most) > 0
                           ? estimate->most
                           : counted;
  Tolerance rounding = {{*estimate->rounding}};
  bool is_equal = mpq_equal(nearest, counted),
       rounds = relation_holds(nearest, RELATION_EQUAL, counted, &rounding);
  // A tolerance that the user states is the whole of what is allowed.
  bool is_near = checking->has_tolerance
                     ? relation_holds(nearest, RELATION_EQUAL, counted, &checking->tolerance)
                     : rounds;
  bool agrees = found && is_near;
  mpq_sub(scale, nearest, counted);
  double error = is_equal ? 0 : mpq_get_d(scale) / mpq_get_d(counted);
  const char *verdict = "within tolerance";
  if (!found)
    verdict = "NO SUCH KERNEL";
  else if (!agrees)
    verdict = "DIFFERS";
  else if (is_equal)
    verdict = estimate->is_range ? "in range" : "exact";
  else if (rounds)
    verdict = "equal as rounded";
  if (!found) {
    g_ptr_array_add(sheet->notes,
                    g_strdup_printf("Row %u: %s.", estimate->row,
                                    no_such_kernel(checking->profile, estimate->kernel)));
  }
  sheet_add_row(sheet, (Cell[]){text_cell(estimate->kernel), text_cell(estimate->column),
                                estimate->is_range ? text_cell(estimate_text(estimate))
                                                   : number_cell(estimate->least),
                                found ? number_cell(counted) : (Cell){0},
                                real_cell(CELL_SHARE, found ? error : NAN), text_cell(verdict)});
  score->compared++;
  score->agreeing += agrees;
  if (found && !estimate->is_range && isfinite(error)) {
    score->points++;
    score->error_sum += fabs(error);
    score->worst = MAX(score->worst, fabs(error));
  }
  mpq_clears(counted, scale, NULL);
}

bool check_estimates(const Checking *checking, const char *path) {
  char *text;
  char *problem = NULL;
  size_t size;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &text, &size, &error))
    die("%s", error->message);
  g_autoptr(GPtrArray) ignored = g_ptr_array_new();
  GArray *estimates = read_estimates(text, size, ignored, &problem);
  if (!estimates)
    die("cannot use %s: %s", path, problem);

  Sheet sheet = sheet_new(
      (const char *[]){"kernel", "column", "estimate", "counted", "error", "result", NULL});
  Score score = {0};
  FOR_EACH (Estimate, estimate, estimates) {
    compare(checking, estimate, &sheet, &score);
  }
  if (score.compared == 0) {
    g_ptr_array_add(
        sheet.notes,
        g_strdup_printf("Nothing to compare: %s.",
                        no_such_kernel(checking->profile, AT(Estimate, estimates, 0)->kernel)));
  }
  if (ignored->len > 0) {
    g_ptr_array_add(ignored, NULL);
    g_ptr_array_add(sheet.notes, g_strdup_printf("Not columns of a profile, so not compared: %s.",
                                                 g_strjoinv(", ", (char **)ignored->pdata)));
  }
  GString *summary = g_string_new(NULL);
  g_string_printf(summary, "%u of %u estimates agree.", score.agreeing, score.compared);
  if (score.points > 0) {
    g_string_append_printf(summary, " The mean error is %.3g%% and the largest %.3g%%.",
                           100 * score.error_sum / score.points, 100 * score.worst);
  }
  g_ptr_array_add(sheet.notes, g_string_free(summary, FALSE));
  write_sheet(&sheet, checking->format);
  return score.compared > 0 && score.agreeing == score.compared;
}
