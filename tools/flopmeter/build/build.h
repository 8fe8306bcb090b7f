// Runs clang with all that a counted build needs.
#ifndef FLOPMETER_COMMAND_BUILD_BUILD_H
#define FLOPMETER_COMMAND_BUILD_BUILD_H

#include "build/flags.h"

typedef enum { DEVICE_GPU, DEVICE_CPU, DEVICE_ANY } DeviceKind;

// The options that 'run' and 'c++' share.
typedef struct {
  char *device, *level, *plugin_options;
  gboolean detail;
} BuildOptions;

// clang-format off
#define BUILD_OPTION_ENTRIES(options) \
  {"device", 0, 0, G_OPTION_ARG_STRING, &(options).device, "Count on a GPU, or on the CPU device", "gpu|cpu"}, \
  {"detail", 0, 0, G_OPTION_ARG_NONE, &(options).detail, "Also count sectors, bank conflicts, divergence and footprint (slower)", NULL}, \
  {"level", 0, 0, G_OPTION_ARG_STRING, &(options).level, "Count what runs (the default), or what is written", "optimised|source"}, \
  {"plugin-options", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &(options).plugin_options, "", NULL}
// clang-format on

// From --device, or else FLOPMETER_DEVICE.
DeviceKind wanted_device(const BuildOptions *options);
// With no options it builds without counters. Returns the compiler's exit status.
int build(const BuildOptions *options, DeviceKind device, Flags *flags, const char *activity);

#endif
