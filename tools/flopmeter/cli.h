// What all subcommands share: options, errors and exit statuses.
#ifndef FLOPMETER_COMMAND_CLI_H
#define FLOPMETER_COMMAND_CLI_H

#include "support/arrays.h"
#include <stdbool.h>

enum { EXIT_DIFFERS = 1, EXIT_TROUBLE = 2 };

G_GNUC_PRINTF(1, 2) G_NORETURN void die(const char *format, ...);
G_GNUC_PRINTF(1, 2) void tell(const char *format, ...);

// Parses and removes a subcommand's options, leaving the rest from (*words)[1] on. With
// `passes_others_on`, unknown options stay in place, for the compiler.
void parse_options(char ***words, const char *usage, const char *summary,
                   const GOptionEntry *entries, bool passes_others_on);
// The index of an option's value in a list that ends in NULL; the first if the value is NULL.
unsigned choose(const char *option, const char *value, const char *const *choices);
// Up to three of the names that are most like `wanted`, joined by commas.
char *nearest_names(const char *wanted, const GPtrArray *names);
// A kernel's name as the user wrote it, with its parameters.
char *demangled(const char *symbol);
// Valid UTF-8 with no control characters, fit for a terminal.
char *printable(const char *text);

// Each takes its own name and arguments, and returns the exit status.
int command_check(char **words);
int command_compile(char **words);
int command_diff(char **words);
int command_doctor(char **words);
int command_nvcc(char **words);
int command_report(char **words);
int command_run(char **words);
int command_static(char **words);
// For when the command is run through a link named nvcc.
int stand_in_for_nvcc(char **words);

#endif
