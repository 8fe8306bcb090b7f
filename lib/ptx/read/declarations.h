// Reads declarations of variables, registers and functions.
#ifndef FLOPMETER_PTX_READ_DECLARATIONS_H
#define FLOPMETER_PTX_READ_DECLARATIONS_H

#include "read/scanner.h"

// From the first dot to the semicolon, or to the body of a function that is defined.
void read_declaration(Reader *reader, PtxStatement *statement);

#endif
