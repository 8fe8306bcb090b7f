// From a statement as it was read to what is needed to execute it.
#ifndef FLOPMETER_PTX_EXECUTE_DESCRIBE_H
#define FLOPMETER_PTX_EXECUTE_DESCRIBE_H

#include "ptx/execute/operation.h"
#include "ptx/reader.h"

// False if it has a modifier or a type that the operations do not implement.
bool ptx_describe(const PtxStatement *statement, Operation *operation);
// SPECIAL_COUNT if the name is not one.
SpecialRegister ptx_special_register(const char *name);

#endif
