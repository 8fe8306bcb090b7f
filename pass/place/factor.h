// Factors say how often one edge runs for each run of another, as a formula that can be worked out
// ahead of time. NULL is the factor 1.
#ifndef FLOPMETER_PASS_PLACE_FACTOR_H
#define FLOPMETER_PASS_PLACE_FACTOR_H

#include "place/induction.h"

typedef enum { FACTOR_CONDITION, FACTOR_TRIPS, FACTOR_PRODUCT, FACTOR_SUM } FactorKind;

typedef struct Factor {
  FactorKind kind;
  const struct Factor *left, *right;
  LLVMValueRef condition; // 1 if this equals `when`, else 0.
  bool when;
  Induction induction;
  unsigned size;
  bool pinned; // It uses values that exist only where its loop is entered.
} Factor;

// Whether a value depends only on the function's arguments and the launch geometry, so that it can
// be recomputed anywhere and, in a kernel, is the same in every thread.
bool is_uniform(LLVMValueRef value);
// Builds a factor as an i64 at the builder's position.
LLVMValueRef build_factor(const Ir *ir, const Factor *factor);

#endif
