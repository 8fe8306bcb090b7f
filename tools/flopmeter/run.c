// flopmeter run: builds a program if it is given sources, and runs it with a profile.
#include "abi/constants.h"
#include "build/build.h"
#include "build/nvcc.h"
#include "build/toolchain.h"
#include "profile/format.h"
#include "profile/identity.h"
#include "profile/job.h"
#include <glib/gstdio.h>
#include <stdint.h>
#include <string.h>

static char *stem_of(const char *path) {
  char *name = g_path_get_basename(path);
  if (is_source(name))
    *strrchr(name, '.') = '\0';
  return name;
}

static Gpu require_gpu(void) {
  Gpu gpu = find_gpu();
  if (!gpu.architecture) {
    die("no GPU was found%s. Count on the CPU with --device cpu, or see 'flopmeter doctor'",
        gpu.driver_version ? "" : " (there is no NVIDIA driver)");
  }
  return gpu;
}

// All zeros for the CPU device.
static Gpu choose_device(const BuildOptions *options) {
  DeviceKind device = wanted_device(options);
  Gpu gpu = {0};
  if (device != DEVICE_CPU)
    gpu = device == DEVICE_GPU ? require_gpu() : find_gpu();
  if (device == DEVICE_ANY) {
    tell(gpu.architecture ? "running on %s" : "no GPU was found, so this runs on the CPU device%s",
         gpu.name);
  }
  return gpu;
}

static void require_file(const char *path) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    die("there is no file '%s'; the program's own arguments go after --", path);
}

static void build_with_clang(const BuildOptions *options, char **words, const char *program) {
  Flags flags = read_flags(words);
  for (unsigned i = 0; i < flags.inputs->len; i++)
    require_file(flags.inputs->pdata[i]);
  if (!flags.links)
    die("these flags stop before linking, so there would be nothing to run; use 'flopmeter c++'");
  flags.output = program;
  flags.names_gpus = true; // It is for the one here.
  DeviceKind device = choose_device(options).architecture ? DEVICE_GPU : DEVICE_CPU;
  if (build(options, device, &flags, "compiling") != 0)
    die("the program did not build; the compiler's messages are above. " TRY_NVCC);
}

static char *build_program(const BuildOptions *options, const char *compiler, char **words,
                           const char *name) {
  char *program = g_build_filename(scratch_folder(), name, NULL);
  if (!wants_nvcc(compiler)) {
    build_with_clang(options, words, program);
    return program;
  }
  int architecture = choose_device(options).architecture;
  NvccBuild build = {options, architecture ? DEVICE_GPU : DEVICE_CPU, architecture,
                     .output = program, .activity = "compiling"};
  if (build_with_nvcc(&build, words) != 0)
    die("the program did not build; the compiler's messages are above");
  if (!g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
    die("these flags stop before linking, so there is nothing to run; use 'flopmeter nvcc'");
  return program;
}

// Returns whether the program itself uses the runtime. It may instead start others that do.
static bool check_program(const BuildOptions *options, const char *compiler, char **program) {
  if (options->detail || options->level || compiler) {
    die("--compiler, --detail and --level are chosen when building; give the sources, or rebuild "
        "with "
        "'flopmeter c++' or 'flopmeter nvcc'");
  }
  char *here = g_strconcat("./", *program, NULL);
  if (!strchr(*program, '/') && g_file_test(here, G_FILE_TEST_IS_REGULAR))
    *program = here;
  g_autofree char *path = g_find_program_in_path(*program);
  if (!path)
    die("'%s' is neither a CUDA source file nor a program that can be run", *program);
  if (!binary_mentions(path, "libflopmeter.so"))
    return false;
  DeviceKind built_for = binary_mentions(path, "libflopmeter-cpu.so") ? DEVICE_CPU : DEVICE_GPU;
  DeviceKind wanted = wanted_device(options);
  if (wanted != DEVICE_ANY && wanted != built_for) {
    die("%s was built for the %s; rebuild it with --device %s", *program,
        built_for == DEVICE_CPU ? "CPU device" : "GPU", wanted == DEVICE_CPU ? "cpu" : "gpu");
  }
  if (built_for == DEVICE_GPU && !find_gpu().architecture) {
    die("%s was built for a GPU, and none was found; rebuild it with --device cpu", *program);
  }
  return true;
}

// In a pattern for a profile's name, a percent sign is written twice.
static char *as_pattern(const char *text) {
  GString *pattern = g_string_new(text);
  g_string_replace(pattern, "%", "%%", 0);
  return g_string_free(pattern, FALSE);
}

// What all the paths that a pattern gives start with. Sets *has_fields if that is not the whole.
static char *fixed_start(const char *pattern, bool *has_fields) {
  GString *start = g_string_new(NULL);
  const char *at = pattern;
  for (; *at && !(at[0] == '%' && at[1] && strchr("nhpr", at[1])); at++) {
    at += at[0] == '%' && at[1] == '%';
    g_string_append_c(start, *at);
  }
  *has_fields = *at != '\0';
  return g_string_free(start, FALSE);
}

// The absolute paths that start so, and have no further slash.
static GPtrArray *paths_starting_with(const char *start) {
  const char *prefix = strrchr(start, '/') + 1;
  g_autofree char *folder = g_strndup(start, prefix - start);
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  for (const char *name; files && (name = g_dir_read_name(files));)
    if (g_str_has_prefix(name, prefix))
      g_ptr_array_add(paths, g_strconcat(folder, name, NULL));
  return paths;
}

static bool is_profile(const char *path) {
  bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
  g_autoptr(GMappedFile) file = is_file ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  return file && g_mapped_file_get_length(file) >= strlen(PROFILE_MAGIC) &&
         !memcmp(g_mapped_file_get_contents(file), PROFILE_MAGIC, strlen(PROFILE_MAGIC));
}

// The runtime does this too, but only for its own name, and only once the program has started. Here
// it is known that a new run begins, with perhaps fewer ranks than the last.
static void retire_earlier_profiles(const char *name) {
  JobPlace job = job_place();
  g_autofree char *endings = job.ranks > 1 ? g_strdup_printf("^\\.rank%lu(\\.\\d+)?$", job.rank)
                                           : g_strdup("^(\\.rank\\d+)?(\\.\\d+)?$");
  g_autoptr(GRegex) ending = g_regex_new(endings, G_REGEX_RAW, 0, NULL);
  g_autoptr(GPtrArray) paths = paths_starting_with(name);
  for (unsigned i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autofree char *previous = g_strconcat(path, PREVIOUS_SUFFIX, NULL);
    if (g_regex_match(ending, path + strlen(name), 0, NULL) && is_profile(path))
      g_rename(path, previous);
  }
}

// Ranks and fields change the end of the name, so any new file that starts like it will do.
static bool wrote_profile(const char *start, uint64_t since) {

  g_autoptr(GPtrArray) paths = paths_starting_with(start);
  for (unsigned i = 0; i < paths->len; i++) {
    GStatBuf file;
    if (g_stat(paths->pdata[i], &file) == 0 &&
        (uint64_t)file.st_mtim.tv_sec * NANOSECONDS_A_SECOND + file.st_mtim.tv_nsec > since) {
      return true;
    }
  }
  return false;
}

static char *output_pattern(const char *option, const char *program_name) {
  const char *given = option ? option : g_getenv("FLOPMETER_OUTPUT");
  g_autofree char *name = as_pattern(program_name);
  g_autofree char *pattern =
      given && *given ? g_strdup(given) : g_strconcat(name, ".flopmeter", NULL);
  g_autofree char *folder = g_get_current_dir();
  g_autofree char *base = as_pattern(folder);
  return g_canonicalize_filename(pattern, base);
}

int command_run(char **words) {
  char **arguments = words;
  while (*arguments && strcmp(*arguments, "--") != 0)
    arguments++;
  if (*arguments)
    *arguments++ = NULL;
  BuildOptions options = {0};
  char *compiler = NULL;
  char *output = NULL;
  const GOptionEntry entries[] = {BUILD_OPTION_ENTRIES(options),
                                  COMPILER_OPTION_ENTRY(compiler),
                                  {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                   "Where the profile goes (default: NAME.flopmeter)", "PROFILE"},
                                  G_OPTION_ENTRY_NULL};
  parse_options(&words, "FILE.cu... [COMPILER_ARGUMENTS] | PROGRAM [-- ARGUMENTS]",
                "Builds the sources, or takes a program that was built with counters, and runs it. "
                "It uses the\n"
                "GPU if there is one and else the CPU device. The exit status is the program's.",
                entries, true);
  char **source = words + 1;
  while (*source && !is_source(*source))
    source++;
  if (!words[1])
    die("nothing to run; try 'flopmeter run app.cu'");
  if (!*source && words[2]) {
    die("'%s' is not a source file, so it takes no compiler arguments; a program's own go after --",
        words[1]);
  }

  char *name = stem_of(*source ? *source : words[1]);
  char *program = *source ? build_program(&options, compiler, words + 1, name) : words[1];
  bool is_counted = *source || check_program(&options, compiler, &program);
  const char *pattern = output_pattern(output, name);
  bool has_fields;
  const char *start = fixed_start(pattern, &has_fields);
  if (!has_fields)
    retire_earlier_profiles(start);
  uint64_t now = present_time();
  g_setenv("FLOPMETER_RUN_START", g_strdup_printf("%" G_GUINT64_FORMAT, now), TRUE);
  g_setenv("FLOPMETER_OUTPUT", pattern, TRUE);

  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_strv_builder_add(command, program);
  g_strv_builder_addv(command, (const char **)arguments);
  int status = run_program(g_strv_builder_end(command), NULL);
  if (is_counted || wrote_profile(start, now))
    return status;
  tell("error: %s wrote no profile, as it was built without the plugin. Build it with 'flopmeter "
       "c++' or 'flopmeter nvcc', or give its sources to 'flopmeter run'",
       program);
  return status ? status : EXIT_TROUBLE;
}
