// The functions that --level source takes as one operation, without looking inside.
#ifndef FLOPMETER_MATHS_H
#define FLOPMETER_MATHS_H

#include "ir/ir.h"
#include "metrics.h"

// Either a call, or arithmetic that CUDA's headers spell as a function. All zero for neither.
typedef struct {
  const char *name; // "sin" for sin, sinf, __sinf and hsin.
  Metric metric;
  unsigned flops;
} MathsFunction;

MathsFunction find_maths_function(LLVMValueRef function);

#endif
