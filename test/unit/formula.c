// Formulas are exact, and their errors point at the fault.
#include "model/formula.h"
#include "unit.h"
#include <string.h>

static char *look_up(void *context G_GNUC_UNUSED, const char *name, mpq_t value) {
  mpq_set_ui(value, 1000003, 1);
  return strcmp(name, "n") != 0 ? g_strdup("unknown") : NULL;
}

// The value, or where the error is and what it says.
static char *outcome(const char *text) {
  FormulaError error = {0};
  mpq_t value;
  mpq_init(value);
  g_autoptr(GArray) formula = read_formula(text, 0, &error);
  char *result = formula && evaluate(formula, look_up, NULL, value, &error)
                     ? number_text(value)
                     : g_strdup_printf("%zu: %s", error.offset, error.message);
  g_free(error.message);
  mpq_clear(value);
  return result;
}

TEST(values_and_errors) {
  static const char *const cases[][2] = {{"2^64 + 1", "18446744073709551617"},
                                         {"n^3 / 3 * 3", "1000009000027000027"},
                                         {"0.1 + 0.2 - 0.3", "0"},
                                         {"-2^2 + 2^3^2", "508"},
                                         {"ceil(n / 256) * 256", "1000192"},
                                         {"floor(-7/2) + abs(-1)", "-3"},
                                         {"min(3, n, 2) * max(1.5e3, 7) - n % 10", "2997"},
                                         {"log2(1024) - 2**-1", "9.5"},
                                         {"10 - 4 - 3", "3"},
                                         {"2n", "1: expected an operator, such as *"},
                                         {"2 * (n", "6: expected ')'"},
                                         {"n / (n - n)", "2: division by zero"},
                                         {"1 + m", "4: unknown"},
                                         {"2^0.5", "1: an exponent must be a whole number"},
                                         {"9^9^9", "1: the result has more than 4096 bits"},
                                         {"log2(n)", "0: log2 is exact only for a power of two"},
                                         {"", "0: expected a number, a name or '('"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *got = outcome(cases[i][0]);
    assert_string_equal(got, cases[i][1]);
  }
  g_autofree char *deep = g_strnfill(100000, '(');
  g_autofree char *refusal = outcome(deep);
  assert_string_equal(refusal, "200: a formula may be nested at most 200 deep");
}

TEST(relations_and_tolerances) {
  static const struct {
    const char *text;
    bool holds;
  } cases[] = {{"a::b<c>: 101 = 100 within 1%", true},
               {"k: 101.01 == 100 within 1%", false},
               {"k: 97 = 100 within 3", true},
               {"k: 5 <= 5", true},
               {"k: 5 < 5", false},
               {"k: 4 >= 5", false},
               {"k: 6 > 5", true},
               {"k: 99 >= 100 within 1 %", true}};

  mpq_t left;
  mpq_t right;
  mpq_inits(left, right, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    Expectation expectation;
    FormulaError error = {0};
    assert_true(read_expectation(cases[i].text, &expectation, &error));
    assert_true(evaluate(expectation.left, look_up, NULL, left, &error) &&
                evaluate(expectation.right, look_up, NULL, right, &error));
    assert_int_equal(relation_holds(left, expectation.relation, right, &expectation.tolerance),
                     cases[i].holds);
    expectation_clear(&expectation);
  }
  mpq_clears(left, right, NULL);
}

RUN_TESTS(cmocka_unit_test(values_and_errors), cmocka_unit_test(relations_and_tolerances))
