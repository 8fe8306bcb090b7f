// Counters take registers, and more registers mean fewer threads at once: a launch could fail, or a
// grid sized from an occupancy query could change. So each kernel is held to the occupancy of its
// plain build, whose register count only ptxas knows. A kernel that is linked from several objects
// needs as many registers as the greediest of its functions, so there each function is held.
#include "emit/registers.h"
#include "compiler/local_limits.h"
#include "compiler/ptxas.h"
#include "compiler/target.h"
#include "ir/splice.h"
#include <string.h>

void note_plain_usage(Pass *pass) {
  LLVMModuleRef plain = LLVMCloneModule(pass->ir.module);
  if (pass->options.source_level) {
    LLVMTargetMachineRef machine = target_machine(plain, &pass->settings);
    g_autofree char *pipeline = g_strdup_printf("default<O%c>", pass->settings.optimisation);
    g_free(ir_run_passes(plain, pipeline, machine));
    LLVMDisposeTargetMachine(machine);
  }
  g_autoptr(GHashTable) usages = measure_usage(pass, plain);
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    Usage usage = usage_of(usages, function);
    if (usage.registers)
      ir_set_number_attribute(function, PLAIN_REGISTERS_ATTRIBUTE, usage.registers);
    if (usage.least_frame_bytes)
      ir_set_number_attribute(function, PLAIN_FRAME_ATTRIBUTE, usage.least_frame_bytes);
  }
}

static unsigned most_warps_per_scheduler(unsigned architecture) {
  if (architecture == 75)
    return 8;
  bool is_for_data_centres =
      architecture == 80 || architecture / 10 == 9 || architecture / 10 == 10;
  return is_for_data_centres ? 16 : 12;
}

// The limit that the user gave ptxas, which one in the PTX would override.
static unsigned limit_in_flags(const GPtrArray *flags) {
  unsigned limit = MAX_THREAD_REGISTERS;
  for (unsigned i = 0; i < flags->len; i++) {
    const char *flag = strstr(flags->pdata[i], "maxrregcount");
    if (!flag)
      continue;
    const char *value = i + 1 < flags->len ? flags->pdata[i + 1] : "";
    if (strchr(flag, '='))
      value = strchr(flag, '=') + 1;
    if (g_ascii_isdigit(*value))
      limit = MIN(limit, g_ascii_strtoull(value, NULL, 10));
  }
  return limit;
}

// The most registers at the same occupancy. What was not in the plain build gets the fewest.
static unsigned register_limit(const Pass *pass, LLVMValueRef function) {
  enum { FEWEST_WITH_CALLS = 24 };

  unsigned used = ir_number_attribute(function, PLAIN_REGISTERS_ATTRIBUTE, 0);
  unsigned warps = MIN(most_warps_per_scheduler(pass->architecture), warps_per_scheduler(used));
  unsigned limit = LANE_REGISTERS / warps / REGISTER_GRANULE * REGISTER_GRANULE;
  return MAX(MIN(limit, limit_in_flags(pass->settings.ptxas_flags)), MAX(used, FEWEST_WITH_CALLS));
}

static bool changes_registers(LLVMValueRef instruction) {
  return strstr(ir_asm_or_intrinsic(instruction), "setmaxnreg");
}

static GPtrArray *register_changes(LLVMValueRef kernel) {
  g_autoptr(GPtrArray) functions = ir_reachable_functions(kernel);
  GPtrArray *changes = g_ptr_array_new();
  for (unsigned i = 0; i < functions->len; i++) {
    FOR_EACH_BLOCK (block, functions->pdata[i]) {
      FOR_EACH_INSTRUCTION (instruction, block) {
        if (changes_registers(instruction))
          g_ptr_array_add(changes, instruction);
      }
    }
  }
  return changes;
}

static void remove_register_change(LLVMValueRef call) {
  if (LLVMIsAIntrinsicInst(call)) {
    LLVMInstructionEraseFromParent(call);
    return;
  }
  g_autoptr(GRegex) change = g_regex_new("(@\\S+\\s+)?setmaxnreg[^;]*;", G_REGEX_RAW, 0, NULL);
  g_autofree char *text = g_regex_replace(change, ir_asm_or_intrinsic(call), -1, 0, "", 0, NULL);
  size_t length;
  const char *constraints = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
  LLVMSetOperand(call, LLVMGetNumOperands(call) - 1,
                 LLVMGetInlineAsm(LLVMGetCalledFunctionType(call), text, strlen(text), constraints,
                                  length, true, false, LLVMInlineAsmDialectATT, false));
}

static bool calls_functions(LLVMValueRef kernel) {
  FOR_EACH_BLOCK (block, kernel) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (ir_calls_function(instruction))
        return true;
    }
  }
  return false;
}

// Where ptxas honours setmaxnreg, the kernel's bounds fix its registers, and it never gets here.
// Elsewhere a limit would switch setmaxnreg on, and the kernel would wait for ever for registers
// that it was not given. So those that ptxas has been ignoring are removed.
static void limit_kernel(const Pass *pass, LLVMValueRef kernel, bool has_local_limits) {
  g_autoptr(GPtrArray) changes = register_changes(kernel);
  for (unsigned i = 0; i < changes->len; i++)
    remove_register_change(changes->pdata[i]);
  unsigned limit = register_limit(pass, kernel);
  bool is_linked = pass->settings.open_world && calls_functions(kernel);
  if (is_linked && has_local_limits)
    ir_set_number_attribute(kernel, LOCAL_LIMIT_ATTRIBUTE, limit);
  else if (!is_linked && pass->lifted)
    ir_set_number_attribute(kernel, MOST_REGISTERS_ATTRIBUTE, limit);
  else if (!is_linked)
    llvm_limit_registers(kernel, limit);
}

// A tight limit makes ptxas spill even in a kernel that would have kept to it unasked.
static bool needs_trial(const Pass *pass, LLVMValueRef kernel) {
  enum { ROOMY = 8 };

  unsigned used = ir_number_attribute(kernel, PLAIN_REGISTERS_ATTRIBUTE, 0);
  g_autoptr(GPtrArray) changes = register_changes(kernel);
  return changes->len > 0 || (register_limit(pass, kernel) < used + ROOMY && !pass->options.detail);
}

// Assembles only these kernels, and keeps in the list those that go over their limit.
static void keep_those_over(Pass *pass, GPtrArray *kernels) {
  LLVMModuleRef trial = LLVMCloneModule(pass->ir.module);
  FOR_EACH_FUNCTION (function, trial) {
    if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
      LLVMSetLinkage(function, LLVMAvailableExternallyLinkage); // Leaves it out of the PTX.
  }
  for (unsigned i = 0; i < kernels->len; i++) {
    LLVMValueRef kernel = kernels->pdata[i];
    LLVMSetLinkage(LLVMGetNamedFunction(trial, ir_name(kernel)), LLVMGetLinkage(kernel));
  }
  g_autoptr(GHashTable) usages = measure_usage(pass, trial);
  for (unsigned i = kernels->len; i-- > 0;) {
    if (usage_of(usages, kernels->pdata[i]).registers <= register_limit(pass, kernels->pdata[i]))
      g_ptr_array_remove_index_fast(kernels, i);
  }
}

void keep_occupancy(Pass *pass) {
  bool has_local_limits = pass->settings.open_world && can_limit_locally(&pass->settings);
  g_autoptr(GPtrArray) limited = g_ptr_array_new();
  g_autoptr(GPtrArray) tried = g_ptr_array_new();
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    if (LLVMIsDeclaration(function))
      continue;
    if (!ir_is_kernel(function) && has_local_limits)
      ir_set_number_attribute(function, LOCAL_LIMIT_ATTRIBUTE, register_limit(pass, function));
    if (ir_is_kernel(function) && ir_number_attribute(function, PLAIN_REGISTERS_ATTRIBUTE, 0))
      g_ptr_array_add(needs_trial(pass, function) ? tried : limited, function);
  }
  if (tried->len > 0)
    keep_those_over(pass, tried);
  g_ptr_array_extend(limited, tried, NULL, NULL);
  for (unsigned i = 0; i < limited->len; i++)
    limit_kernel(pass, limited->pdata[i], has_local_limits);
  if (has_local_limits && !pass->options.cpu)
    limit_output_locally(pass);
}
