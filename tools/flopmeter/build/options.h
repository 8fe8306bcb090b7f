// The options of the subcommands that build.
#ifndef FLOPMETER_COMMAND_BUILD_OPTIONS_H
#define FLOPMETER_COMMAND_BUILD_OPTIONS_H

#include "cli.h"

typedef enum { DEVICE_GPU, DEVICE_CPU, DEVICE_ANY } DeviceKind;

typedef struct {
  char *device, *level, *plugin_options;
  gboolean detail;
} BuildOptions;

// clang-format off
#define BUILD_OPTION_ENTRIES(options) \
  {"device", 0, 0, G_OPTION_ARG_STRING, &(options).device, "Count on a GPU, or on the CPU device", "gpu|cpu"}, \
  {"detail", 0, 0, G_OPTION_ARG_NONE, &(options).detail, "Also count sectors, bank conflicts, divergence and footprint (slower)", NULL}, \
  {"level", 0, 0, G_OPTION_ARG_STRING, &(options).level, "Count clang's optimised IR (its default), what is written, or PTX (always, for nvcc)", "optimised|source|ptx"}, \
  {"plugin-options", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &(options).plugin_options, "", NULL}
#define COMPILER_OPTION_ENTRY(name) \
  {"compiler", 0, 0, G_OPTION_ARG_STRING, &(name), "What compiles the sources (default: clang)", "clang|nvcc"}
// clang-format on

// From --device, or else FLOPMETER_DEVICE.
DeviceKind wanted_device(const BuildOptions *options);
// From --compiler, which may be NULL.
bool wants_nvcc(const char *compiler);
// What the pass is to be told, joined by commas.
char *pass_options(const BuildOptions *options, DeviceKind device, bool is_for_nvcc);
// As a compiler launcher in CMake, a subcommand is given the compiler that it replaces.
bool is_compiler(const char *word);

#endif
