// Finds the compiler, the CUDA toolkit, the GPU and flopmeter's own files, and runs programs.
#ifndef FLOPMETER_COMMAND_BUILD_TOOLCHAIN_H
#define FLOPMETER_COMMAND_BUILD_TOOLCHAIN_H

#include "cli.h"

// Each returns NULL if the thing is missing, and then sets *cure to what to do about it.
char *find_clang(char **cure);
// `wanted` is the folder that the user named, or NULL.
char *find_toolkit(const char *wanted, char **cure);
// A path relative to the installation, such as "lib/flopmeter-pass.so".
char *find_own_file(const char *path, char **cure);
char *required_own_file(const char *path); // Ends the command if it is missing.
// A library in the toolkit, or NULL.
char *find_toolkit_library(const char *toolkit, const char *name);

typedef struct {
  int major, minor, build;
} ToolkitVersion;

static inline bool toolkit_is_at_least(ToolkitVersion version, int major, int minor) {
  return version.major > major || (version.major == major && version.minor >= minor);
}

ToolkitVersion toolkit_version(const char *toolkit);
// 90 for "sm_90a".
int architecture_number(const char *name);

// Whether a file can be read and holds this C string, such as a section's or a library's name.
bool binary_mentions(const char *path, const char *name);

typedef struct {
  int driver_version; // 13000 for CUDA 13.0; 0 without a driver.
  int architecture;   // 90 for sm_90; 0 without a GPU.
  char name[256];
} Gpu;

Gpu find_gpu(void);

G_GNUC_PRINTF(2, 3) void add_argument(GPtrArray *command, const char *format, ...);
// An option for LLVM itself, or for the plugin. The linker does not get it.
G_GNUC_PRINTF(2, 3) void add_llvm_option(GPtrArray *command, const char *format, ...);
// Returns the exit status as a shell would give it. `activity`, unless NULL, is shown on a terminal
// with the time taken so far.
int run_program(char **words, const char *activity);
// The same for a command that lacks its -o, unless `output` is NULL.
int run_compiler(GPtrArray *command, const char *output, const char *activity);
// A folder that is removed, with all in it, when the command exits.
const char *scratch_folder(void);

#endif
