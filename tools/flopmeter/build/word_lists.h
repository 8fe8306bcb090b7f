// The forms in which nvcc takes lists of flags, of GPUs and of libraries.
#ifndef FLOPMETER_COMMAND_BUILD_WORD_LISTS_H
#define FLOPMETER_COMMAND_BUILD_WORD_LISTS_H

#include "cli.h"

// As a shell would. NULL if there are none. `origin` is for the error.
char **split_words(const char *text, const char *origin);
// The words of a file of options that `depth` others include.
char **read_word_file(const char *path, unsigned depth);
// The value of the like of -Xptxas, which is split at commas and blanks, and may come quoted.
char **split_flags(const char *value);

// The value of -arch, -code or -gencode, with sm_75 in place of any GPU that is too old to count.
char *raise_old_architectures(const char *value);
// Adds each that the value names and the list lacks, as in "sm_80". Returns whether it names any.
bool add_named_architectures(GPtrArray *architectures, const char *value);

// Whether a word names a library that the CPU device stands in for, with -l or by its path.
bool links_cudart(const char *word);

#endif
