// Units are formed, each function is costed and counted, and the module gets its tables.
#include "device_side.h"
#include "count.h"
#include "emit/detail.h"
#include "emit/hoisting.h"
#include "emit/module.h"
#include "emit/prologue.h"
#include "emit/registers.h"
#include "emit/stack.h"
#include "units/parameters.h"
#include "units/repeats.h"
#include "units/shared_tables.h"
#include "units/table.h"
#include "units/units.h"
#include <llvm-c/Analysis.h>
#include <string.h>

void check_device(Pass *pass) {
  LLVMModuleRef module = pass->ir.module;
  if (pass->settings.link_time_optimised) {
    pass_fail(pass, "-foffload-lto optimises device code again at link time, where the plugin does "
                    "not run, so the counts would be wrong; build without it");
  }
  if (LLVMPointerSize(pass->ir.layout) != sizeof(uint64_t))
    pass_fail(pass, "only 64-bit device code can be counted");
  if (pass->options.cpu &&
      LLVMPointerSizeForAS(pass->ir.layout, ADDRESS_SHARED) != sizeof(uint64_t)) {
    pass_fail(pass, "the CPU device cannot run code built with -fcuda-short-ptr");
  }
  if (pass->architecture < OLDEST_ARCHITECTURE) {
    pass_fail(pass, "sm_%u is too old; build with --cuda-gpu-arch=sm_75 or later",
              pass->architecture);
  }
  if (pass->options.detail && pass->options.source_level) {
    pass_fail(pass,
              "--detail describes optimised code, so it cannot be combined with --level source");
  }
  if (pass->options.ptx_level && pass->options.source_level)
    pass_fail(pass, "the options source and ptx are different levels; give only one");
  LLVMValueRef table = find_shared_table(&pass->ir);
  if (table) {
    pass_fail(pass,
              "'%s' is initialised with an address in shared memory, which no GPU can load; assign "
              "the address in the kernel instead",
              ir_name(table));
  }
  FOR_EACH_FUNCTION (function, module) {
    if (strstr(ir_name(function), "cudaLaunchDevice") ||
        strstr(ir_name(function), "cudaCDP2LaunchDevice") ||
        (LLVMIsDeclaration(function) && !strcmp(ir_name(function), "cudaGraphLaunch"))) {
      pass->launches_kernels = true;
      pass_fail(pass,
                "device-side launches (%s) cannot be counted; build this file without the plugin",
                ir_name(function));
    }
  }
}

static bool has_kernel(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (function, module) {
    if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
      return true;
  }
  return false;
}

static void instrument_units(Pass *pass) {
  if (awaits_backend(pass))
    copy_kernel_parameters(pass);
  merge_repeats(pass);
  form_units(pass);
  g_autoptr(GArray) hoists = find_hoists(pass);
  link_device_code(pass);
  if (pass->failed)
    return;
  g_autoptr(GHashTable) block_sizes = pass->options.detail ? measure_blocks(pass) : NULL;
  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    emit_prologue(pass, unit);
    for (unsigned j = 0; j < unit->members->len; j++)
      count_member(pass, unit, unit->members->pdata[j]);
  }
  apply_hoists(pass, hoists);
  if (block_sizes)
    add_detail_probes(pass, block_sizes);
  finish_module(pass);

  char *problem = NULL;
  if (LLVMVerifyModule(pass->ir.module, LLVMReturnStatusAction, &problem))
    pass_fail(pass, "internal error, please report it: %s", problem);
  LLVMDisposeMessage(problem);
}

void instrument_device(Pass *pass) {
  check_device(pass);
  if (pass->failed || (!pass->settings.open_world && !has_kernel(pass->ir.module)))
    return;

  pass->spellings = ptx_spellings_new();
  pass->units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
  pass->members = g_hash_table_new(NULL, NULL);
  pass->bare_blocks = g_hash_table_new(NULL, NULL);
  pass->pointer_spaces = g_hash_table_new(NULL, NULL);
  pass->source_files = g_hash_table_new(NULL, NULL);
  table_open(pass);
  if (pass->settings.ptxas)
    note_plain_usage(pass);
  instrument_units(pass);
  table_close(pass);
  g_hash_table_unref(pass->source_files);
  g_hash_table_unref(pass->pointer_spaces);
  g_hash_table_unref(pass->bare_blocks);
  g_hash_table_unref(pass->members);
  g_ptr_array_unref(pass->units);
  ptx_spellings_free(pass->spellings);
}

bool has_counters(const Pass *pass) {
  g_autofree char *header = pass_symbol(pass, "header");
  return LLVMGetNamedGlobal(pass->ir.module, header) != NULL;
}

void keep_resources(Pass *pass) {
  if (!pass->settings.ptxas || !has_counters(pass))
    return;
  keep_occupancy(pass);
  record_stack_growth(pass);
}
