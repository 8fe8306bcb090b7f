// flopmeter's flags come first, so that the user's override them, and its libraries last.
#include "build/build.h"
#include "build/architectures.h"
#include "build/dialect.h"
#include "build/toolchain.h"
#include "build/word_lists.h"
#include <string.h>

static char *required(char *found, char *const *cure) {
  if (!found)
    die("%s", *cure);
  return found;
}

static void add_plugin(GPtrArray *command, const BuildOptions *options, DeviceKind device) {
  const char *plugin = required_own_file("lib/flopmeter-pass.so");
  add_argument(command, "-fpass-plugin=%s", plugin);
  add_argument(command, "-fplugin=%s", plugin); // Loads it early enough for its option to exist.
  add_llvm_option(command, "-flopmeter=%s", pass_options(options, device, false));
  if (device == DEVICE_CPU) {
    // The CPU device looks for its IR in the fat binary, where -G would compress it.
    add_argument(command, "-Xcuda-fatbinary");
    add_argument(command, "--compress=false");
    add_argument(command, "-Xcuda-ptxas");
    add_argument(command, "--disable-warnings");
  }
  add_argument(command, "-fno-discard-value-names"); // For the names of kernels' arguments.
  add_argument(command, "-isystem%s", g_path_get_dirname(required_own_file("include/flopmeter.h")));
  add_argument(command, "-DFLOPMETER=1");
}

// What the plugin must know of the build, as far as this command decides it. That includes how
// ptxas will be run, which only the words that are already in `command` and the user's tell.
static void add_plugin_settings(GPtrArray *command, const Flags *flags, const char *toolkit) {
  g_autoptr(GPtrArray) words = g_ptr_array_copy(command, NULL, NULL);
  g_ptr_array_extend(words, flags->words, NULL, NULL);
  add_llvm_option(command, "-flopmeter=ptxas=%s/bin/ptxas", toolkit);
  for (unsigned i = 0; i < words->len; i++) {
    const char *word = words->pdata[i];
    if (g_str_has_prefix(word, "--ptxas-path="))
      add_llvm_option(command, "-flopmeter=ptxas=%s", word + strlen("--ptxas-path="));
    else if (i > 0 && !strcmp(words->pdata[i - 1], "-Xcuda-ptxas"))
      add_llvm_option(command, "-flopmeter=ptxas-flag=%s", word);
  }
}

// Only the C++ type of a kernel tells whether an argument is unsigned. Clang attaches types to
// functions for checks of indirect calls, and the list then exempts all code from those checks.
static void add_function_types(GPtrArray *command) {
  add_argument(command, "-Xclang=-fsanitize=cfi-icall");
  add_argument(command, "-Xclang=-fsanitize-ignorelist=%s",
               required_own_file("include/flopmeter-unchecked.txt"));
}

// They go before those of any other toolkit in the system's folders. If they are among the C
// library's own, they must stay where they are, or the C++ library could not find those.
static void add_toolkit_headers(GPtrArray *command, const char *toolkit) {
  g_autofree char *c_header = g_build_filename(toolkit, "include/stdlib.h", NULL);
  add_argument(command, "-isystem%s/include/cccl", toolkit);
  add_argument(command, "%s%s/include",
               g_file_test(c_header, G_FILE_TEST_EXISTS) ? "-idirafter" : "-isystem", toolkit);
}

static void add_library_folder(GPtrArray *command, const char *library) {
  g_autofree char *folder = g_path_get_dirname(library);
  add_argument(command, "-L%s", folder);
  const char *run_path[] = {"-Xlinker", "-rpath", "-Xlinker", folder};
  for (size_t i = 0; i < G_N_ELEMENTS(run_path); i++)
    add_argument(command, "%s", run_path[i]);
}

static void add_libraries(GPtrArray *command, DeviceKind device, const Flags *flags,
                          const char *toolkit) {
  const char *cudart = find_toolkit_library(toolkit, "libcudart.so");
  if (!cudart && device == DEVICE_GPU)
    die("the CUDA toolkit in %s lacks libcudart.so; set CUDA_PATH to a complete one", toolkit);
  add_argument(command, "--offload-link"); // Any object may have been built with -fgpu-rdc.
  add_library_folder(command, required_own_file("lib/libflopmeter.so"));
  if (cudart)
    add_library_folder(command, cudart);
  add_argument(command, "-lflopmeter-nvcc"); // Any object may be nvcc's.
  add_argument(command, "-lflopmeter");
  if (device == DEVICE_CPU || !flags->has_cudart)
    add_argument(command, device == DEVICE_CPU ? "-lflopmeter-cpu" : "-lcudart");
}

// The static library that a word names, by its path or with -l, or NULL.
static char *archive_named(const GPtrArray *words, const char *word) {
  if (word[0] != '-')
    return g_str_has_suffix(word, ".a") ? g_canonicalize_filename(word, NULL) : NULL;
  for (unsigned i = 0; g_str_has_prefix(word, "-l") && i < words->len; i++) {
    const char *flag = words->pdata[i];
    if (!g_str_has_prefix(flag, "-L"))
      continue;
    const char *folder = flag[2] || i + 1 == words->len ? flag + 2 : words->pdata[i + 1];
    g_autofree char *shared = g_strdup_printf("%s/lib%s.so", folder, word + 2);
    g_autofree char *archive = g_strdup_printf("%s/lib%s.a", folder, word + 2);
    if (g_file_test(shared, G_FILE_TEST_EXISTS))
      return NULL;
    if (g_file_test(archive, G_FILE_TEST_EXISTS))
      return g_canonicalize_filename(archive, NULL);
  }
  return NULL;
}

// Clang leaves out the relocatable device code of a static library, and so every launch would fail,
// unless the library is linked whole.
static void add_user_words(GPtrArray *command, DeviceKind device, const GPtrArray *words) {
  g_autoptr(GHashTable) linked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (unsigned i = 0; i < words->len; i++) {
    char *word = words->pdata[i];
    if (device == DEVICE_CPU && links_cudart(word))
      continue;
    g_autofree char *archive = archive_named(words, word);
    if (!archive || !binary_mentions(archive, ".llvm.offloading")) {
      g_ptr_array_add(command, word);
    } else if (g_hash_table_add(linked, g_strdup(archive))) {
      add_argument(command, "-Wl,--whole-archive");
      add_argument(command, "%s", archive);
      add_argument(command, "-Wl,--no-whole-archive");
    }
  }
}

// Next to a CUDA file, clang++ would give C++ files the wrong headers and take C for C++. So each
// of them has a run of its own, and its object takes its place.
static int compile_host_files(const GPtrArray *start, Flags *flags, const char *activity) {
  for (unsigned i = 0; i < flags->host_files->len; i++) {
    g_autoptr(GPtrArray) command = g_ptr_array_copy((GPtrArray *)start, NULL, NULL);
    char *file = flags->host_files->pdata[i];
    bool is_c = g_str_has_suffix(file, ".c");
    unsigned position = 0;
    for (unsigned j = 0; j < flags->words->len; j++) {
      char *word = flags->words->pdata[j];
      if (word == file)
        position = j;
      bool is_for_cxx = g_str_has_prefix(word, "-std=") && strstr(word, "++");
      if (!g_ptr_array_find(flags->inputs, word, NULL) && !(is_c && is_for_cxx))
        g_ptr_array_add(command, word);
    }
    char *object = flags->links ? g_strdup_printf("%s/%u.o", scratch_folder(), i) : NULL;
    if (object)
      add_argument(command, "-c");
    add_argument(command, is_c ? "-xc" : "-xc++");
    add_argument(command, "%s", file);
    int status = run_compiler(command, object ? object : flags->output, activity);
    if (status != 0)
      return status;
    if (object)
      flags->words->pdata[position] = object;
    else
      g_ptr_array_remove_index(flags->words, position);
  }
  return 0;
}

int build(const BuildOptions *options, DeviceKind device, Flags *flags, const char *activity) {
  char *cure;
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_ptr_array_add(command, required(find_clang(&cure), &cure));
  const char *toolkit = required(find_toolkit(flags->toolkit, &cure), &cure);
  if (flags->links_device_only) { // The final link does that, so an empty object will do.
    add_argument(command, "-c");
    add_argument(command, "-xc");
    add_argument(command, "/dev/null");
    return run_compiler(command, flags->output ? flags->output : "a_dlink.o", activity);
  }
  add_argument(command, "-Qunused-arguments");
  add_argument(command, "-Wno-unknown-cuda-version");
  add_argument(command, "--cuda-path=%s", toolkit);
  add_toolkit_headers(command, toolkit);
  g_autoptr(GPtrArray) architectures = add_architectures(command, device, flags, toolkit);
  add_argument(command, device == DEVICE_GPU && options ? "--cuda-include-ptx=all"
                                                        : "--no-cuda-include-ptx=all");
  add_nvcc_dialect(command, flags, toolkit, architectures);
  if (!flags->has_optimisation)
    add_argument(command, "-O2"); // As nvcc always optimises device code.
  if (!flags->has_debug_info)
    add_argument(command, "-gline-tables-only");
  if (flags->relocatable)
    add_argument(command, "--offload-new-driver");
  if (options) {
    add_plugin(command, options, device);
    add_plugin_settings(command, flags, toolkit);
    if (!flags->checks_control_flow)
      add_function_types(command);
  }

  int status = compile_host_files(command, flags, activity);
  if (status != 0 || (!flags->links && flags->host_files->len > 0 &&
                      flags->host_files->len == flags->inputs->len)) {
    return status;
  }
  add_user_words(command, device, flags->words);
  if (flags->links && flags->inputs->len > 0)
    add_libraries(command, device, flags, toolkit);

  // Clang's linker looks for nvlink and fatbinary on the path, where another toolkit's may be.
  g_autofree char *path = g_strdup(g_getenv("PATH"));
  g_setenv("PATH", g_strconcat(toolkit, "/bin:", path ? path : "/usr/bin:/bin", NULL), TRUE);
  status = run_compiler(command, flags->output, activity);
  if (path)
    g_setenv("PATH", path, TRUE);
  return status;
}
