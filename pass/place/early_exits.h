// Finds where lanes leave a loop and end, while the others stay in it and wait for each other.
#ifndef FLOPMETER_PASS_PLACE_EARLY_EXITS_H
#define FLOPMETER_PASS_PLACE_EARLY_EXITS_H

#include "place/cfg.h"

// Sets each arc's `exit_role`, and adds the blocks that must stay empty to pass->bare_blocks.
void mark_early_exits(Pass *pass, Cfg *cfg);

#endif
