// What the user asks for comes first, then what flopmeter was built with, then the usual places.
#include "build/toolchain.h"
#include <dlfcn.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128 }; // As in a shell.

static char *existing(const char *folder, const char *path) {
  g_autofree char *whole = folder ? g_build_filename(folder, path, NULL) : NULL;
  return whole && g_file_test(whole, G_FILE_TEST_EXISTS) ? g_steal_pointer(&whole) : NULL;
}

static bool has(const char *folder, const char *path) {
  g_autofree char *found = existing(folder, path);
  return found != NULL;
}

// The folder above the one that a program is really in.
static char *root_of(const char *program) {
  g_autofree char *real = program ? realpath(program, NULL) : NULL;
  return real ? g_canonicalize_filename("../..", real) : NULL;
}

char *find_clang(char **cure) {
  const char *wanted = g_getenv("FLOPMETER_CLANG");
  char *found = g_find_program_in_path(wanted ? wanted : BUILT_WITH_CLANG);
  if (!found && !wanted)
    found = g_find_program_in_path("clang++-" LLVM_MAJOR);
  *cure = wanted
              ? g_strdup_printf(
                    "FLOPMETER_CLANG is '%s', which is not a program; set it to clang++ " LLVM_MAJOR
                    " or unset it",
                    wanted)
              : g_strdup("clang++-" LLVM_MAJOR
                         " was not found; install it (Debian: apt install clang-tools-" LLVM_MAJOR
                         ") or set FLOPMETER_CLANG");
  return found;
}

static const char *toolkit_lacks(const char *folder) {
  static const char *const parts[] = {"bin/ptxas", "bin/fatbinary", "include/cuda_runtime.h",
                                      "nvvm/libdevice/libdevice.10.bc"};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (!has(folder, parts[i]))
      return parts[i];
  return NULL;
}

char *find_toolkit(const char *wanted, char **cure) {
  const char *source = wanted ? "--cuda-path" : "CUDA_PATH";
  if (!wanted)
    wanted = g_getenv("CUDA_PATH");
  if (wanted && *wanted) {
    if (!toolkit_lacks(wanted))
      return g_canonicalize_filename(wanted, NULL);
    *cure = g_strdup_printf("%s is '%s', which is not a CUDA toolkit: it lacks %s. Set it to the "
                            "toolkit's top folder, such as /usr/local/cuda",
                            source, wanted, toolkit_lacks(wanted));
    return NULL;
  }
  g_autofree char *ptxas = g_find_program_in_path("ptxas");
  g_autofree char *on_path = root_of(ptxas);
  const char *candidates[] = {BUILT_WITH_CUDA, g_getenv("CUDA_HOME"), on_path, "/usr/local/cuda"};
  for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
    if (!toolkit_lacks(candidates[i]))
      return g_strdup(candidates[i]);
  *cure = g_strdup("no CUDA toolkit was found; its headers and ptxas are needed even without a "
                   "GPU. Set CUDA_PATH to one, or run ./setup in flopmeter's source folder");
  return NULL;
}

char *find_own_file(const char *path, char **cure) {
  g_autofree char *root = root_of("/proc/self/exe");
  *cure = g_strdup_printf("%s/%s is missing; build or install flopmeter again", root, path);
  return existing(root, path);
}

char *required_own_file(const char *path) {
  g_autofree char *cure = NULL;
  char *found = find_own_file(path, &cure);
  if (!found)
    die("%s", cure);
  return found;
}

static int whole_number(const char *text) {
  return (int)g_ascii_strtoll(text, NULL, 10);
}

ToolkitVersion toolkit_version(const char *toolkit) {
  g_autofree char *ptxas = g_build_filename(toolkit, "bin/ptxas", NULL);
  g_autofree char *answer = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_spawn_sync(NULL, (char *[]){ptxas, "--version", NULL}, NULL, 0, NULL, NULL, &answer, NULL,
                    NULL, &error)) {
    die("%s", error->message);
  }
  g_auto(GStrv) parts = g_regex_split_simple(", V(\\d+)\\.(\\d+)\\.(\\d+)", answer, G_REGEX_RAW, 0);
  if (g_strv_length(parts) < 4)
    die("%s --version does not give a version", ptxas);
  return (ToolkitVersion){whole_number(parts[1]), whole_number(parts[2]), whole_number(parts[3])};
}

int architecture_number(const char *name) {
  return whole_number(name + strlen("sm_"));
}

char *find_toolkit_library(const char *toolkit, const char *name) {
  static const char *const folders[] = {"lib64", "lib", "extras/CUPTI/lib64"};
  char *found = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(folders) && !found; i++) {
    g_autofree char *path = g_build_filename(folders[i], name, NULL);
    found = existing(toolkit, path);
  }
  return found;
}

bool binary_mentions(const char *path, const char *name) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  return file && g_mapped_file_get_length(file) > 0 &&
         memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), name,
                strlen(name) + 1);
}

Gpu find_gpu(void) {
  enum { MAJOR = 75, MINOR = 76 }; // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_*

  Gpu gpu = {0};
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!driver)
    return gpu;
  int (*start)(unsigned) = dlsym(driver, "cuInit");
  int (*get_version)(int *) = dlsym(driver, "cuDriverGetVersion");
  int (*get_attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
  int (*get_name)(char *, int, int) = dlsym(driver, "cuDeviceGetName");
  int major;
  int minor;
  if (get_version && get_version(&gpu.driver_version) == 0 && start(0) == 0 &&
      get_attribute(&major, MAJOR, 0) == 0 && get_attribute(&minor, MINOR, 0) == 0 &&
      get_name(gpu.name, sizeof gpu.name, 0) == 0) {
    gpu.architecture = 10 * major + minor;
  }
  return gpu;
}

void add_argument(GPtrArray *command, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(command, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void add_llvm_option(GPtrArray *command, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *option = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  add_argument(command, "-Xclang=-mllvm");
  add_argument(command, "-Xclang=%s", option);
}

static volatile sig_atomic_t running_child;

static void pass_on_signal(int number) {
  if (running_child)
    kill(running_child, number);
}

// The cursor goes back to the start of the line, so the child's own messages overwrite this.
static int wait_showing_progress(pid_t child, const char *activity) {
  enum { TICKS_A_SECOND = 50 };

  int status = 0;
  bool shows = activity && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
  for (unsigned ticks = 1; waitpid(child, &status, shows ? WNOHANG : 0) == 0; ticks++) {
    if (ticks % TICKS_A_SECOND == 0)
      fprintf(stderr, "flopmeter: %s, %u s\r", activity, ticks / TICKS_A_SECOND);
    g_usleep(G_USEC_PER_SEC / TICKS_A_SECOND);
  }
  if (shows)
    fputs("\033[K", stderr);
  return status;
}

int run_program(char **words, const char *activity) {
  pid_t child;
  fflush(stdout);
  int error = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
  if (error)
    die("cannot run %s: %s", words[0], g_strerror(error));
  // A terminal's signals reach the child by themselves. This process stays to clean up.
  running_child = child;
  struct sigaction ignore = {.sa_handler = SIG_IGN};
  struct sigaction pass_on = {.sa_handler = pass_on_signal, .sa_flags = SA_RESTART};
  struct sigaction interrupt;
  struct sigaction terminate;
  sigaction(SIGINT, &ignore, &interrupt);
  sigaction(SIGTERM, &pass_on, &terminate);
  int status = wait_showing_progress(child, activity);
  sigaction(SIGINT, &interrupt, NULL);
  sigaction(SIGTERM, &terminate, NULL);
  if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE)
    tell("%s was killed: %s", words[0], g_strsignal(WTERMSIG(status)));
  return WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

int run_compiler(GPtrArray *command, const char *output, const char *activity) {
  if (output) {
    add_argument(command, "-o");
    add_argument(command, "%s", output);
  }
  for (unsigned i = 0; g_getenv("FLOPMETER_VERBOSE") && i < command->len; i++)
    fprintf(stderr, "%s%c", g_shell_quote(command->pdata[i]), i + 1 < command->len ? ' ' : '\n');
  g_ptr_array_add(command, NULL);
  return run_program((char **)command->pdata, activity);
}

static char *scratch;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED) {
  g_remove(path);
  return 0;
}

static void remove_scratch(void) {
  enum { OPEN_FOLDERS = 4 };

  nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void) {
  if (scratch)
    return scratch;
  g_autoptr(GError) error = NULL;
  scratch = g_dir_make_tmp("flopmeter-XXXXXX", &error);
  if (!scratch)
    die("%s; set TMPDIR to a folder that can be written", error->message);
  atexit(remove_scratch);
  return scratch;
}
