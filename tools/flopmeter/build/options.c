// Each ends the command if an option has a value that means nothing.
#include "build/options.h"
#include "profile/levels.h"

DeviceKind wanted_device(const BuildOptions *options) {
  const char *name = options->device ? options->device : g_getenv("FLOPMETER_DEVICE");
  return name && *name ? choose(options->device ? "--device" : "FLOPMETER_DEVICE", name,
                                (const char *[]){"gpu", "cpu", NULL})
                       : DEVICE_ANY;
}

bool wants_nvcc(const char *compiler) {
  return choose("--compiler", compiler, (const char *[]){"clang", "nvcc", NULL});
}

char *pass_options(const BuildOptions *options, DeviceKind device, bool is_for_nvcc) {
  static const char *const words[] = {
      [LEVEL_OPTIMISED] = "", [LEVEL_SOURCE] = "source,", [LEVEL_PTX] = "ptx,"};
  Level level = choose("--level", g_strcmp0(options->level, "optimized") ? options->level : NULL,
                       level_names);
  if (is_for_nvcc && options->level && level != LEVEL_PTX)
    die("nvcc's code can only be counted at --level ptx; the other levels need clang");
  if (level == LEVEL_SOURCE && options->detail)
    die("--detail describes optimised code, so it cannot be combined with --level source");
  return g_strconcat(device == DEVICE_CPU ? "cpu," : "", options->detail ? "detail," : "",
                     words[level], options->plugin_options, NULL);
}

bool is_compiler(const char *word) {
  g_autofree char *name = g_path_get_basename(word);
  return g_regex_match_simple("^(.*-)?(nvcc|clang|clang\\+\\+|g\\+\\+|c\\+\\+)(-\\d+)?$", name, 0,
                              0) &&
         word[0] == '/' && g_file_test(word, G_FILE_TEST_IS_EXECUTABLE);
}
