// LLVM's backend gives an instruction only its innermost line, and not those that it was inlined at.
// So for --level ptx each location gets a number in place of its line, by which it can be found again.
#ifndef FLOPMETER_PASS_UNITS_NUMBERED_LINES_H
#define FLOPMETER_PASS_UNITS_NUMBERED_LINES_H

#include "ir/ir.h"

// Returns the locations as they were.
GPtrArray *number_locations(LLVMModuleRef module);
// NULL if the line is a real one, or if `locations` is NULL.
LLVMMetadataRef numbered_location(const GPtrArray *locations, unsigned line);
char *with_real_lines(const char *ptx, const GPtrArray *locations);

#endif
