// Reads any text as an expectation, and evaluates it.
#include "model/formula.h"
#include <stdint.h>

static char *look_up(void *context G_GNUC_UNUSED, const char *name, mpq_t value) {
  mpq_set_si(value, name[0] - 'm', 1);
  return name[0] == 'z' ? g_strdup("unknown") : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  Expectation expectation;
  FormulaError error = {0};
  mpq_t left;
  mpq_t right;
  mpq_inits(left, right, NULL);
  if (read_expectation(text, &expectation, &error) &&
      evaluate(expectation.left, look_up, NULL, left, &error) &&
      evaluate(expectation.right, look_up, NULL, right, &error)) {
    g_assert(relation_holds(left, RELATION_EQUAL, left, &expectation.tolerance));
    relation_holds(left, expectation.relation, right, &expectation.tolerance);
  } else {
    g_assert(error.offset <= size);
    g_free(describe_error(text, &error));
  }
  g_free(error.message);
  mpq_clears(left, right, NULL);
  expectation_clear(&expectation);
  return 0;
}
