// The charges of a piece of inline asm or an NVVM intrinsic, with the values that they depend on at
// run time.
#ifndef FLOPMETER_PASS_COST_PTX_ITEMS_H
#define FLOPMETER_PASS_COST_PTX_ITEMS_H

#include "ir/ptx_call.h"
#include "ptx/cost.h"

typedef struct {
  const PtxStatement *statement;
  PtxCharge charge;
  bool is_knowable;     // If not, the values below are missing.
  bool is_traceable;    // An access whose requests --detail can follow.
  LLVMValueRef times;   // What multiplies the charge's amount, or NULL for 1.
  LLVMValueRef address; // Without its offset. Only where the purpose needs it.
} PtxItem;

typedef enum {
  FOR_SOURCE_LEVEL, // All but accesses.
  FOR_COUNTING,     // All.
  FOR_TRACING       // Traceable accesses alone.
} Purpose;

// Returns a PtxItem for each charge. This may replace call->call with asm that gives more results.
GArray *list_ptx_items(const Ir *ir, PtxCall *call, Purpose purpose);

#endif
