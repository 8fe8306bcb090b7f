// Structures that are passed by value. The backend copies some of them to local memory, and that
// is work which the IR does not show.
#ifndef FLOPMETER_PASS_UNITS_PARAMETERS_H
#define FLOPMETER_PASS_UNITS_PARAMETERS_H

#include "pass.h"

// Makes the copies of kernels' parameters that the backend would make, so that they are counted.
// Afterwards every such parameter is read where it lies.
void copy_kernel_parameters(Pass *pass);
// Whether the backend copies this parameter of a device function to local memory.
bool is_copied_by_callee(const Pass *pass, LLVMValueRef parameter);
// Whether a kernel's parameter can be reached through a pointer that may also point elsewhere.
bool parameter_escapes(LLVMValueRef parameter);
// The type of a structure that is passed by value, or NULL for any other parameter or argument.
LLVMTypeRef by_value_parameter_type(LLVMValueRef parameter);
LLVMTypeRef by_value_argument_type(LLVMValueRef call, unsigned index);

#endif
