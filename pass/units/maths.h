// The functions that --level source takes as one operation, without looking inside.
#ifndef FLOPMETER_PASS_UNITS_MATHS_H
#define FLOPMETER_PASS_UNITS_MATHS_H

#include "abi/metrics.h"
#include "ir/ir.h"

// Either a call, or arithmetic that CUDA's headers spell as a function. All zero for neither.
typedef struct {
  const char *name; // "sin" for sin, sinf, __sinf and hsin.
  Metric metric;
  unsigned flops;
} MathsFunction;

MathsFunction find_maths_function(LLVMValueRef function);

#endif
