// The pass from the top. The compiler runs it before and after its optimiser, once for the host
// side of a file and once for each GPU. It instruments at one of the two stages.
#include "count.h"
#include "emit/cpu_bitcode.h"
#include "emit/detail.h"
#include "emit/hoisting.h"
#include "emit/module.h"
#include "emit/prologue.h"
#include "emit/registers.h"
#include "emit/stack.h"
#include "host/host.h"
#include "units/parameters.h"
#include "units/repeated_calls.h"
#include "units/shared_tables.h"
#include "units/table.h"
#include "units/units.h"
#include <llvm-c/Analysis.h>
#include <string.h>

#define DONE_MARK "flopmeter.instrumented"

static void refuse_unsupported(Pass *pass) {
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
  if (!pass->options.source_level)
    copy_kernel_parameters(pass);
  if (!pass->options.source_level && pass->settings.optimisation != '0')
    merge_repeated_calls(pass);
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

static void instrument_device(Pass *pass) {
  refuse_unsupported(pass);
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

// Whether this is the first time that the module gets here, as when the plugin is given twice.
static bool first_time(LLVMModuleRef module, const char *mark) {
  if (LLVMGetNamedMetadata(module, mark, strlen(mark)))
    return false;
  LLVMGetOrInsertNamedMetadata(module, mark, strlen(mark));
  return true;
}

// These steps need the IR that the backend will get.
static void finish_device(Pass *pass) {
  g_autofree char *header = pass_symbol(pass, "header");
  if (pass->settings.ptxas && LLVMGetNamedGlobal(pass->ir.module, header)) {
    keep_occupancy(pass);
    record_stack_growth(pass);
  }
  if (pass->options.cpu && pass->options.uncounted) { // No backend will do it for the CPU device.
    g_autoptr(GArray) hoists = find_hoists(pass);
    apply_hoists(pass, hoists);
  }
  if (pass->options.cpu && !pass->failed)
    embed_for_cpu(pass);
}

static unsigned architecture_of(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (function, module) {
    unsigned number = ir_number_attribute(function, "target-cpu", 0);
    if (number)
      return number;
  }
  return OLDEST_ARCHITECTURE;
}

static bool run_pass(LLVMModuleRef module, Stage stage, const char *const *options) {
  Pass pass = {0};
  g_autofree char *bad_option = read_options(&pass.options, options);
  bool is_device = g_str_has_prefix(LLVMGetTarget(module), "nvptx");
  // Host code goes first too, before its registration calls can be inlined or moved.
  bool early = !is_device || pass.options.source_level;
  bool due = !(is_device && pass.options.uncounted) &&
             (stage == STAGE_BY_NAME || (stage == STAGE_BEFORE_OPTIMISER) == early);
  bool finishes = is_device && stage != STAGE_BEFORE_OPTIMISER;
  pass.ir = ir_open(module);
  bool expanded = is_device && stage != STAGE_AFTER_OPTIMISER && expand_shared_tables(&pass.ir);
  if (!due && !finishes) {
    ir_close(&pass.ir);
    return expanded;
  }

  pass.settings = settings_read(options, is_device);
  bool changed = is_device;
  if (is_device) {
    llvm_mark_kernels(module);
    pass.architecture = architecture_of(module);
  }
  if (bad_option) {
    pass_fail(&pass,
              "unknown option '%s'; the options are detail, source, cpu, oracle, audit, blocks and "
              "uncounted, and the settings in docs/architecture.md",
              bad_option);
  } else if (!is_device) {
    changed = instrument_host(&pass);
  } else if (due && first_time(module, DONE_MARK)) {
    instrument_device(&pass);
  }
  if (finishes && !pass.failed && first_time(module, "flopmeter.finished"))
    finish_device(&pass);
  settings_clear(&pass.settings);
  ir_close(&pass.ir);
  return changed;
}

__attribute__((constructor)) static void register_plugin(void) {
  llvm_register_pass(run_pass);
}
