// How numbers and paths are shown to people, by the runtime and the command alike.
#ifndef FLOPMETER_PROFILE_TEXT_H
#define FLOPMETER_PROFILE_TEXT_H

#include <stdint.h>

// The part of a path below the current folder, or else all of it.
const char *relative_path(const char *path);

enum { GROUPED_DIGITS_SIZE = 32 };

// Writes 1234567 as "1,234,567".
char *group_digits(char text[GROUPED_DIGITS_SIZE], int64_t value);

#endif
