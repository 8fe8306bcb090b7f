// flopmeter c++: stands in for clang++, and takes nvcc's common flags too.
#include "build/build.h"
#include <stdlib.h>

int command_compile(char **words) {
  BuildOptions options = {0};
  const GOptionEntry entries[] = {BUILD_OPTION_ENTRIES(options), G_OPTION_ENTRY_NULL};
  parse_options(
      &words, "COMPILER_ARGUMENTS...",
      "Runs clang++ with the plugin, the CUDA toolkit and the runtime added. It takes clang's\n"
      "flags and nvcc's common ones. The default device is the GPU.",
      entries, true);
  if (!words[1])
    die("nothing to compile; try 'flopmeter c++ app.cu -o app'");
  Flags flags = read_flags(words + 1 + is_compiler(words[1]));
  int status = build(&options, wanted_device(&options) == DEVICE_CPU ? DEVICE_CPU : DEVICE_GPU,
                     &flags, NULL);
  if (status == EXIT_FAILURE && flags.inputs->len > flags.host_files->len)
    tell(
        "clang failed. If this builds with nvcc, use 'flopmeter nvcc' in place of 'flopmeter c++'");
  return status;
}
