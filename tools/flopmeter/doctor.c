// flopmeter doctor: says what it found, and what to do about each gap.
#include "build/build.h"
#include "build/toolchain.h"
#include <stdio.h>
#include <string.h>

#include "abi/hardware.h"

// CUDA 13.2 is 13020.
static int major_of(int version) {
  return version / 1000;
}

static int minor_of(int version) {
  return version % 1000 / 10;
}

typedef enum { FINE, OPTIONAL, BROKEN } Health;

G_GNUC_PRINTF(3, 4) static bool show(Health health, const char *part, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  printf("%-8s%-10s%s\n", (const char *[]){"ok", "absent", "PROBLEM"}[health], part, text);
  return health != BROKEN;
}

// The first group of a pattern in some text, as a number, or 0.
static int number_in(const char *text, const char *pattern) {
  g_auto(GStrv) parts = g_regex_split_simple(pattern, text ? text : "", G_REGEX_RAW, 0);
  return parts[0] && parts[1] ? (int)g_ascii_strtoll(parts[1], NULL, 10) : 0;
}

static bool check_clang(void) {
  char *cure;
  char *clang = find_clang(&cure);
  char *printed = NULL;
  if (!clang)
    return show(BROKEN, "clang", "%s", cure);
  g_spawn_sync(NULL, (char *[]){clang, "--version", NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL,
               NULL, &printed, NULL, NULL, NULL);
  int major = number_in(printed, "clang version (\\d+)");
  if (major == number_in(LLVM_MAJOR, "(\\d+)"))
    return show(FINE, "clang", "%s, version %d", clang, major);
  return show(BROKEN, "clang",
              "%s is version %d, but the plugin was built for " LLVM_MAJOR
              "; set FLOPMETER_CLANG to clang++-" LLVM_MAJOR,
              clang, major);
}

static bool check_toolkit(int *version) {
  char *cure;
  char *toolkit = find_toolkit(NULL, &cure);
  char *header = NULL;
  if (!toolkit)
    return show(BROKEN, "toolkit", "%s", cure);
  g_file_get_contents(g_build_filename(toolkit, "include", "cuda_runtime_api.h", NULL), &header,
                      NULL, NULL);
  *version = number_in(header, "define\\s+CUDART_VERSION\\s+(\\d+)");
  if (major_of(*version) != CUDA_MAJOR) {
    return show(BROKEN, "toolkit",
                "%s is CUDA %d, but flopmeter was built for CUDA %d; set CUDA_PATH to that, or "
                "rebuild flopmeter",
                toolkit, major_of(*version), CUDA_MAJOR);
  }
  show(FINE, "toolkit", "%s, CUDA %d.%d", toolkit, major_of(*version), minor_of(*version));
  char *cupti = find_toolkit_library(toolkit, "libcupti.so." G_STRINGIFY(CUDA_MAJOR));
  if (cupti)
    return show(FINE, "CUPTI", "%s", cupti);
  return show(OPTIONAL, "CUPTI",
              "counts work, but there will be no times; install the toolkit's CUPTI or set "
              "FLOPMETER_CUPTI");
}

static bool check_gpu(int toolkit_version) {
  Gpu gpu = find_gpu();
  bool is_old = major_of(gpu.driver_version) < major_of(toolkit_version);
  if (!gpu.driver_version) {
    show(OPTIONAL, "driver", "install NVIDIA's driver to count on a GPU");
  } else {
    show(is_old ? BROKEN : FINE, "driver", "for CUDA %d.%d%s", major_of(gpu.driver_version),
         minor_of(gpu.driver_version),
         is_old ? ", which is older than the toolkit; update it, or use an older toolkit" : "");
  }
  if (!gpu.architecture) {
    return show(OPTIONAL, "GPU",
                "'flopmeter run' will use the CPU device, which counts but does not time");
  }
  if (gpu.architecture < OLDEST_ARCHITECTURE) {
    return show(BROKEN, "GPU", "%s is sm_%d, and counting needs sm_75; use --device cpu", gpu.name,
                gpu.architecture);
  }
  return show(FINE, "GPU", "%s, sm_%d", gpu.name, gpu.architecture) && !is_old;
}

static bool check_own_files(void) {
  static const char *const parts[] = {"lib/flopmeter-pass.so",   "lib/libflopmeter.so",
                                      "lib/libflopmeter-cpu.so", "lib/libflopmeter-nvcc.a",
                                      "libexec/flopmeter/cicc",  "include/flopmeter.h"};
  char *cure;
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (!find_own_file(parts[i], &cure))
      return show(BROKEN, "flopmeter", "%s", cure);
  return show(FINE, "flopmeter", FLOPMETER_VERSION " in %s", find_own_file("", &cure));
}

static bool try_a_kernel(void) {
  static const char program[] =
      "#include <flopmeter.h>\n__global__ void square(float *x) { x[threadIdx.x] *= "
      "x[threadIdx.x]; }\n"
      "int main() { float *x; uint64_t flops; cudaMalloc(&x, 128); square<<<1, 32>>>(x);\n"
      "return flopmeter_total(\"flops\", 0, 0, &flops) != FLOPMETER_OK || flops != 32; }\n";
  char *source = g_build_filename(scratch_folder(), "trial.cu", NULL);
  char *binary = g_build_filename(scratch_folder(), "trial", NULL);
  DeviceKind device = find_gpu().architecture ? DEVICE_GPU : DEVICE_CPU;
  Flags flags = read_flags((char *[]){source, "-o", binary, NULL});
  g_setenv("FLOPMETER_OUTPUT", "/dev/null", TRUE);
  g_setenv("FLOPMETER_SUMMARY", "0", TRUE);
  if (!g_file_set_contents(source, program, -1, NULL) ||
      build(&(BuildOptions){0}, device, &flags, "trying a kernel") != 0 ||
      run_program((char *[]){binary, NULL}, NULL) != 0) {
    return show(BROKEN, "trial",
                "a small kernel could not be built and counted; the messages above say why");
  }
  return show(FINE, "trial", "a small kernel was counted correctly on the %s",
              device == DEVICE_GPU ? "GPU" : "CPU device");
}

int command_doctor(char **words) {
  parse_options(&words, "",
                "Checks the compiler, toolkit, driver and GPU, and counts a small kernel.",
                (GOptionEntry[]){G_OPTION_ENTRY_NULL}, false);
  if (words[1])
    die("'flopmeter doctor' takes no arguments");
  int toolkit_version = 0;
  bool is_healthy = check_own_files();
  is_healthy &= check_clang();
  is_healthy &= check_toolkit(&toolkit_version);
  is_healthy &= check_gpu(toolkit_version);
  return is_healthy && try_a_kernel() ? 0 : EXIT_DIFFERS;
}
