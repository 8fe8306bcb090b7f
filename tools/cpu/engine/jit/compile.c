// Exported symbols have protected visibility, which nothing in NVPTX IR otherwise has.
#include "engine/jit/compile.h"
#include "ptx/cost.h"
#include "support/embed.h"
#include <dlfcn.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/LLJIT.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

EMBED_FILE(inline_bitcode, INLINE_BITCODE);

static struct {
  LLVMOrcLLJITRef orc;
  LLVMContextRef context;
  LLVMTargetMachineRef machine;
  char *cpu, *features;
} jit;

void jit_complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fprintf(stderr, "flopmeter: error: CPU device: %s\n", text);
}

static bool succeeded(LLVMErrorRef error) {
  if (!error)
    return true;
  char *message = LLVMGetErrorMessage(error);
  jit_complain("%s", message);
  LLVMDisposeErrorMessage(message);
  return false;
}

// LLVM would otherwise end the program on an error.
static void report_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unused G_GNUC_UNUSED) {
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
    return;
  char *message = LLVMGetDiagInfoDescription(diagnostic);
  jit_complain("%s", message);
  LLVMDisposeMessage(message);
}

// The backend calls these by itself. Looking one up later would need the loader's lock, whose
// holder may be a library's constructor that is waiting to launch a kernel.
static void define_library_calls(void) {
  // clang-format off
  static const char *const names[] = {
      "memcpy", "memmove", "memset", "memcmp", "bcmp", "ceil", "ceilf", "cos", "cosf", "exp2", "exp2f",
      "floor", "floorf", "fma", "fmaf", "fmax", "fmaxf", "fmin", "fminf", "fmod", "fmodf", "log2",
      "log2f", "nearbyint", "nearbyintf", "rint", "rintf", "round", "roundf", "roundeven", "roundevenf",
      "sin", "sinf", "sincos", "sincosf", "sqrt", "sqrtf", "tanh", "tanhf", "trunc", "truncf",
      "__divti3", "__modti3", "__udivti3", "__umodti3", "__extendhfsf2", "__truncdfhf2", "__truncsfhf2"};
  // clang-format on
  g_autoptr(GArray) symbols = NEW_ARRAY(LLVMOrcCSymbolMapPair);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    void *address = dlsym(RTLD_DEFAULT, names[i]);
    if (address) {
      PUSH(LLVMOrcCSymbolMapPair, symbols, LLVMOrcLLJITMangleAndIntern(jit.orc, names[i]),
           {(uintptr_t)address,
            {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable}});
    }
  }
  succeeded(LLVMOrcJITDylibDefine(
      LLVMOrcLLJITGetMainJITDylib(jit.orc),
      LLVMOrcAbsoluteSymbols((LLVMOrcCSymbolMapPairs)symbols->data, symbols->len)));
}

LLVMContextRef jit_context(void) {
  if (jit.context)
    return jit.context;
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  succeeded(LLVMOrcCreateLLJIT(&jit.orc, NULL));
  define_library_calls();
  const char *triple = LLVMOrcLLJITGetTripleString(jit.orc);
  LLVMTargetRef target;
  LLVMGetTargetFromTriple(triple, &target, NULL);
  jit.cpu = LLVMGetHostCPUName();
  jit.features = LLVMGetHostCPUFeatures();
  jit.machine = LLVMCreateTargetMachine(target, triple, jit.cpu, jit.features,
                                        LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
  jit.context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(jit.context, report_diagnostic, NULL);
  return jit.context;
}

void export_symbol(LLVMValueRef global, const char *name) {
  LLVMSetValueName2(global, name, strlen(name));
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMProtectedVisibility);
}

static void hide_unless_exported(LLVMValueRef global) {
  LLVMSetComdat(global, NULL);
  if (!LLVMIsDeclaration(global) && LLVMGetVisibility(global) != LLVMProtectedVisibility)
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

void keep_only_exports(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (function, module) {
    hide_unless_exported(function);
  }
  FOR_EACH_GLOBAL (global, module) {
    hide_unless_exported(global);
  }
  g_free(ir_run_passes(module, "globaldce", NULL));
}

static void fit_to_host(LLVMValueRef function) {
  LLVMSetFunctionCallConv(function, LLVMCCallConv);
  FOR_EACH_USE (use, function) {
    if (ir_callee(LLVMGetUser(use)) == function)
      LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
  }
  ir_remove_attribute(function, "optnone");
  ir_remove_attribute(function, "noinline");
  const char *const settings[][2] = {{"target-cpu", jit.cpu},
                                     {"tune-cpu", jit.cpu},
                                     {"target-features", jit.features},
                                     {"frame-pointer", "none"},
                                     {"probe-stack", "inline-asm"}};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    LLVMAddTargetDependentFunctionAttr(function, settings[i][0], settings[i][1]);
}

static void bind_native_functions(const Ir *ir) {
  const struct {
    const char *name;
    void *address;
  } natives[] = {

#define OWN(name) {#name, (void *)(name)}
      OWN(cpu_clock),
      OWN(ptx_decode),
      OWN(ptx_encode),
      OWN(ptx_encode_integer),
      OWN(cpu_refuse),
      OWN(ptx_round_directed),
      OWN(cpu_self),
      OWN(cpu_spin),
      OWN(cpu_polled),
      {"cudaGraphSetConditional", (void *)cpu_set_conditional},
      OWN(cpu_trap),
      OWN(free),
      OWN(malloc),
      {"vprintf", (void *)cpu_vprintf},
      {"__assertfail", (void *)cpu_assert_fail}};
  for (size_t i = 0; i < G_N_ELEMENTS(natives); i++) {
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, natives[i].name);
    if (function && LLVMIsDeclaration(function)) {
      LLVMReplaceAllUsesWith(
          function, LLVMConstIntToPtr(ir_i64(ir, (uintptr_t)natives[i].address), ir->pointer));
    }
  }
}

// Whatever is still undefined would resolve to a host function of the same name.
static void refuse_undefined(const Ir *ir) {
  FOR_EACH_FUNCTION (function, ir->module) {
    const char *name = ir_name(function);
    if (!LLVMIsDeclaration(function) || LLVMGetIntrinsicID(function) ||
        LLVMGetVisibility(function) == LLVMProtectedVisibility || ptx_is_system_call(name)) {
      continue;
    }
    g_autofree char *what =
        g_strdup_printf("%s, which no object built for the CPU device defines", name);
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
    build_refusal(ir, what);
    LLVMBuildUnreachable(ir->builder);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_remove_attribute(function, "memory");
  }
}

static bool is_used(const Ir *ir, const char *name) {
  return LLVMGetNamedFunction(ir->module, name) &&
         LLVMGetFirstUse(LLVMGetNamedFunction(ir->module, name));
}

// Once the kernel is part of cpu_thread, its registers are that function's argument.
static void inline_thread(const Ir *ir, LLVMValueRef thread) {
  ir_add_attribute(ir, thread, "noinline", 0);
  g_free(ir_run_passes(
      ir->module, "always-inline,cgscc(inline,function(sroa,early-cse,simplifycfg))", jit.machine));
  FOR_EACH_BLOCK (block, thread) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (ir_calls(instruction, "cpu_self")) {
        LLVMReplaceAllUsesWith(instruction, LLVMGetParam(thread, 0));
        LLVMInstructionEraseFromParent(instruction);
      }
    }
  }
  ir_remove_attribute(thread, "noinline");
  ir_add_attribute(ir, thread, "alwaysinline", 0);
  LLVMValueRef needs_self = LLVMGetNamedGlobal(ir->module, "cpu_needs_self");
  if (!needs_self)
    return;
  LLVMSetInitializer(
      needs_self,
      LLVMConstInt(ir->i8, is_used(ir, "cpu_self") || is_used(ir, "__assertfail"), false));
  LLVMSetLinkage(needs_self, LLVMInternalLinkage);
}

// Threads' stacks have no guard pages between them, since each would be a mapping of its own. So a
// function has its stack checked once its frame is there, and whenever that grows.
static void add_stack_checks(const Ir *ir) {
  LLVMTypeRef type = LLVMFunctionType(ir->nothing, NULL, 0, false);
  LLVMValueRef check = LLVMConstIntToPtr(ir_i64(ir, (uintptr_t)cpu_check_stack), ir->pointer);
  FOR_EACH_FUNCTION (function, ir->module) {
    FOR_EACH_BLOCK (block, function) {
      bool is_entry = block == LLVMGetEntryBasicBlock(function);
      bool has_grown = is_entry;
      FOR_EACH_INSTRUCTION (instruction, block) {
        if (LLVMIsAAllocaInst(instruction)) {
          has_grown |= !is_entry || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
        } else if (has_grown) {
          LLVMPositionBuilderBefore(ir->builder, instruction);
          LLVMBuildCall2(ir->builder, type, check, NULL, 0, "");
          has_grown = false;
        }
      }
    }
  }
}

static bool compile(const Ir *ir) {
  LLVMModuleRef module = ir->module;
  char *problem = NULL;
  LLVMMemoryBufferRef object = NULL;
  bool failed = LLVMVerifyModule(module, LLVMReturnStatusAction, &problem);
  if (!failed) {
    g_clear_pointer(&problem, LLVMDisposeMessage);
    g_free(ir_run_passes(module, "default<O2>", jit.machine));
    add_stack_checks(ir);
    failed =
        LLVMTargetMachineEmitToMemoryBuffer(jit.machine, module, LLVMObjectFile, &problem, &object);
  }
  if (failed)
    jit_complain("%s", problem);
  LLVMDisposeMessage(problem);
  return !failed && succeeded(LLVMOrcLLJITAddObjectFile(
                        jit.orc, LLVMOrcLLJITGetMainJITDylib(jit.orc), object));
}

bool jit_add(Translation *translation, const char *entry) {
  const Ir *ir = &translation->ir;
  LLVMSetTarget(ir->module, LLVMOrcLLJITGetTripleString(jit.orc));
  LLVMSetDataLayout(ir->module, LLVMOrcLLJITGetDataLayoutStr(jit.orc));
  LLVMSetModuleInlineAsm2(ir->module, "", 0);
  refuse_undefined(ir);
  retarget(translation);

  const char *runner = translation->needs_fibers ? "cpu_run_fiber" : "cpu_run_block";
  LLVMValueRef thread = entry ? LLVMGetNamedFunction(ir->module, "cpu_thread") : NULL;
  bool added = ir_link_bitcode(ir, inline_bitcode, inline_bitcode_end - inline_bitcode);
  if (added) {
    if (thread) {
      export_symbol(LLVMGetNamedFunction(ir->module, runner), entry);
      LLVMSetVisibility(thread, LLVMDefaultVisibility);
    }
    keep_only_exports(ir->module);
    FOR_EACH_FUNCTION (function, ir->module) {
      if (!LLVMIsDeclaration(function) || LLVMGetVisibility(function) == LLVMProtectedVisibility)
        fit_to_host(function);
    }
    if (thread)
      inline_thread(ir, thread);
    bind_native_functions(ir);
    FOR_EACH_FUNCTION (function, ir->module) {
      if (LLVMIsDeclaration(function))
        LLVMSetVisibility(function, LLVMDefaultVisibility);
    }
    added = compile(ir);
  }
  LLVMDisposeModule(ir->module);
  return added;
}

void *jit_address(const char *name) {
  LLVMOrcExecutorAddress address;
  return succeeded(LLVMOrcLLJITLookup(jit.orc, &address, name)) ? (void *)address : NULL;
}
