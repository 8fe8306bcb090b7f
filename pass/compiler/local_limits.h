// Limits the registers of a separately compiled function. PTX has .local_maxnreg for that, but LLVM
// cannot write it, so it is added to the text.
#ifndef FLOPMETER_PASS_COMPILER_LOCAL_LIMITS_H
#define FLOPMETER_PASS_COMPILER_LOCAL_LIMITS_H

#include "pass.h"

// The function attribute that asks for one.
#define LOCAL_LIMIT_ATTRIBUTE "flopmeter-local-limit"

// Whether the toolkit has the directive.
bool can_limit_locally(const Settings *settings);
// Maps names in PTX to limits.
GHashTable *gather_local_limits(LLVMModuleRef module);
char *with_local_limits(const char *ptx, GHashTable *limits);
// Edits the compiler's output as the compiler exits, which is before ptxas starts.
void limit_output_locally(const Pass *pass);

#endif
