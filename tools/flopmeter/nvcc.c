// flopmeter nvcc: runs the real nvcc, with counters.
#include "build/nvcc.h"

static int run_nvcc(const BuildOptions *options, char **words) {
  bool is_given = *words && is_compiler(*words);
  NvccBuild build = {.options = options,
                     .device = wanted_device(options) == DEVICE_CPU ? DEVICE_CPU : DEVICE_GPU,
                     .nvcc = is_given ? *words : NULL};
  return build_with_nvcc(&build, words + is_given);
}

int command_nvcc(char **words) {
  BuildOptions options = {0};
  const GOptionEntry entries[] = {BUILD_OPTION_ENTRIES(options), G_OPTION_ENTRY_NULL};
  parse_options(
      &words, "NVCC_ARGUMENTS...",
      "Runs nvcc, puts counters into the PTX that it makes, and links the runtime. It takes\n"
      "all of nvcc's flags. The default device is the GPU.",
      entries, true);
  if (!words[1])
    die("nothing to compile; try 'flopmeter nvcc app.cu -o app'");
  return run_nvcc(&options, words + 1);
}

// Its folder is named for the device, and for --detail.
int stand_in_for_nvcc(char **words) {
  g_autofree char *found = g_find_program_in_path(words[0]);
  g_autofree char *folder = g_path_get_dirname(found ? found : words[0]);
  g_autofree char *name = g_path_get_basename(folder);
  BuildOptions options = {.device = g_str_has_prefix(name, "cpu") ? "cpu" : "gpu",
                          .detail = g_str_has_suffix(name, "-detail")};
  return run_nvcc(&options, words + 1);
}
