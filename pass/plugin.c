// The pass from the top. The compiler runs it before and after its optimiser, once for the host
// side of a file and once for each GPU. It instruments at one of the two stages.
#include "device_side.h"
#include "emit/cpu_code.h"
#include "emit/hoisting.h"
#include "host/host.h"
#include "ptx_level.h"
#include "units/repeats.h"
#include "units/shared_tables.h"
#include <string.h>

#define DONE_MARK "flopmeter.instrumented"

// Whether this is the first time that the module gets here, as when the plugin is given twice.
static bool first_time(LLVMModuleRef module, const char *mark) {
  if (LLVMGetNamedMetadata(module, mark, strlen(mark)))
    return false;
  LLVMGetOrInsertNamedMetadata(module, mark, strlen(mark));
  return true;
}

// These steps need the IR that the backend will get.
static void finish_device(Pass *pass) {
  if (pass->options.ptx_level) {
    count_backend_output(pass);
    return;
  }
  keep_resources(pass);
  if (pass->options.cpu && pass->options.uncounted) { // No backend will do it for the CPU device.
    merge_repeats(pass);
    g_autoptr(GArray) hoists = find_hoists(pass);
    apply_hoists(pass, hoists);
  }
  if (pass->options.cpu && !pass->failed)
    embed_bitcode(pass);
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
  bool due = !(is_device && (pass.options.uncounted || pass.options.ptx_level)) &&
             (stage == STAGE_BY_NAME || (stage == STAGE_BEFORE_OPTIMISER) == early);
  bool finishes = is_device && stage != STAGE_BEFORE_OPTIMISER;
  if (is_device && stage == STAGE_BEFORE_OPTIMISER)
    llvm_prepare_limits(module);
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
    pass_fail(
        &pass,
        "unknown option '%s'; the options are detail, source, ptx, cpu, oracle, audit, blocks "
        "and uncounted, and the settings in docs/architecture.md",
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
