// Guesses how often each edge runs, so that counters land on the rare ones.
#ifndef FLOPMETER_PASS_PLACE_FREQUENCY_H
#define FLOPMETER_PASS_PLACE_FREQUENCY_H

#include "place/cfg.h"

// Fills in each arc's probability and frequency.
void estimate_frequencies(Cfg *cfg);

#endif
