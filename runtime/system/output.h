// The file that the profile goes to. Its name always means the newest run: the profile of the run
// before becomes NAME.previous, and further processes of the same run take NAME.1, NAME.2 and so
// on. Callers serialise these functions.
#ifndef FLOPMETER_RUNTIME_SYSTEM_OUTPUT_H
#define FLOPMETER_RUNTIME_SYSTEM_OUTPUT_H

#include "profile/bytes.h"

// As soon as the program starts, so that the name is not stale if it ends before its first launch.
void output_retire_earlier(void);
// Returns how many earlier runs have had the name.
uint64_t output_create(void);
// After the first failure, which gets a warning, this does nothing.
void output_append(const Buffer *bytes);
// Returns the path, or NULL if not all could be written.
const char *output_close(void);

#endif
