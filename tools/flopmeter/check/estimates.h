// Reads a table of estimates, as a program or a spreadsheet saves it.
#ifndef FLOPMETER_COMMAND_CHECK_ESTIMATES_H
#define FLOPMETER_COMMAND_CHECK_ESTIMATES_H

#include "model/formula.h"

typedef enum { FOR_ALL_LAUNCHES, FOR_EACH_LAUNCH, FOR_EACH_THREAD } Extent;

typedef struct {
  char *kernel, *column;
  unsigned row; // As a spreadsheet numbers it.
  Extent extent;
  mpq_t least, most;
  bool is_range, is_unbounded;
  mpq_t rounding; // Half a unit in the last place of a number like 1.2E+09; else 0.
} Estimate;

// Returns NULL and sets *error if the text is not a table of estimates. `ignored` gets the headings
// that are not columns.
GArray *read_estimates(const char *text, size_t size, GPtrArray *ignored, char **error);

#endif
