// The steps of --detail.
#ifndef FLOPMETER_PASS_EMIT_DETAIL_H
#define FLOPMETER_PASS_EMIT_DETAIL_H

#include "pass.h"

// Before any counter goes in: the number of operations in each of the program's own blocks.
GHashTable *measure_blocks(Pass *pass);
// After all counters are in.
void add_detail_probes(Pass *pass, GHashTable *block_sizes);

#endif
