// Collects what the instructions of one segment cost.
#ifndef FLOPMETER_PASS_COST_CHARGES_H
#define FLOPMETER_PASS_COST_CHARGES_H

#include "pass.h"

typedef struct {
  Metric metric;
  int64_t amount;
  unsigned place, label;
  unsigned edge;      // The segment.
  LLVMValueRef times; // An integer that multiplies the amount at run time, or NULL.
} Charge;

typedef struct {
  Pass *pass;
  Unit *unit;
  const Member *member;
  GArray *charges;
  unsigned edge;
  LLVMValueRef end;         // The segment's last instruction; new values go before it.
  LLVMValueRef instruction; // The one being costed.
  GHashTable *space_tests;  // Within the segment: a pointer's base to its tests.
} Costing;

void charge(Costing *costing, Metric metric, int64_t amount, LLVMValueRef times);
void charge_named(Costing *costing, Metric metric, const char *label, LLVMValueRef times);
// Books bytes under the space that `address` reaches, testing it at run time if need be.
void charge_access(Costing *costing, AccessKind kind, LLVMValueRef address, int64_t bytes,
                   LLVMValueRef times);

#endif
