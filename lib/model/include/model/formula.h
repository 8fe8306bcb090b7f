// Formulas in exact rational arithmetic.
#ifndef FLOPMETER_MODEL_FORMULA_H
#define FLOPMETER_MODEL_FORMULA_H

#include "support/arrays.h"
#include <gmp.h>
#include <stdbool.h>

enum { FORMULA_MAX_DEPTH = 200, FORMULA_MAX_BITS = 4096 };

typedef struct {
  char *message; // NULL if there is no error.
  size_t offset; // In the text.
} FormulaError;

// Steps for a stack machine.
typedef GArray Formula;

typedef enum {
  RELATION_EQUAL,
  RELATION_AT_MOST,
  RELATION_AT_LEAST,
  RELATION_BELOW,
  RELATION_ABOVE
} Relation;

extern const char *const relation_signs[];

typedef struct {
  mpq_t amount;
  bool is_relative;
} Tolerance;

// KERNEL: LEFT RELATION RIGHT [within TOLERANCE]
typedef struct {
  char *kernel, *left_text;
  Formula *left, *right;
  Relation relation;
  bool has_tolerance;
  Tolerance tolerance;
} Expectation;

// These return false or NULL, and fill in *error.
bool read_expectation(const char *text, Expectation *expectation, FormulaError *error);
void expectation_clear(Expectation *expectation);
Formula *read_formula(const char *text, size_t offset, FormulaError *error);
// Reads 12, 1.5 or 1.2e9 exactly, and returns where it ends; NULL if no number starts there.
const char *read_decimal(const char *text, mpq_t value);
// A number with or without %. The amount must be initialised.
bool read_tolerance(const char *text, Tolerance *tolerance);

// Sets a name's value and returns NULL, or returns a message to free.
typedef char *Lookup(void *context, const char *name, mpq_t value);
bool evaluate(const Formula *formula, Lookup *lookup, void *context, mpq_t result,
              FormulaError *error);
// A relative tolerance is a share of `right`.
bool relation_holds(const mpq_t left, Relation relation, const mpq_t right,
                    const Tolerance *tolerance);

// The message, then the text with a caret under the fault.
char *describe_error(const char *text, const FormulaError *error);
// Whole numbers in full, and others to ten digits.
char *number_text(const mpq_t value);

#endif
