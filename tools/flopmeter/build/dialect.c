// Clang differs from nvcc in the macros that it defines and in how it rounds. Both change which
// instructions a kernel has, and so its counts. flopmeter-nvcc.h does the part that flags cannot.
#include "build/dialect.h"
#include "build/toolchain.h"
#include <stdlib.h>
#include <string.h>

static void add_device_flag(GPtrArray *command, const char *flag) {
  add_argument(command, "-Xarch_device");
  add_argument(command, "%s", flag);
}

static bool is_on(Setting setting, bool by_default) {
  return setting == SETTING_DEFAULT ? by_default : setting == SETTING_ON;
}

static void add_fast_functions(GPtrArray *command, ToolkitVersion version) {
  // Clang's own flag covers sinf, cosf, sincosf, logf and log2f.
  static const char *const others[] = {"expf", "exp10f", "log10f", "powf", "tanf"};
  add_argument(command, "-fgpu-approx-transcendentals");
  add_device_flag(command, "-fapprox-func");
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    add_argument(command, "-D__nv_%s=__nv_fast_%s", others[i], others[i]);
  if (toolkit_is_at_least(version, 12, 8))
    add_argument(command, "-D__nv_tanhf=__nv_fast_tanhf");
}

static void add_maths(GPtrArray *command, const Flags *flags, ToolkitVersion version) {
  const Maths *maths = &flags->maths;
  if (maths->is_fast)
    add_fast_functions(command, version);
  if (is_on(maths->flushes_denormals, maths->is_fast))
    add_argument(command, "-fgpu-flush-denormals-to-zero");
  if (maths->fuses == SETTING_OFF) {
    add_device_flag(command, "-ffp-contract=off");
    add_argument(command, "-Xcuda-ptxas");
    add_argument(command, "--fmad=false");
  }

  enum { DIV_APPROX, DIV_FULL, DIV_ROUNDED };

  if (maths->divides_precisely == SETTING_ON)
    add_llvm_option(command, "-nvptx-prec-divf32=%d", DIV_ROUNDED);
  else if (maths->divides_precisely == SETTING_OFF || maths->is_fast)
    add_llvm_option(command, "-nvptx-prec-divf32=%d", maths->is_fast ? DIV_APPROX : DIV_FULL);
  if (!maths->is_fast && maths->roots_precisely == SETTING_OFF &&
      maths->divides_precisely != SETTING_OFF) {
    add_llvm_option(command, "-nvptx-rsqrt-approx-opt=0");
  }

  if (!is_on(maths->roots_precisely, !maths->is_fast && !flags->has_clang_fast_maths))
    return;
  if (strcmp(LLVM_MAJOR, "19") == 0) // It cannot set libdevice's switch.
    add_argument(command, "-D__nv_sqrtf=__nv_fsqrt_rn");
  else
    add_llvm_option(command, "-nvvm-reflect-add=__CUDA_PREC_SQRT=1");
}

// Such as 900 for sm_90a.
static int architecture_macro(const char *name) {
  return 10 * architecture_number(name);
}

static int compare_numbers(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

static void add_architecture_macros(GPtrArray *command, const GPtrArray *architectures,
                                    ToolkitVersion version) {
  g_autoptr(GArray) numbers = NEW_ARRAY(int);
  for (unsigned i = 0; i < architectures->len; i++) {
    const char *name = architectures->pdata[i];
    int number = architecture_macro(name);
    g_array_append_val(numbers, number);
    if (!toolkit_is_at_least(version, 12, 9))
      continue;
    if (g_str_has_suffix(name, "a")) {
      add_argument(command, "-Xarch_%s", name);
      add_argument(command, "-D__CUDA_ARCH_SPECIFIC__=%d", number);
    }
    if (g_str_has_suffix(name, "a") || g_str_has_suffix(name, "f")) {
      add_argument(command, "-Xarch_%s", name);
      add_argument(command, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%d", number);
    }
  }
  g_array_sort(numbers, compare_numbers);
  g_autoptr(GString) list = g_string_new(NULL);
  FOR_EACH (int, number, numbers) {
    g_string_append_printf(list, ",%d", *number);
  }
  add_argument(command, "-D__CUDA_ARCH_LIST__=%s", list->str + 1);
}

void add_nvcc_dialect(GPtrArray *command, const Flags *flags, const char *toolkit,
                      const GPtrArray *architectures) {
  ToolkitVersion version = toolkit_version(toolkit);
  add_argument(command, "-D__FLOPMETER_LATER(name,...)=name");
  add_argument(command, "-include%s", required_own_file("include/flopmeter-nvcc.h"));
  add_argument(command, "-D__NVCC__");
  add_argument(command, "-D__CUDACC_VER_MAJOR__=%d", version.major);
  add_argument(command, "-D__CUDACC_VER_MINOR__=%d", version.minor);
  add_argument(command, "-D__CUDACC_VER_BUILD__=%d", version.build);
  add_argument(command, "-D__CUDA_API_VER_MAJOR__=%d", version.major);
  add_argument(command, "-D__CUDA_API_VER_MINOR__=%d", version.minor);
  add_architecture_macros(command, architectures, version);
  add_maths(command, flags, version);
}
