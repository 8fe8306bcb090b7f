// Recognises loops whose number of iterations follows from an induction variable.
#ifndef FLOPMETER_PASS_PLACE_INDUCTION_H
#define FLOPMETER_PASS_PLACE_INDUCTION_H

#include "place/cfg.h"

// The loop runs its body, then goes round again while `variable predicate bound` holds.
typedef struct {
  LLVMValueRef start, bound;
  int64_t step;
  bool tests_next; // The test sees the variable after the step.
  LLVMIntPredicate predicate;
  bool has_trip_count;
  bool fits_32_bits; // It ends within 2^32 iterations, or never.
} Induction;

// `starts` maps blocks to their vertices.
Induction find_induction(const Cfg *cfg, GHashTable *starts, unsigned loop);
// How often the body runs, as an i64, given values of the loop's start and bound.
LLVMValueRef build_trip_count(const Ir *ir, const Induction *induction, LLVMValueRef start,
                              LLVMValueRef bound);

#endif
