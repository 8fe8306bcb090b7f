// The flopmeter command: picks a subcommand. It is short-lived, so what lasts until it exits is
// not freed.
#include "cli.h"
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static const struct {
  const char *name;
  int (*run)(char **words);
  const char *purpose;
} commands[] = {
    {"run", command_run, "Build a CUDA program, run it and count its kernels"},
    {"c++", command_compile, "Compile and link with clang++ and counters"},
    {"nvcc", command_nvcc, "Compile and link with nvcc and counters"},
    {"report", command_report, "Show a profile by kernel, launch, line, function, region or rank"},
    {"check", command_check, "Compare a profile with formulas or with estimates"},
    {"diff", command_diff, "Show what changed between two profiles"},
    {"static", command_static, "Count from source or PTX without running anything"},
    {"doctor", command_doctor, "Say what was found on this machine, and what is missing"},
};

static void print_usage(FILE *out) {
  fputs("Usage: flopmeter COMMAND [ARGUMENTS]\n\nExact FLOP and byte counts for CUDA kernels.\n\n",
        out);
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].purpose);
  fputs("\nStart with 'flopmeter run app.cu'. 'flopmeter COMMAND --help' gives a command's "
        "options.\n",
        out);
}

static int dispatch(char **words) {
  if (!*words) {
    print_usage(stderr);
    return EXIT_TROUBLE;
  }
  if (!strcmp(*words, "--version")) {
    puts("flopmeter " FLOPMETER_VERSION);
    return 0;
  }
  if (!strcmp(*words, "help") && words[1])
    return dispatch((char *[]){words[1], "--help", NULL});
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, *words)) {
    print_usage(stdout);
    return 0;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    if (!strcmp(*words, commands[i].name))
      return commands[i].run(words);
  die("there is no command '%s'; see 'flopmeter --help'", *words);
}

int main(int count G_GNUC_UNUSED, char **words) {
  // Only for the widths of characters. Numbers are written the same way everywhere.
  setlocale(LC_CTYPE, "C.UTF-8");
  bool is_nvcc = !strcmp(g_path_get_basename(words[0]), "nvcc");
  int status = is_nvcc ? stand_in_for_nvcc(words) : dispatch(words + 1);
  if (fflush(stdout) != 0 || ferror(stdout))
    die("cannot write the output: %s", g_strerror(errno));
  return status;
}
