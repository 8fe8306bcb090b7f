// flopmeter c++: stands in for clang++ or nvcc.
#include "build/build.h"
#include <string.h>

// As a compiler launcher in CMake, it is given the compiler that it replaces.
static bool is_compiler(const char *word) {
  g_autofree char *name = g_path_get_basename(word);
  return g_regex_match_simple("^(.*-)?(nvcc|clang|clang\\+\\+|g\\+\\+|c\\+\\+)(-\\d+)?$", name, 0,
                              0) &&
         word[0] == '/' && g_file_test(word, G_FILE_TEST_IS_EXECUTABLE);
}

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
  return build(&options, wanted_device(&options) == DEVICE_CPU ? DEVICE_CPU : DEVICE_GPU, &flags,
               NULL);
}
