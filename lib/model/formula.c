// A recursive-descent parser that emits postfix steps, and the machine that runs them.
#include "model/formula.h"
#include <string.h>

// Other steps are their operator's own character.
enum {
  STEP_NUMBER = 256,
  STEP_NAME,
  STEP_NEGATE,
  STEP_ABS,
  STEP_CEIL,
  STEP_FLOOR,
  STEP_LOG2,
  STEP_MAX,
  STEP_MIN
};

typedef struct {
  int kind;
  size_t offset;
  char *name;
  mpq_t number;
} Step;

typedef struct {
  const char *text, *at;
  unsigned depth;
  Formula *steps;
  FormulaError *error;
} Parser;

const char *const relation_signs[] = {"=", "<=", ">=", "<", ">"};

static void set_error(FormulaError *error, size_t offset, char *message) {
  if (error->message)
    g_free(message);
  else
    *error = (FormulaError){message, offset};
}

// Moving to the end stops every loop.
static void fail(Parser *parser, const char *message) {
  set_error(parser->error, parser->at - parser->text, g_strdup(message));
  parser->at += strlen(parser->at);
}

static bool accept(Parser *parser, const char *token) {
  while (g_ascii_isspace(*parser->at))
    parser->at++;
  if (strncmp(parser->at, token, strlen(token)) != 0)
    return false;
  parser->at += strlen(token);
  return true;
}

static void clear_step(void *step) {
  g_free(((Step *)step)->name);
  mpq_clear(((Step *)step)->number);
}

static Step *emit(Parser *parser, int kind, const char *at) {
  PUSH(Step, parser->steps, kind, at - parser->text);
  Step *step = AT(Step, parser->steps, parser->steps->len - 1);
  mpq_init(step->number);
  return step;
}

const char *read_decimal(const char *text, mpq_t value) {
  enum { MAX_DIGITS = 300 };

  size_t whole = strspn(text, "0123456789");
  size_t point = text[whole] == '.';
  size_t fraction = point ? strspn(text + whole + 1, "0123456789") : 0;
  if (whole + fraction == 0 || whole + fraction > MAX_DIGITS)
    return NULL;
  char *end = (char *)text + whole + point + fraction;
  int64_t exponent = 0;
  if (g_ascii_tolower(*end) == 'e' && g_ascii_isdigit(end[1 + (end[1] == '+' || end[1] == '-')]))
    exponent = g_ascii_strtoll(end + 1, &end, 10);
  if (exponent > MAX_DIGITS || exponent < -MAX_DIGITS)
    return NULL;
  exponent -= (int64_t)fraction;
  g_autofree char *digits =
      g_strdup_printf("%.*s%.*s", (int)whole, text, (int)fraction, text + whole + point);
  mpz_set_str(mpq_numref(value), digits, 10);
  mpz_ui_pow_ui(mpq_denref(value), 10, ABS(exponent));
  if (exponent > 0) {
    mpz_mul(mpq_numref(value), mpq_numref(value), mpq_denref(value));
    mpz_set_ui(mpq_denref(value), 1);
  }
  mpq_canonicalize(value);
  return end;
}

static void read_sum(Parser *parser);

static void read_call(Parser *parser, const char *start, size_t length) {
  static const char *const functions[] = {"abs", "ceil", "floor", "log2", "max", "min"};
  size_t row = 0;
  while (row < G_N_ELEMENTS(functions) &&
         (strlen(functions[row]) != length || strncmp(functions[row], start, length) != 0)) {
    row++;
  }
  int kind = STEP_ABS + (int)row;
  if (row == G_N_ELEMENTS(functions)) {
    parser->at = start;
    fail(parser, "the functions are abs, ceil, floor, log2, max and min; for a product, write *");
    return;
  }
  read_sum(parser);
  while (kind >= STEP_MAX && accept(parser, ",")) {
    read_sum(parser);
    emit(parser, kind, start);
  }
  if (kind < STEP_MAX)
    emit(parser, kind, start);
  if (!accept(parser, ")"))
    fail(parser, "expected ')'");
}

static void read_atom(Parser *parser) {
  if (accept(parser, "(")) {
    read_sum(parser);
    if (!accept(parser, ")"))
      fail(parser, "expected ')'");
    return;
  }
  const char *start = parser->at;
  if (!g_ascii_isalpha(*start) && *start != '_') {
    const char *end = read_decimal(start, emit(parser, STEP_NUMBER, start)->number);
    if (end) {
      parser->at = end;
    } else {
      fail(parser, g_ascii_isdigit(*start) ? "a number may have at most 300 digits"
                                           : "expected a number, a name or '('");
    }
    return;
  }
  while (g_ascii_isalnum(*parser->at) || *parser->at == '_' || *parser->at == '.')
    parser->at++;
  size_t length = parser->at - start;
  if (accept(parser, "("))
    read_call(parser, start, length);
  else
    emit(parser, STEP_NAME, start)->name = g_strndup(start, length);
}

// As in mathematics, -2^2 is -4 and 2^3^2 is 512.
static void read_power(Parser *parser) {
  if (++parser->depth > FORMULA_MAX_DEPTH)
    fail(parser, "a formula may be nested at most 200 deep");
  if (accept(parser, "-")) {
    read_power(parser);
    emit(parser, STEP_NEGATE, parser->at);
  } else {
    read_atom(parser);
    if (accept(parser, "^") || accept(parser, "**")) {
      const char *sign = parser->at - 1;
      read_power(parser);
      emit(parser, '^', sign);
    }
  }
  parser->depth--;
}

static void read_chain(Parser *parser, const char *operators, void (*read_operand)(Parser *)) {
  for (read_operand(parser); accept(parser, "") && *parser->at && strchr(operators, *parser->at);) {
    const char *sign = parser->at++;
    read_operand(parser);
    emit(parser, *sign, sign);
  }
}

static void read_product(Parser *parser) {
  read_chain(parser, "*/%", read_power);
}

static void read_sum(Parser *parser) {
  read_chain(parser, "+-", read_product);
}

static Formula *read_side(Parser *parser) {
  parser->steps = NEW_ARRAY(Step);
  g_array_set_clear_func(parser->steps, clear_step);
  read_sum(parser);
  return parser->steps;
}

static void expect_end(Parser *parser) {
  if (accept(parser, "") && *parser->at)
    fail(parser, "expected an operator, such as *");
}

Formula *read_formula(const char *text, size_t offset, FormulaError *error) {
  Parser parser = {.text = text, .at = text + offset, .error = error};
  Formula *formula = read_side(&parser);
  expect_end(&parser);
  if (error->message)
    g_clear_pointer(&formula, g_array_unref);
  return formula;
}

bool read_tolerance(const char *text, Tolerance *tolerance) {
  const char *end = read_decimal(text + strspn(text, " "), tolerance->amount);
  if (!end)
    return false;
  end += strspn(end, " ");
  tolerance->is_relative = *end == '%';
  if (tolerance->is_relative) {
    mpz_mul_ui(mpq_denref(tolerance->amount), mpq_denref(tolerance->amount), 100);
    mpq_canonicalize(tolerance->amount);
  }
  end += tolerance->is_relative;
  return !end[strspn(end, " \t\r\n")];
}

bool read_expectation(const char *text, Expectation *expectation, FormulaError *error) {
  // A kernel's name may have colons, but a formula has none.
  const char *colon = strrchr(text, ':');
  *expectation = (Expectation){.kernel = g_strstrip(g_strndup(text, colon ? colon - text : 0))};
  mpq_init(expectation->tolerance.amount);
  Parser parser = {.text = text, .at = text, .error = error};
  if (!colon || !*expectation->kernel || colon[-1] == ':')
    fail(&parser, "start with a kernel's name and a colon, as in 'gemm: flops = 2*m*n*k'");
  else
    parser.at = colon + 1;

  const char *start = parser.at;
  expectation->left = read_side(&parser);
  expectation->left_text = g_strstrip(g_strndup(start, parser.at - start));
  while (expectation->relation <= RELATION_ABOVE &&
         !accept(&parser, relation_signs[expectation->relation])) {
    expectation->relation++;
  }
  if (expectation->relation > RELATION_ABOVE)
    fail(&parser, "expected an operator, or one of = <= >= < >");
  if (expectation->relation == RELATION_EQUAL)
    accept(&parser, "=");
  expectation->right = read_side(&parser);
  expectation->has_tolerance = accept(&parser, "within");
  if (!expectation->has_tolerance)
    expect_end(&parser);
  else if (!read_tolerance(parser.at, &expectation->tolerance))
    fail(&parser, "expected a tolerance, such as 1% or 100");
  return !error->message;
}

void expectation_clear(Expectation *expectation) {
  g_free(expectation->kernel);
  g_free(expectation->left_text);
  g_array_unref(expectation->left);
  g_array_unref(expectation->right);
  mpq_clear(expectation->tolerance.amount);
}

static size_t bits_of(const mpq_t value) {
  return MAX(mpz_sizeinbase(mpq_numref(value), 2), mpz_sizeinbase(mpq_denref(value), 2));
}

static bool is_whole(const mpq_t value) {
  return mpz_cmp_ui(mpq_denref(value), 1) == 0;
}

#define TOO_LARGE "the result has more than 4096 bits"

// These change `a` in place, and return NULL or what is wrong.
static const char *apply_unary(int kind, mpq_t a) {
  if (kind == STEP_NEGATE)
    mpq_neg(a, a);
  else if (kind == STEP_ABS)
    mpq_abs(a, a);
  else if (kind == STEP_CEIL)
    mpz_cdiv_q(mpq_numref(a), mpq_numref(a), mpq_denref(a));
  else if (kind == STEP_FLOOR)
    mpz_fdiv_q(mpq_numref(a), mpq_numref(a), mpq_denref(a));
  else if (is_whole(a) && mpz_popcount(mpq_numref(a)) == 1)
    mpq_set_ui(a, bits_of(a) - 1, 1);
  else
    return "log2 is exact only for a power of two";
  if (kind == STEP_CEIL || kind == STEP_FLOOR)
    mpz_set_ui(mpq_denref(a), 1);
  return NULL;
}

static const char *raise_to(mpq_t a, const mpq_t b) {
  if (!is_whole(b))
    return "an exponent must be a whole number";
  if (mpz_cmpabs_ui(mpq_numref(b), FORMULA_MAX_BITS) > 0 ||
      mpz_get_ui(mpq_numref(b)) * (bits_of(a) - 1) > FORMULA_MAX_BITS) {
    return TOO_LARGE;
  }
  if (mpq_sgn(b) < 0 && mpq_sgn(a) == 0)
    return "division by zero";
  if (mpq_sgn(b) < 0)
    mpq_inv(a, a);
  mpz_pow_ui(mpq_numref(a), mpq_numref(a), mpz_get_ui(mpq_numref(b)));
  mpz_pow_ui(mpq_denref(a), mpq_denref(a), mpz_get_ui(mpq_numref(b)));
  return NULL;
}

static const char *apply_binary(int kind, mpq_t a, const mpq_t b) {
  if ((kind == '/' || kind == '%') && mpq_sgn(b) == 0)
    return "division by zero";
  switch (kind) {
  case '+':
    mpq_add(a, a, b);
    break;
  case '-':
    mpq_sub(a, a, b);
    break;
  case '*':
    mpq_mul(a, a, b);
    break;
  case '/':
    mpq_div(a, a, b);
    break;
  case '^':
    return raise_to(a, b);
  case '%':
    if (!is_whole(a) || !is_whole(b))
      return "% needs whole numbers; for a tolerance, write 'within 1%'";
    mpz_fdiv_r(mpq_numref(a), mpq_numref(a), mpq_numref(b));
    break;
  default:
    if ((mpq_cmp(b, a) > 0) == (kind == STEP_MAX))
      mpq_set(a, b);
  }
  return NULL;
}

bool evaluate(const Formula *formula, Lookup *lookup, void *context, mpq_t result,
              FormulaError *error) {
  g_autofree mpq_t *stack = g_new0(mpq_t, formula->len);
  unsigned size = 0;
  FOR_EACH (Step, step, formula) {
    char *problem = NULL;
    if (step->kind == STEP_NUMBER || step->kind == STEP_NAME) {
      mpq_init(stack[size]);
      mpq_set(stack[size++], step->number);
      if (step->name)
        problem = lookup(context, step->name, stack[size - 1]);
    } else if (step->kind >= STEP_NEGATE && step->kind < STEP_MAX) {
      g_assert(size >= 1);
      problem = g_strdup(apply_unary(step->kind, stack[size - 1]));
    } else {
      g_assert(size >= 2);
      problem = g_strdup(apply_binary(step->kind, stack[size - 2], stack[size - 1]));
      mpq_clear(stack[--size]);
    }
    if (!problem && bits_of(stack[size - 1]) > FORMULA_MAX_BITS)
      problem = g_strdup(TOO_LARGE);
    if (!problem)
      continue;
    set_error(error, step->offset, problem);
    break;
  }
  g_assert(size >= 1);
  mpq_set(result, stack[0]);
  while (size > 0)
    mpq_clear(stack[--size]);
  return !error->message;
}

bool relation_holds(const mpq_t left, Relation relation, const mpq_t right,
                    const Tolerance *tolerance) {
  mpq_t excess;
  mpq_t slack;
  mpq_inits(excess, slack, NULL);
  mpq_sub(excess, left, right);
  if (relation == RELATION_EQUAL)
    mpq_abs(excess, excess);
  if (relation == RELATION_AT_LEAST || relation == RELATION_ABOVE)
    mpq_neg(excess, excess);
  mpq_abs(slack, right);
  if (tolerance->is_relative)
    mpq_mul(slack, slack, tolerance->amount);
  else
    mpq_set(slack, tolerance->amount);
  int order = mpq_cmp(excess, slack);
  mpq_clears(excess, slack, NULL);
  return relation >= RELATION_BELOW ? order < 0 : order <= 0;
}

char *describe_error(const char *text, const FormulaError *error) {
  g_autofree char *before = g_utf8_make_valid(text, (ssize_t)error->offset);
  g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
  return g_strdup_printf("%s\n  %s\n  %*s^", error->message, line, (int)g_utf8_strlen(before, -1),
                         "");
}

char *number_text(const mpq_t value) {
  if (!is_whole(value))
    return g_strdup_printf("%.10g", mpq_get_d(value));
  return mpz_get_str(g_malloc(mpz_sizeinbase(mpq_numref(value), 10) + 2), 10, mpq_numref(value));
}
