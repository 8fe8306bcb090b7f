// The two ways of checking a profile.
#ifndef FLOPMETER_COMMAND_CHECK_CHECK_H
#define FLOPMETER_COMMAND_CHECK_CHECK_H

#include "model/formula.h"
#include "report/sheet.h"
#include "results/rows.h"

typedef struct {
  Profile *profile;
  GPtrArray *kernels;      // Row
  GHashTable *definitions; // A name from -D to its mpq_t.
  Tolerance tolerance;
  bool has_tolerance, over_totals;
  GHashTable *used_columns;
  Format format;
} Checking;

// Each prints its results and returns whether all was as expected.
bool check_expectation(const Checking *checking, const char *text);
bool check_estimates(const Checking *checking, const char *path);

// A column, or calls_NAME. Returns false if the name is neither; *problem is set if the row lacks
// it.
bool read_count(const Checking *checking, const Row *row, const char *name, mpq_t value,
                char **problem);

#endif
