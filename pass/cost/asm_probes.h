// Extends a piece of inline asm with results that tell what happened inside it.
#ifndef FLOPMETER_PASS_COST_ASM_PROBES_H
#define FLOPMETER_PASS_COST_ASM_PROBES_H

#include "ir/ptx_call.h"
#include "ptx/cost.h"

typedef enum {
  PROBE_REACHED,  // How often a statement was reached, whatever its guard.
  PROBE_EXECUTED, // How often its guard held as well.
  PROBE_SCALED,   // The sum, over those times, of what a charge's operand multiplies it by.
  PROBE_ADDRESS   // The last address that a charge used, without its offset.
} ProbeKind;

typedef struct {
  ProbeKind kind;
  const PtxStatement *statement;
  PtxCharge charge;
  bool is_narrow;     // The address has 32 bits.
  LLVMValueRef value; // Set by add_probes.
} Probe;

// What a charge's factors multiply it by, if they are all arguments of the call.
LLVMValueRef build_factors_beside(const Ir *ir, const PtxCall *call, const PtxCharge *charge);
// Replaces call->call with asm that also has a result for each Probe.
void add_probes(const Ir *ir, PtxCall *call, GArray *probes);

#endif
