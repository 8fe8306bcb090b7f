// Constants that hold addresses in shared memory. Each block has its own, so no such constant can
// exist, but clang makes one for an initialiser such as float *buffers[] = {a, b}.
#ifndef FLOPMETER_PASS_UNITS_SHARED_TABLES_H
#define FLOPMETER_PASS_UNITS_SHARED_TABLES_H

#include "ir/ir.h"

// Before the optimiser: stores the addresses where clang would copy them. Returns whether it did.
bool expand_shared_tables(const Ir *ir);
// One that is still there, or NULL.
LLVMValueRef find_shared_table(const Ir *ir);

#endif
