// The arguments that each launch records, so that formulas can use them.
#ifndef FLOPMETER_PASS_UNITS_ARGUMENTS_H
#define FLOPMETER_PASS_UNITS_ARGUMENTS_H

#include "ir/ir.h"
#include "profile/table.h"

typedef struct {
  LLVMValueRef parameter;
  ArgumentKind kind;
} RecordedArgument;

// What the source says of a kernel's parameter, and PTX does not.
typedef struct {
  char *name;
  char *type; // As a demangler spells it. Of the types that are no numbers, any pointer will do.
} SourceParameter;

// An empty array of them, which frees their strings.
GArray *signature_new(void);
GArray *signature_of(LLVMValueRef kernel);
// Gives it to a lifted kernel.
void apply_signature(LLVMValueRef kernel, const GArray *signature);

// A RecordedArgument for each of the first MAX_ARGUMENTS scalar parameters.
GArray *find_recorded_arguments(LLVMValueRef kernel);

#endif
