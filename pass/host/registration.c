// Clang registers device symbols in one of two ways, and ours join the program's in either.
#include "host/registration.h"
#include <string.h>

static LLVMValueRef begin_procedure(const Ir *ir, const char *name) {
  return ir_begin_function(ir, name, LLVMFunctionType(ir->nothing, NULL, 0, false));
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
  if (function) {
    FOR_EACH_USE (use, function) {
      if (ir_callee(LLVMGetUser(use)) == function)
        g_ptr_array_add(calls, LLVMGetUser(use));
    }
  }
  return calls;
}

// Clang registers a file's kernels after its variables are initialised, and nvcc before. Only the
// latter lets an initialiser launch one.
static void run_first(const Ir *ir, LLVMValueRef constructor) {
  enum { FIRST_PRIORITY = 101 }; // Lower ones are the system's.

  LLVMValueRef list = LLVMGetNamedGlobal(ir->module, "llvm.global_ctors");
  if (!list)
    return;
  LLVMValueRef old = LLVMGetInitializer(list);
  g_autoptr(GPtrArray) entries = g_ptr_array_new();
  for (int i = 0; i < LLVMGetNumOperands(old); i++) {
    LLVMValueRef entry = LLVMGetOperand(old, i);
    if (LLVMGetOperand(entry, 1) == constructor) {
      entry =
          LLVMConstNamedStruct(LLVMTypeOf(entry), VALUES(ir_i32(ir, FIRST_PRIORITY), constructor,
                                                         LLVMGetOperand(entry, 2)));
    }
    g_ptr_array_add(entries, entry);
  }
  LLVMSetInitializer(list, LLVMConstArray2(LLVMGetElementType(LLVMTypeOf(old)),
                                           (LLVMValueRef *)entries->pdata, entries->len));
}

// Clang's constructor registers the fat binary and all in it. Our symbols join that list.
void extend_constructor(Host *host) {
  const Ir *ir = host->ir;
  g_autoptr(GPtrArray) kernels = calls_of(ir, "__cudaRegisterFunction");
  g_autoptr(GPtrArray) starts = calls_of(ir, "__cudaRegisterFatBinaryEnd");
  g_autoptr(GPtrArray) ends = calls_of(ir, "__cudaUnregisterFatBinary");
  if (starts->len != 1)
    return;
  run_first(ir, ir_function_of(starts->pdata[0]));
  if (kernels->len == 0)
    return;
  for (unsigned i = 0; i < kernels->len; i++)
    add_kernel(host, LLVMGetOperand(kernels->pdata[i], 1), LLVMGetOperand(kernels->pdata[i], 3));
  add_handles(host);

  LLVMValueRef start = starts->pdata[0];
  LLVMValueRef binary = LLVMGetOperand(start, 0);
  LLVMValueRef null = LLVMConstNull(ir->pointer);
  LLVMValueRef zero = ir_i32(ir, 0);
  LLVMValueRef drain = symbol_name(host, "drain");
  LLVMValueRef header = symbol_name(host, "header");
  LLVMPositionBuilderBefore(ir->builder, start);
  ir_call(ir, "__cudaRegisterFunction", ir->i32,
          VALUES(binary, host->drain, drain, drain, ir_i32(ir, -1), null, null, null, null, null));
  ir_call(ir, "__cudaRegisterVar", ir->nothing,
          VALUES(binary, host->header, header, header, zero, ir_i64(ir, sizeof(ModuleHeader)), zero,
                 zero));
  LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(start));
  ir_call(ir, "flopmeter_register", ir->nothing, VALUES(descriptor_address(host)));
  for (unsigned i = 0; i < ends->len; i++) {
    LLVMPositionBuilderBefore(ir->builder, ends->pdata[i]);
    ir_call(ir, "flopmeter_unregister", ir->nothing, VALUES(descriptor_address(host)));
  }
}

// Where the fields of an offload entry are.
typedef struct {
  unsigned address, name, size, flags;
} EntryFields;

static EntryFields entry_fields(void) {
  return llvm_has_short_offload_entries()
             ? (EntryFields){.address = 0, .name = 1, .size = 2, .flags = 3}
             : (EntryFields){.flags = 3, .address = 4, .name = 5, .size = 6};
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
  g_autofree char *name = pass_symbol(host->pass, role);
  g_autofree char *unique = g_strconcat(".offloading.entry.", name, NULL);
  LLVMSetValueName2(entry, unique, strlen(unique));
  LLVMSetLinkage(entry, LLVMWeakAnyLinkage);
  LLVMSetSection(entry, LLVMGetSection(model));
  LLVMSetAlignment(entry, LLVMGetAlignment(model));
}

static LLVMValueRef model_entry(const Ir *ir) {
  LLVMTypeRef i16 = LLVMInt16TypeInContext(ir->context);

  enum { ENTRY_VERSION = 1, OFFLOAD_CUDA = 2 };

  LLVMValueRef zero = ir_i64(ir, 0);
  LLVMValueRef null = LLVMConstNull(ir->pointer);
  bool is_short = llvm_has_short_offload_entries();
  LLVMValueRef version = LLVMConstInt(i16, ENTRY_VERSION, false);
  LLVMValueRef kind = LLVMConstInt(i16, OFFLOAD_CUDA, false);
  LLVMValueRef flags = ir_i32(ir, 0);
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
void extend_offload_entries(Host *host) {
  const Ir *ir = host->ir;
  LLVMValueRef model = NULL;
  FOR_EACH_GLOBAL (global, ir->module) {
    const char *section = LLVMGetSection(global);
    if (!section || !g_str_has_suffix(section, "_entries") ||
        !strstr(ir_name(global), "offloading.entry")) {
      continue;
    }
    model = global;
    LLVMValueRef address =
        LLVMGetAggregateElement(LLVMGetInitializer(global), entry_fields().address);
    if (LLVMIsAFunction(address)) {
      add_kernel(host, address,
                 LLVMGetAggregateElement(LLVMGetInitializer(global), entry_fields().name));
    }
  }
  LLVMValueRef invented = model ? NULL : model_entry(ir);
  add_handles(host);
  add_entry(host, model ? model : invented, host->header, "header", sizeof(ModuleHeader));
  add_entry(host, model ? model : invented, host->drain, "drain", 0);
  if (invented)
    LLVMDeleteGlobal(invented);

  LLVMValueRef destructor = begin_procedure(ir, "flopmeter.unregister");
  ir_call(ir, "flopmeter_unregister", ir->nothing, VALUES(descriptor_address(host)));
  LLVMBuildRetVoid(ir->builder);
  llvm_add_constructor(begin_procedure(ir, "flopmeter.register"));
  ir_call(ir, "flopmeter_register", ir->nothing, VALUES(descriptor_address(host)));
  ir_call(ir, "atexit", ir->i32, VALUES(destructor));
  LLVMBuildRetVoid(ir->builder);
}

bool announce_streams(const Ir *ir) {
  FOR_EACH_FUNCTION (function, ir->module) {
    if (!g_str_has_prefix(ir_name(function), "cudaStreamCreate") || !LLVMGetFirstUse(function))
      continue;
    llvm_add_constructor(begin_procedure(ir, "flopmeter.streams"));
    ir_call(ir, "flopmeter_expect_streams", ir->nothing, NULL, 0);
    LLVMBuildRetVoid(ir->builder);
    return true;
  }
  return false;
}
