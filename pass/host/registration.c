// The host side: registers the object with the runtime, and wraps the cudart calls that launch
// kernels, wait for them or end a context. A module that has neither is left alone.
#include "pass.h"
#include <stddef.h>
#include <string.h>

#define MODULE_NAME "flopmeter.module"

// Positions count from the end if negative, since ABIs pass dim3 in different numbers of arguments.
enum { NONE = 100, SHARED_BYTES_POSITION = -2 };
static const struct {
  const char *name; // Also with the suffix _ptsz.
  HookKind kind;
  int subject, detail;
} hooks[] = {
    {"cudaLaunchKernel", HOOK_LAUNCH, 0, -1},
    {"cudaLaunchCooperativeKernel", HOOK_LAUNCH, 0, -1},
    {"cudaLaunchKernelExC", HOOK_LAUNCH_CONFIG, 1, 0},
    {"cudaGraphLaunch", HOOK_GRAPH_LAUNCH, 0, 1},
    {"cudaGraphInstantiate", HOOK_GRAPH_BUILD, 0, 1},
    {"cudaGraphInstantiateWithFlags", HOOK_GRAPH_BUILD, 0, 1},
    {"cudaGraphInstantiateWithParams", HOOK_GRAPH_BUILD, 0, 1},
    {"cudaGraphExecUpdate", HOOK_GRAPH_UPDATE, 0, 1},
    {"cudaGraphExecKernelNodeSetParams", HOOK_GRAPH_SET_KERNEL, 0, 2},
    {"cudaGraphExecNodeSetParams", HOOK_GRAPH_SET_NODE, 0, 2},
    {"cudaGraphExecChildGraphNodeSetParams", HOOK_GRAPH_SET_CHILD, 0, 2},
    {"cudaGraphAddNode", HOOK_GRAPH_ADD_NODE, 0, -1},
    {"cudaGraphAddNode_v2", HOOK_GRAPH_ADD_NODE, 0, -1},
    {"cudaGraphExecDestroy", HOOK_GRAPH_DESTROY, 0, NONE},
    {"cudaStreamBeginCapture", HOOK_CAPTURE_BEGIN, NONE, NONE},
    {"cudaStreamBeginCaptureToGraph", HOOK_CAPTURE_BEGIN, NONE, NONE},
    {"cudaStreamEndCapture", HOOK_CAPTURE_END, NONE, NONE},
    {"cudaDeviceReset", HOOK_RESET, NONE, NONE},
    {"cudaDeviceSynchronize", HOOK_WAIT, NONE, NONE},
    {"cudaStreamSynchronize", HOOK_WAIT, NONE, NONE},
    {"cudaEventSynchronize", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpy", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpy_ptds", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpyFromSymbol", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpyFromSymbol_ptds", HOOK_WAIT, NONE, NONE},
    {"cudaMalloc", HOOK_ALLOCATE, NONE, NONE},
    {"cudaMallocAsync", HOOK_ALLOCATE, NONE, NONE},
    {"cudaMallocManaged", HOOK_ALLOCATE, NONE, NONE},
    {"cudaMallocPitch", HOOK_ALLOCATE, NONE, NONE},
};

typedef struct {
  Pass *pass;
  const Ir *ir;
  LLVMValueRef module; // The HostModule, made on first use.
  LLVMValueRef header, drain;
  GPtrArray *kernels; // Constant HostKernels.
} Host;

static LLVMValueRef module_global(Host *host) {
  const Ir *ir = host->ir;
  LLVMTypeRef fields[] = {ir->i64,     ir->pointer, ir->pointer, ir->pointer,
                          ir->pointer, ir->i64,     ir->i64};
  if (!host->module)
    host->module = LLVMAddGlobal(
        ir->module, LLVMStructTypeInContext(ir->context, fields, G_N_ELEMENTS(fields), false),
        MODULE_NAME);
  return host->module;
}

static LLVMValueRef begin_function(const Ir *ir, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = LLVMAddFunction(ir->module, name, type);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  return function;
}

static LLVMValueRef begin_procedure(const Ir *ir, const char *name) {
  return begin_function(ir, name, LLVMFunctionType(ir->nothing, NULL, 0, false));
}

static LLVMValueRef field_at(const Ir *ir, LLVMValueRef structure, size_t offset) {
  return LLVMBuildGEP2(ir->builder, ir->i8, structure, VALUES(ir_i64(ir, offset)), "");
}

// The wrapper fills in a HookCall, and then does:
//
//     flopmeter_before(module, &call);
//     do status = real(...); while (flopmeter_after(module, &call, status));
static void wrap_function(Host *host, LLVMValueRef real, unsigned kind, int subject, int detail) {
  const Ir *ir = host->ir;
  LLVMBuilderRef builder = ir->builder;
  LLVMTypeRef type = LLVMGlobalGetValueType(real);
  g_autofree char *name = g_strconcat("flopmeter.", ir_name(real), NULL);
  LLVMValueRef wrapper = begin_function(ir, name, type);
  LLVMReplaceAllUsesWith(real, wrapper);
  int count = (int)LLVMCountParams(wrapper);
  LLVMValueRef parameters[count + 1];
  LLVMGetParams(wrapper, parameters);

  bool is_launch = (kind & ~HOOK_PER_THREAD_STREAM) == HOOK_LAUNCH;
  struct {
    int position;
    size_t offset;
  } fields[] = {{subject, offsetof(HookCall, subject)},
                {detail, offsetof(HookCall, detail)},
                {is_launch ? SHARED_BYTES_POSITION : NONE, offsetof(HookCall, shared_bytes)}};
  LLVMTypeRef words = LLVMArrayType2(ir->i64, sizeof(HookCall) / sizeof(uint64_t));
  LLVMValueRef call = LLVMBuildAlloca(builder, words, "call");
  LLVMBuildStore(builder, LLVMConstNull(words), call);
  LLVMBuildStore(builder, ir_i64(ir, kind), field_at(ir, call, offsetof(HookCall, kind)));
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    if (fields[i].position < 0) fields[i].position += count;
    if (fields[i].position >= 0 && fields[i].position < count)
      LLVMBuildStore(builder, parameters[fields[i].position], field_at(ir, call, fields[i].offset));
  }
  ir_call(ir, "flopmeter_before", ir->nothing, VALUES(module_global(host), call));

  LLVMBasicBlockRef attempt = LLVMAppendBasicBlockInContext(ir->context, wrapper, "attempt");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(ir->context, wrapper, "done");
  LLVMBuildBr(builder, attempt);
  LLVMPositionBuilderAtEnd(builder, attempt);
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    int position = fields[i].position;
    if (position >= 0 && position < count)
      parameters[position] = LLVMBuildLoad2(builder, LLVMTypeOf(parameters[position]),
                                            field_at(ir, call, fields[i].offset), "");
  }
  LLVMValueRef status = LLVMBuildCall2(builder, type, real, parameters, count, "");
  LLVMValueRef again =
      ir_call(ir, "flopmeter_after", ir->i32, VALUES(module_global(host), call, status));
  LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, again, ""), attempt, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRet(builder, status);
}

static void wrap_calls(Host *host) {
  for (size_t i = 0; i < G_N_ELEMENTS(hooks) * 2; i++) {
    g_autofree char *name = g_strconcat(hooks[i / 2].name, i % 2 ? "_ptsz" : "", NULL);
    LLVMValueRef real = LLVMGetNamedFunction(host->ir->module, name);
    if (real && LLVMIsDeclaration(real) && LLVMGetFirstUse(real) &&
        LLVMGetReturnType(LLVMGlobalGetValueType(real)) == host->ir->i32)
      wrap_function(host, real, hooks[i / 2].kind | (i % 2 ? HOOK_PER_THREAD_STREAM : 0),
                    hooks[i / 2].subject, hooks[i / 2].detail);
  }
}

static void add_kernel(Host *host, LLVMValueRef stub, LLVMValueRef symbol) {
  g_ptr_array_add(host->kernels,
                  LLVMConstStructInContext(host->ir->context, VALUES(stub, symbol), false));
}

// cudart knows device symbols by host addresses, which need only be distinct.
static void add_handles(Host *host) {
  LLVMValueRef *handles[] = {&host->header, &host->drain};
  for (size_t i = 0; i < G_N_ELEMENTS(handles); i++) {
    *handles[i] = ir_constant_global(
        host->ir, "flopmeter.handle",
        LLVMConstNull(LLVMArrayType2(host->ir->i8, sizeof(ModuleHeader))), ADDRESS_GENERIC);
    LLVMSetGlobalConstant(*handles[i], false);
  }
}

static LLVMValueRef symbol_name(const Host *host, const char *role) {
  g_autofree char *name = pass_symbol(host->pass, role);
  return ir_string(host->ir, name);
}

static GPtrArray *calls_of(const Ir *ir, const char *name) {
  GPtrArray *calls = g_ptr_array_new();
  LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
  if (function)
    FOR_EACH_USE (use, function)
      if (ir_callee(LLVMGetUser(use)) == function) g_ptr_array_add(calls, LLVMGetUser(use));
  return calls;
}

// Clang registers a file's kernels after its variables are initialised, and nvcc before. Only the
// latter lets an initialiser launch one.
static void run_first(const Ir *ir, LLVMValueRef constructor) {
  enum { FIRST_PRIORITY = 101 }; // Lower ones are the system's.
  LLVMValueRef list = LLVMGetNamedGlobal(ir->module, "llvm.global_ctors");
  if (!list) return;
  LLVMValueRef old = LLVMGetInitializer(list);
  g_autoptr(GPtrArray) entries = g_ptr_array_new();
  for (int i = 0; i < LLVMGetNumOperands(old); i++) {
    LLVMValueRef entry = LLVMGetOperand(old, i);
    if (LLVMGetOperand(entry, 1) == constructor)
      entry =
          LLVMConstNamedStruct(LLVMTypeOf(entry), VALUES(ir_i32(ir, FIRST_PRIORITY), constructor,
                                                         LLVMGetOperand(entry, 2)));
    g_ptr_array_add(entries, entry);
  }
  LLVMSetInitializer(list, LLVMConstArray2(LLVMGetElementType(LLVMTypeOf(old)),
                                           (LLVMValueRef *)entries->pdata, entries->len));
}

// Clang's constructor registers the fat binary and all in it. Our symbols join that list.
static void extend_constructor(Host *host) {
  const Ir *ir = host->ir;
  g_autoptr(GPtrArray) kernels = calls_of(ir, "__cudaRegisterFunction");
  g_autoptr(GPtrArray) starts = calls_of(ir, "__cudaRegisterFatBinaryEnd");
  g_autoptr(GPtrArray) ends = calls_of(ir, "__cudaUnregisterFatBinary");
  if (starts->len != 1) return;
  run_first(ir, ir_function_of(starts->pdata[0]));
  if (kernels->len == 0) return;
  for (unsigned i = 0; i < kernels->len; i++)
    add_kernel(host, LLVMGetOperand(kernels->pdata[i], 1), LLVMGetOperand(kernels->pdata[i], 3));
  add_handles(host);

  LLVMValueRef start = starts->pdata[0], binary = LLVMGetOperand(start, 0),
               null = LLVMConstNull(ir->pointer), zero = ir_i32(ir, 0);
  LLVMValueRef drain = symbol_name(host, "drain"), header = symbol_name(host, "header");
  LLVMPositionBuilderBefore(ir->builder, start);
  ir_call(ir, "__cudaRegisterFunction", ir->i32,
          VALUES(binary, host->drain, drain, drain, ir_i32(ir, -1), null, null, null, null, null));
  ir_call(ir, "__cudaRegisterVar", ir->nothing,
          VALUES(binary, host->header, header, header, zero, ir_i64(ir, sizeof(ModuleHeader)), zero,
                 zero));
  LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(start));
  ir_call(ir, "flopmeter_register", ir->nothing, VALUES(module_global(host)));
  for (unsigned i = 0; i < ends->len; i++) {
    LLVMPositionBuilderBefore(ir->builder, ends->pdata[i]);
    ir_call(ir, "flopmeter_unregister", ir->nothing, VALUES(module_global(host)));
  }
}

// Where the fields of an offload entry are.
typedef struct {
  unsigned address, name, size, flags;
} EntryFields;

static EntryFields entry_fields(void) {
  return llvm_has_short_offload_entries() ? (EntryFields){0, 1, 2, 3} : (EntryFields){4, 5, 6, 3};
}

static void add_entry(Host *host, LLVMValueRef model, LLVMValueRef handle, const char *role,
                      uint64_t size) {
  LLVMTypeRef type = LLVMGlobalGetValueType(model);
  unsigned count = LLVMCountStructElementTypes(type);
  LLVMValueRef values[count];
  for (unsigned i = 0; i < count; i++)
    values[i] = LLVMGetAggregateElement(LLVMGetInitializer(model), i);
  EntryFields fields = entry_fields();
  values[fields.address] = handle;
  values[fields.name] = symbol_name(host, role);
  values[fields.size] = ir_i64(host->ir, size);
  values[fields.flags] = ir_i32(host->ir, 0);
  values[count - 1] = LLVMConstNull(LLVMTypeOf(values[count - 1]));
  LLVMValueRef entry = ir_constant_global(
      host->ir, "flopmeter.entry", LLVMConstNamedStruct(type, values, count), ADDRESS_GENERIC);
  g_autofree char *name = pass_symbol(host->pass, role),
                  *unique = g_strconcat(".offloading.entry.", name, NULL);
  LLVMSetValueName2(entry, unique, strlen(unique));
  LLVMSetLinkage(entry, LLVMWeakAnyLinkage);
  LLVMSetSection(entry, LLVMGetSection(model));
  LLVMSetAlignment(entry, LLVMGetAlignment(model));
}

static LLVMValueRef model_entry(const Ir *ir) {
  LLVMTypeRef i16 = LLVMInt16TypeInContext(ir->context);
  enum { ENTRY_VERSION = 1, OFFLOAD_CUDA = 2 };
  LLVMValueRef zero = ir_i64(ir, 0), null = LLVMConstNull(ir->pointer);
  bool is_short = llvm_has_short_offload_entries();
  LLVMValueRef version = LLVMConstInt(i16, ENTRY_VERSION, false),
               kind = LLVMConstInt(i16, OFFLOAD_CUDA, false), flags = ir_i32(ir, 0);
  LLVMValueRef fields =
      is_short
          ? LLVMConstStructInContext(ir->context, VALUES(null, null, zero, flags, flags), false)
          : LLVMConstStructInContext(
                ir->context, VALUES(zero, version, kind, flags, null, null, zero, zero, null),
                false);
  LLVMValueRef model = ir_constant_global(ir, "flopmeter.model", fields, ADDRESS_GENERIC);
  LLVMSetSection(model, is_short ? "cuda_offloading_entries" : "llvm_offload_entries");
  LLVMSetAlignment(model, sizeof(uint64_t));
  return model;
}

// With -fgpu-rdc the linker writes the constructor, from the offload entries of all objects. An
// object with device functions and no kernels has no entries, but still has a cost table.
static void extend_offload_entries(Host *host) {
  const Ir *ir = host->ir;
  LLVMValueRef model = NULL;
  FOR_EACH_GLOBAL (global, ir->module) {
    const char *section = LLVMGetSection(global);
    if (!section || !g_str_has_suffix(section, "_entries") ||
        !strstr(ir_name(global), "offloading.entry"))
      continue;
    model = global;
    LLVMValueRef address =
        LLVMGetAggregateElement(LLVMGetInitializer(global), entry_fields().address);
    if (LLVMIsAFunction(address))
      add_kernel(host, address,
                 LLVMGetAggregateElement(LLVMGetInitializer(global), entry_fields().name));
  }
  LLVMValueRef invented = model ? NULL : model_entry(ir);
  add_handles(host);
  add_entry(host, model ? model : invented, host->header, "header", sizeof(ModuleHeader));
  add_entry(host, model ? model : invented, host->drain, "drain", 0);
  if (invented) LLVMDeleteGlobal(invented);

  LLVMValueRef destructor = begin_procedure(ir, "flopmeter.unregister");
  ir_call(ir, "flopmeter_unregister", ir->nothing, VALUES(module_global(host)));
  LLVMBuildRetVoid(ir->builder);
  llvm_add_constructor(begin_procedure(ir, "flopmeter.register"));
  ir_call(ir, "flopmeter_register", ir->nothing, VALUES(module_global(host)));
  ir_call(ir, "atexit", ir->i32, VALUES(destructor));
  LLVMBuildRetVoid(ir->builder);
}

static LLVMValueRef pointer_list(const Ir *ir, const char *name, LLVMValueRef *items,
                                 unsigned count) {
  if (count == 0) return LLVMConstNull(ir->pointer);
  return ir_constant_global(ir, name, LLVMConstArray2(LLVMTypeOf(items[0]), items, count),
                            ADDRESS_GENERIC);
}

static void define_module(Host *host) {
#define CUDART_FUNCTION_NAME(name) #name,
  static const char *const names[] = {CUDART_FUNCTIONS(CUDART_FUNCTION_NAME)};
  const Ir *ir = host->ir;
  LLVMValueRef functions[CUDART_FUNCTION_COUNT], null = LLVMConstNull(ir->pointer);
  for (unsigned i = 0; i < CUDART_FUNCTION_COUNT; i++) {
    functions[i] = LLVMGetNamedFunction(ir->module, names[i]);
    if (!functions[i])
      functions[i] =
          LLVMAddFunction(ir->module, names[i], LLVMFunctionType(ir->i32, NULL, 0, true));
  }
  LLVMValueRef fields[] = {
      ir_i64(ir, ABI_VERSION),
      pointer_list(ir, "flopmeter.cudart", functions, CUDART_FUNCTION_COUNT),
      host->header ? host->header : null,
      host->drain ? host->drain : null,
      pointer_list(ir, "flopmeter.kernels", (LLVMValueRef *)host->kernels->pdata,
                   host->kernels->len),
      ir_i64(ir, host->kernels->len),
      ir_i64(ir, LLVMGetNamedFunction(ir->module, "flopmeter_region_begin") != NULL)};
  LLVMSetInitializer(host->module,
                     LLVMConstStructInContext(ir->context, fields, G_N_ELEMENTS(fields), false));
  LLVMSetLinkage(host->module, LLVMInternalLinkage);
}

bool instrument_host(Pass *pass) {
  if (LLVMGetNamedGlobal(pass->ir.module, MODULE_NAME)) return false;
  g_autoptr(GPtrArray) kernels = g_ptr_array_new();
  Host host = {.pass = pass, .ir = &pass->ir, .kernels = kernels};
  wrap_calls(&host);
  if (pass->invocation.relocatable_cuda)
    extend_offload_entries(&host);
  else
    extend_constructor(&host);
  if (host.module) define_module(&host);
  return host.module != NULL;
}
