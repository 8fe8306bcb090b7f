// The lifted module has a context of its own, whatever the compiler has set up in its one.
#include "ptx_level.h"
#include "abi/cpu_device.h"
#include "compiler/target.h"
#include "device_side.h"
#include "emit/cpu_code.h"
#include "units/arguments.h"
#include "units/numbered_lines.h"
#include <string.h>

void start_nvptx_backend(void) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

static void keep_first_error(LLVMDiagnosticInfoRef diagnostic, void *data) {
  CountedPtx *counted = data;
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError || counted->error)
    return;
  char *message = LLVMGetDiagInfoDescription(diagnostic);
  counted->error =
      g_strdup(message + (g_str_has_prefix(message, ERROR_PREFIX) ? strlen(ERROR_PREFIX) : 0));
  LLVMDisposeMessage(message);
}

static void describe_source(LLVMModuleRef module, const PtxJob *job) {
  LLVMSetSourceFileName(module, job->source, strlen(job->source));
  FOR_EACH_FUNCTION (function, module) {
    const GArray *signature =
        job->signatures ? g_hash_table_lookup(job->signatures, ir_name(function)) : NULL;
    if (signature)
      apply_signature(function, signature);
  }
}

static void refuse_reserved_name(Pass *pass, LLVMValueRef global) {
  if (g_str_has_prefix(ir_name(global), "flopmeter_") && !pass->failed) {
    pass_fail(pass, "%s has a reserved name; was this code counted already?", ir_name(global));
  }
}

// The CPU device gets the very text that a GPU would, and so the pass does not hear of it.
static void count_lifted(const Lifted *lifted, const PtxJob *job, CountedPtx *counted) {
  Pass pass = {.ir = ir_open(lifted->module),
               .lifted = lifted,
               .numbered_locations = job->numbered_locations,
               .options = job->options,
               .settings = job->settings,
               .architecture = g_ascii_strtoull(lifted->program->target + strlen("sm_"), NULL, 10)};
  pass.options.cpu = false;
  if (lifted->program->has_debug_info) // ptxas takes it at no other level.
    pass.settings.optimisation = '0';
  if (job->options.cpu)
    pass.settings.ptx_output = NULL;
  describe_source(lifted->module, job);
  FOR_EACH_FUNCTION (function, lifted->module) {
    refuse_reserved_name(&pass, function);
  }
  FOR_EACH_GLOBAL (variable, lifted->module) {
    refuse_reserved_name(&pass, variable);
  }
  if (!job->options.uncounted && !pass.failed)
    instrument_device(&pass);
  if (!pass.failed)
    keep_resources(&pass);
  ir_close(&pass.ir);
  if (pass.failed) {
    counted->launches_kernels = pass.launches_kernels;
    LLVMDisposeModule(lifted->module);
    return;
  }
  if (has_counters(&pass)) {
    counted->header = pass_symbol(&pass, "header");
    counted->drain = pass_symbol(&pass, "drain");
  }
  g_autofree char *registers = job->options.cpu ? list_registers(&pass) : NULL;
  g_autofree char *text = emit_ptx(&pass, lifted->module);
  counted->text = g_strconcat(text, registers, NULL);
  counted->contents_offset = lifted->program->contents_offset;
}

CountedPtx count_ptx(const char *text, const PtxJob *job) {
  CountedPtx counted = {0};
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, keep_first_error, &counted);
  g_autofree char *problem = NULL;
  g_autoptr(Lifted) lifted = lift_ptx(text, context, LIFT_TO_COUNT, &problem);
  if (lifted)
    count_lifted(lifted, job, &counted);
  else
    counted.error = g_strconcat("cannot count this PTX: ", problem, NULL);
  LLVMContextDispose(context);
  if (counted.error)
    g_clear_pointer(&counted.text, g_free);
  return counted;
}

void counted_ptx_clear(CountedPtx *counted) {
  g_free(counted->text);
  g_free(counted->header);
  g_free(counted->drain);
  g_free(counted->error);
}

static GHashTable *gather_signatures(LLVMModuleRef module) {
  GHashTable *signatures =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  FOR_EACH_FUNCTION (function, module) {
    if (ir_is_kernel(function))
      g_hash_table_insert(signatures, ir_name_in_ptx(function), signature_of(function));
  }
  return signatures;
}

void count_backend_output(Pass *pass) {
  check_device(pass);
  if (pass->failed)
    return;
  LLVMModuleRef module = pass->ir.module;
  g_autoptr(GHashTable) signatures = gather_signatures(module);
  LLVMModuleRef numbered = LLVMCloneModule(module);
  g_autoptr(GPtrArray) locations = number_locations(numbered);
  size_t length;
  PtxJob job = {pass->options, pass->settings, LLVMGetSourceFileName(module, &length), signatures,
                locations};
  g_autofree char *plain = emit_ptx(pass, numbered);
  g_auto(CountedPtx) counted = count_ptx(plain, &job);
  if (counted.error) {
    pass_fail(pass, "%s", counted.error);
    return;
  }
  g_autofree char *text = with_real_lines(counted.text, locations);
  if (pass->options.cpu) {
    embed_code(pass, text, strlen(text));
    return;
  }
  // The backend will write the first directives again, and then this.
  const char *contents = text + counted.contents_offset;
  ir_empty_module(module);
  LLVMSetModuleInlineAsm2(module, contents, strlen(contents));
}
