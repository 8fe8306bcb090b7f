// The arguments that each launch records, so that formulas can use them.
#ifndef FLOPMETER_PASS_UNITS_ARGUMENTS_H
#define FLOPMETER_PASS_UNITS_ARGUMENTS_H

#include "ir/ir.h"
#include "profile/table.h"

typedef struct {
  LLVMValueRef parameter;
  ArgumentKind kind;
} RecordedArgument;

// A RecordedArgument for each of the first MAX_ARGUMENTS scalar parameters.
GArray *find_recorded_arguments(LLVMValueRef kernel);

#endif
