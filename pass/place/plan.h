// Finds the cheapest way to count each edge. That need not be on the edge itself: a counted loop's
// trips can be added before it starts, and whatever is the same for all threads of a launch can be
// added by one of them.
#ifndef FLOPMETER_PASS_PLACE_PLAN_H
#define FLOPMETER_PASS_PLACE_PLAN_H

#include "place/factor.h"

// Each time that `edge` runs, `counter` goes up.
typedef struct {
  unsigned counter, edge;
  const Factor *factor; // By this much,
  bool negative;
  LLVMValueRef amount; // or by this integer, which the edge's segment computes.
  bool fits_32_bits;   // It is run 1 to 2^32 times between entering and leaving its loop nest.
} Site;

typedef struct Planner Planner;

// With `has_whole_grid`, every thread of a launch enters the function once.
Planner *planner_new(const Cfg *cfg, bool has_whole_grid);
void planner_free(Planner *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Planner, planner_free)

// What counting an edge costs, roughly in atomics for each thread that enters. Infinite if no code
// can.
double plan_price(Planner *planner, unsigned edge);
// Appends the sites that together count an edge.
void plan_sites(Planner *planner, unsigned edge, unsigned counter, GArray *sites);

#endif
