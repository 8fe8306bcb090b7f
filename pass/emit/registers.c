// Counters take registers, and more registers mean fewer threads at once: a launch could fail, or a
// grid sized from an occupancy query could change. So each kernel is held to the occupancy of its
// plain build, whose register count only ptxas knows.
#include "emit/registers.h"
#include "compiler/target.h"
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static bool write_ptx(Pass *pass, LLVMModuleRef module, const char *path) {
  LLVMTargetMachineRef machine = target_machine(pass->ir.module, &pass->settings);
  if (pass->options.source_level) {
    g_autofree char *pipeline = g_strdup_printf("default<O%c>", pass->settings.optimisation);
    g_free(ir_run_passes(module, pipeline, machine));
  }
  char *error = NULL;
  bool written = !LLVMTargetMachineEmitToFile(machine, module, path, LLVMAssemblyFile, &error);
  LLVMDisposeMessage(error);
  LLVMDisposeTargetMachine(machine);
  return written;
}

// Returns what ptxas -v prints. If it fails, so will the real build, with its own message.
static char *assemble(Pass *pass, const char *path) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_autofree char *gpu = target_attribute(pass->ir.module, "target-cpu");
  g_autofree char *level = g_strdup_printf("-O%c", pass->settings.optimisation);
  g_ptr_array_add(command, pass->settings.ptxas);
  g_ptr_array_add(command, level);
  g_ptr_array_extend(command, pass->settings.ptxas_flags, NULL, NULL);
  if (pass->settings.open_world)
    g_ptr_array_add(command, "-c");
  const char *rest[] = {"-v", "--gpu-name", gpu, "-o", "/dev/null", path, NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
    g_ptr_array_add(command, (char *)rest[i]);
  char *printed = NULL;
  g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
               &printed, NULL, NULL);
  return printed;
}

// Maps each kernel's name to its registers. Takes over the module.
static GHashTable *measure_registers(Pass *pass, LLVMModuleRef module) {
  GHashTable *registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *path = NULL;
  g_autoptr(GError) error = NULL;
  int file = g_file_open_tmp("flopmeter-XXXXXX.ptx", &path, &error);
  bool written = file >= 0 && close(file) == 0 && write_ptx(pass, module, path);
  LLVMDisposeModule(module);
  if (!written) {
    pass_fail(pass, "cannot write a temporary file in %s", g_get_tmp_dir());
    return registers;
  }
  g_autofree char *printed = assemble(pass, path);
  g_unlink(path);

  g_autoptr(GRegex) entry =
      g_regex_new("Compiling entry function '([^']+)'.*?Used (\\d+) registers",
                  G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(entry, printed ? printed : "", 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *used = g_match_info_fetch(match, 2);
    g_hash_table_insert(registers, g_match_info_fetch(match, 1),
                        GUINT_TO_POINTER(g_ascii_strtoull(used, NULL, 10)));
  }
  return registers;
}

static unsigned most_warps_per_scheduler(unsigned architecture) {
  if (architecture == 75)
    return 8;
  bool is_for_data_centres =
      architecture == 80 || architecture / 10 == 9 || architecture / 10 == 10;
  return is_for_data_centres ? 16 : 12;
}

// The most registers at the same occupancy.
static unsigned register_limit(const Pass *pass, unsigned used) {
  enum { PER_LANE = MULTIPROCESSOR_REGISTERS / SCHEDULERS / WARP_SIZE };

  unsigned allocated = (MAX(used, 1) + REGISTER_GRANULE - 1) / REGISTER_GRANULE * REGISTER_GRANULE;
  unsigned warps = MIN(most_warps_per_scheduler(pass->architecture), PER_LANE / allocated);
  return MIN(MAX_THREAD_REGISTERS, PER_LANE / warps / REGISTER_GRANULE * REGISTER_GRANULE);
}

static unsigned registers_of(GHashTable *registers, const Unit *unit) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(registers, ir_name(unit->root)));
}

// nvlink refuses a kernel whose limit is below what a separately compiled callee uses.
static bool links_to_callees(const Pass *pass, const Unit *unit) {
  return pass->settings.open_world &&
         (unit->members->len > 1 || unit->layout.has_indirect_calls || pass->options.detail);
}

GHashTable *measure_plain_registers(Pass *pass) {
  bool assembles = !pass->options.cpu && pass->settings.ptxas;
  return assembles ? measure_registers(pass, LLVMCloneModule(pass->ir.module)) : NULL;
}

// A tight limit makes ptxas spill even in a kernel that would have kept to it unasked. So kernels
// with few registers to spare are assembled once more, and limited only if they do go over.
void keep_occupancy(Pass *pass, GHashTable *plain) {
  enum { ROOMY = 8 };

  g_autoptr(GPtrArray) tight = g_ptr_array_new();
  LLVMModuleRef trial = LLVMCloneModule(pass->ir.module);
  FOR_EACH_FUNCTION (function, trial) {
    if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
      LLVMSetLinkage(function, LLVMAvailableExternallyLinkage); // Leaves it out of the PTX.
  }

  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    unsigned used = registers_of(plain, unit);
    unsigned limit = register_limit(pass, used);
    if (!used || links_to_callees(pass, unit))
      continue;
    // A trial would not be faithful where the optimiser has yet to run, or other code has a say.
    bool can_try =
        !pass->options.source_level && !pass->options.detail && !unit->layout.has_indirect_calls;
    if (limit - used >= ROOMY || !can_try) {
      llvm_limit_registers(unit->root, limit);
    } else {
      LLVMSetLinkage(LLVMGetNamedFunction(trial, ir_name(unit->root)), LLVMGetLinkage(unit->root));
      g_ptr_array_add(tight, unit);
    }
  }
  if (tight->len == 0) {
    LLVMDisposeModule(trial);
    return;
  }
  g_autoptr(GHashTable) counted = measure_registers(pass, trial);
  for (unsigned i = 0; i < tight->len; i++) {
    const Unit *unit = tight->pdata[i];
    unsigned used = registers_of(counted, unit);
    unsigned limit = register_limit(pass, registers_of(plain, unit));
    if (!used || used > limit)
      llvm_limit_registers(unit->root, limit);
  }
}
