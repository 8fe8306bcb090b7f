// The one place where the pass reads /proc. Clang tells a plugin nothing of how it was run, so a
// setting that no option gives can only come from the command lines of this process and of its
// parent.
#ifndef FLOPMETER_PASS_COMPILER_COMMAND_LINE_H
#define FLOPMETER_PASS_COMPILER_COMMAND_LINE_H

#include <glib.h>
#include <stdbool.h>

// Each list ends in NULL, has its response files expanded, and is freed with g_strfreev.
typedef struct {
  char **front_end; // The words of clang -cc1; of another program, such as opt, its own.
  char **driver;    // Those of the clang that started it.
} CommandLines;

// A driver with only one job runs the front end in its own process. `may_ask_driver` allows running
// the driver again, to learn that job's words.
CommandLines read_command_lines(bool may_ask_driver);

#endif
