// The runtime must never stop the program that it is in, so its invariants are checked only in test
// builds.
#ifndef FLOPMETER_RUNTIME_SYSTEM_INVARIANT_H
#define FLOPMETER_RUNTIME_SYSTEM_INVARIANT_H

#ifdef FLOPMETER_CHECK_INVARIANTS
#undef NDEBUG
#include <assert.h>
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void)sizeof(condition))
#endif

#endif
