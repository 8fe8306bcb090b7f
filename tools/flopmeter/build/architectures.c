// A program runs on the GPUs that it would run on if nvcc had built it.
#include "build/architectures.h"
#include "abi/cpu_device.h"
#include "abi/hardware.h"
#include "build/toolchain.h"
#include <string.h>

char *architecture_for_cpu(const GPtrArray *wanted) {
  if (wanted->len == 0)
    return g_strdup_printf("sm_%d", CPU_DEVICE_ARCHITECTURE);
  char *best = wanted->pdata[0];
  for (unsigned i = 1; i < wanted->len; i++) {
    int number = architecture_number(wanted->pdata[i]);
    int best_number = architecture_number(best);
    if (best_number > CPU_DEVICE_ARCHITECTURE
            ? number < best_number
            : number > best_number && number <= CPU_DEVICE_ARCHITECTURE) {
      best = wanted->pdata[i];
    }
  }
  return best;
}

static bool has_number(const GPtrArray *names, int number) {
  for (unsigned i = 0; i < names->len; i++)
    if (architecture_number(names->pdata[i]) == number)
      return true;
  return false;
}

// Clang cannot keep relocatable code as PTX, for the driver to compile on a later GPU. Instead, each
// later family gets machine code, which all its members run. Code for sm_90a is for no other GPU.
static void add_later_families(GPtrArray *chosen, const char *toolkit) {
  static const int families[] = {80, 90, 100, 120};
  bool knows_blackwell =
      strcmp(LLVM_MAJOR, "19") != 0 && toolkit_is_at_least(toolkit_version(toolkit), 12, 8);
  int oldest = INT_MAX;
  for (unsigned i = 0; i < chosen->len; i++) {
    const char *name = chosen->pdata[i];
    if (g_ascii_isdigit(name[strlen(name) - 1]))
      oldest = MIN(oldest, architecture_number(name));
  }
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
    if (families[i] > oldest && !has_number(chosen, families[i]) &&
        (families[i] < 100 || knows_blackwell))
      add_argument(chosen, "sm_%d", families[i]);
}

// Like nvcc, it falls back on code for the oldest GPU.
static GPtrArray *choose_for_gpu(const Flags *flags, const char *toolkit) {
  GPtrArray *chosen = g_ptr_array_copy(flags->architectures, NULL, NULL);
  if (chosen->len == 0) {
    int native = flags->wants_later_gpus ? 0 : find_gpu().architecture;
    add_argument(chosen, "sm_%d", MAX(native, OLDEST_ARCHITECTURE));
  }
  bool makes_object =
      !g_ptr_array_find_with_equal_func(flags->words, "--cuda-device-only", g_str_equal, NULL);
  if (flags->relocatable && makes_object && (flags->wants_later_gpus || !flags->names_gpus))
    add_later_families(chosen, toolkit);
  return chosen;
}

static GPtrArray *choose_for_cpu(const Flags *flags) {
  GPtrArray *chosen = g_ptr_array_new();
  g_ptr_array_add(chosen, architecture_for_cpu(flags->architectures));
  return chosen;
}

GPtrArray *add_architectures(GPtrArray *command, DeviceKind device, const Flags *flags,
                             const char *toolkit) {
  GPtrArray *chosen = device == DEVICE_GPU ? choose_for_gpu(flags, toolkit) : choose_for_cpu(flags);
  bool needs_ptx_9 = false; // Which clang does not pick by itself.
  for (unsigned i = 0; i < chosen->len; i++) {
    int number = architecture_number(chosen->pdata[i]);
    add_argument(command, "--cuda-gpu-arch=%s", (char *)chosen->pdata[i]);
    needs_ptx_9 |= number == 88 || number == 110;
  }
  if (needs_ptx_9)
    add_argument(command, "--cuda-feature=+ptx90");
  return chosen;
}
