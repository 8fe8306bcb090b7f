// nvcc finds its tools through the nvcc.profile beside the path that it is run by. So it is run through
// a link in a scratch folder, beside a profile that names flopmeter's cicc. All other paths in that
// profile are the real ones, since they end up in dependency files and in debug information.
#include "build/nvcc.h"
#include "abi/hardware.h"
#include "abi/nvcc_objects.h"
#include "build/architectures.h"
#include "build/nvcc_flags.h"
#include "build/toolchain.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The folder that nvcc is in together with its profile, or NULL. Scripts and flopmeter's own stand-ins
// have none.
static char *home_of(const char *nvcc) {
  g_autofree char *real = realpath(nvcc, NULL);
  const char *candidates[] = {nvcc, real};
  for (size_t i = 0; real && i < G_N_ELEMENTS(candidates); i++) {
    g_autofree char *folder = g_canonicalize_filename("..", candidates[i]);
    g_autofree char *profile = g_build_filename(folder, "nvcc.profile", NULL);
    if (g_file_test(profile, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&folder);
  }
  return NULL;
}

static int major_version(const char *home) {
  g_autofree char *toolkit = g_path_get_dirname(home);
  return toolkit_version(toolkit).major;
}

static char *home_on_path(void) {
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", 0);
  for (char **folder = folders; *folder; folder++) {
    g_autofree char *nvcc = g_canonicalize_filename("nvcc", g_canonicalize_filename(*folder, NULL));
    g_autofree char *home = home_of(nvcc);
    if (home && major_version(home) == CUDA_MAJOR)
      return g_steal_pointer(&home);
  }
  return NULL;
}

static char *find_home(const char *given) {
  char *home = given ? home_of(given) : NULL;
  const char *wanted = g_getenv("CUDA_PATH");
  if (!home && !(wanted && *wanted)) {
    home = home_on_path();
    if (home)
      return home;
  }
  if (!home) {
    char *cure;
    const char *toolkit = find_toolkit(NULL, &cure);
    if (!toolkit)
      die("%s", cure);
    home = home_of(g_build_filename(toolkit, "bin/nvcc", NULL));
    if (!home)
      die("the CUDA toolkit in %s lacks nvcc; set CUDA_PATH to a complete one", toolkit);
  }
  if (major_version(home) != CUDA_MAJOR) {
    die("%s/nvcc is of CUDA %d, but flopmeter was built for CUDA %d; build it again with that "
        "toolkit",
        home, major_version(home), CUDA_MAJOR);
  }
  return home;
}

static void link_to(const char *home, const char *folder, const char *name) {
  g_autofree char *target = g_build_filename(home, name, NULL);
  g_autofree char *link = g_build_filename(folder, name, NULL);
  if (g_file_test(target, G_FILE_TEST_EXISTS) && symlink(target, link) != 0)
    die("cannot make %s: %s", link, g_strerror(errno));
}

static char *own_folder(const char *file) {
  g_autofree char *path = required_own_file(file);
  return g_path_get_dirname(path);
}

static void write_profile(const char *home, const char *folder) {
  g_autofree char *path = g_build_filename(home, "nvcc.profile", NULL);
  g_autofree char *real = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &real, NULL, &error))
    die("%s", error->message);
  g_autofree char *own = own_folder("libexec/flopmeter/cicc");
  g_autoptr(GString) profile = g_string_new("CICC_PATH = $(_HERE_)/../nvvm/bin\n");
  g_string_append(profile, real);
  g_string_replace(profile, "$(_HERE_)", home, 0);
  g_string_append_printf(profile,
                         "\n" REAL_CICC_VARIABLE " = $(CICC_PATH)\n"
                         "CICC_PATH = %s\n"
                         "PATH += $(CICC_PATH):\n"
                         "INCLUDES += \"-include\" \"%s/redirect.h\" $(_SPACE_)\n",
                         own, own);
  g_autofree char *private = g_build_filename(folder, "nvcc.profile", NULL);
  if (!g_file_set_contents_full(private, profile->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
    die("%s", error->message);
}

static char *make_private_nvcc(const char *home) {
  g_autofree char *folder = g_build_filename(scratch_folder(), "nvcc.d", "bin", NULL);
  g_mkdir_with_parents(folder, 0700);
  link_to(home, folder, "nvcc");
  link_to(home, folder, "crt");
  link_to(home, folder, "__nvcc_device_query");
  link_to(home, folder, "../targets");
  write_profile(home, folder);
  return g_build_filename(folder, "nvcc", NULL);
}

static void instruct_cicc(const NvccBuild *build, const NvccFlags *flags, const char *home) {
  DeviceKind device = flags->makes_no_host_code ? DEVICE_GPU : build->device;
  g_autoptr(GString) lines = g_string_new(pass_options(build->options, device, true));
  g_string_append_printf(lines, "\nptxas=%s/ptxas", home);
  for (unsigned i = 0; i < flags->ptxas_flags->len; i++)
    g_string_append_printf(lines, "\nptxas-flag=%s", (char *)flags->ptxas_flags->pdata[i]);
  g_string_append_printf(lines, "\nsystem-folder=%s/../include\nsystem-folder=%s/../targets", home,
                         home);
  g_setenv(PASS_OPTIONS_VARIABLE, lines->str, TRUE);
}

static void add_runtime(GPtrArray *command) {
  g_autofree char *headers = own_folder("include/flopmeter.h");
  g_autofree char *libraries = own_folder("lib/libflopmeter-nvcc.a");
  add_argument(command, "-DFLOPMETER=1");
  add_argument(command, "-isystem=%s", headers);
  add_argument(command, "-L%s", libraries);
  add_argument(command, "-Xlinker=-rpath,\"%s\"", libraries);
  add_argument(command, "-lflopmeter-nvcc");
  add_argument(command, "-lflopmeter");
}

// With -cudart=none nvcc would not link relocatable code. So it is given a folder where the CPU device
// goes by cudart's name.
static void add_cpu_device(GPtrArray *command) {
  g_autofree char *folder = own_folder("libexec/flopmeter/cpu/libcudart.so");
  add_argument(command, "-L%s", folder);
  add_argument(command, "-cudart=shared");
}

int build_with_nvcc(const NvccBuild *build, char **words) {
  const char *home = find_home(build->nvcc);
  NvccFlags flags = read_nvcc_flags(words, build->device == DEVICE_CPU);
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  if (g_getenv("FLOPMETER_NVCC_LAUNCHER"))
    add_argument(command, "%s", g_getenv("FLOPMETER_NVCC_LAUNCHER"));
  g_ptr_array_add(command,
                  build->options ? make_private_nvcc(home) : g_build_filename(home, "nvcc", NULL));
  if (build->device == DEVICE_CPU)
    add_cpu_device(command);
  g_ptr_array_extend(command, flags.words, NULL, NULL);
  if (build->device == DEVICE_CPU) { // -arch=sm_90a would compile for sm_90 as well.
    const char *number = architecture_for_cpu(flags.architectures) + strlen("sm_");
    add_argument(command, "-gencode=arch=compute_%s,code=sm_%s", number, number);
  } else if (!flags.names_gpus) {
    add_argument(command, "-arch=sm_%d", MAX(build->architecture, OLDEST_ARCHITECTURE));
  }
  if (!flags.has_lines)
    add_argument(command, "-lineinfo");
  if (build->options) {
    for (unsigned i = 0; i < flags.device_inputs->len; i++) {
      tell("warning: %s is not counted, as it was compiled before",
           (char *)flags.device_inputs->pdata[i]);
    }
    instruct_cicc(build, &flags, home);
    add_runtime(command);
  }
  return run_compiler(command, build->output, build->activity);
}
