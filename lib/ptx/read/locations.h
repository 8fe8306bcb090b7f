// Reads what PTX says of its source: .loc, .file, and the names in .section .debug_str.
#ifndef FLOPMETER_PTX_READ_LOCATIONS_H
#define FLOPMETER_PTX_READ_LOCATIONS_H

#include "read/scanner.h"

// Returns false if none of those is next.
bool read_line_record(Reader *reader);
// Gives locations their files and functions, which are named at the end of the text.
void finish_line_records(Reader *reader);

#endif
