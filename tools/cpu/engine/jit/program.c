// Loading a program gives each of its variables a fixed address, and compiles only their initial
// values and the functions whose addresses are taken. Each kernel is compiled when first launched.
#include "abi/cpu_device.h"
#include "engine/jit/pieces.h"
#include <libiberty/demangle.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
  Variable variable;
  char *initial_symbol; // NULL if it starts as zeros.
  const void *initial;
  bool is_managed, is_initialised;
} Storage;

struct Program {
  unsigned number;
  LLVMModuleRef module;
  GHashTable *variables, *kernels; // By symbol.
  GHashTable *shared_offsets;      // Those that functions with an address rely on.
  uint32_t shared_end;
};

static GMutex jit_lock;

// As nvlink does, it gives each kernel the registers of the greediest function that it may call.
static void link_registers(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (kernel, module) {
    if (!ir_is_kernel(kernel))
      continue;
    g_autoptr(GPtrArray) functions = ir_reachable_functions(kernel);
    unsigned most = 0;
    for (unsigned i = 0; i < functions->len; i++)
      most = MAX(most, ir_number_attribute(functions->pdata[i], REGISTERS_ATTRIBUTE, 0));
    ir_set_number_attribute(kernel, REGISTERS_ATTRIBUTE, most);
  }
}

static void *allocate_variable(LLVMValueRef global, size_t size) {
  if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == ADDRESS_CONSTANT)
    return allocate_constant(size);
  void *memory = mmap(NULL, MAX(size, 1), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

// A managed variable is the same in all contexts, and keeps its value when one is reset.
static void *share_variable(GHashTable *managed, LLVMValueRef global, Storage *storage) {
  void **address = managed ? g_hash_table_lookup(managed, ir_name(global)) : NULL;
  if (!address)
    return allocate_variable(global, storage->variable.size);
  storage->is_managed = true;
  storage->is_initialised = *address != NULL;
  if (!*address)
    *address = allocate_variable(global, storage->variable.size);
  return *address;
}

static bool place_variables(Program *program, const Ir *ir, GHashTable *managed) {
  FOR_EACH_GLOBAL (global, ir->module) {
    if (g_str_has_prefix(ir_name(global), "llvm.")) {
      LLVMDeleteGlobal(global);
      continue;
    }
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == ADDRESS_SHARED ||
        LLVMIsDeclaration(global)) {
      continue;
    }
    Storage *storage = g_new0(Storage, 1);
    storage->variable.size = LLVMABISizeOfType(ir->layout, LLVMGlobalGetValueType(global));
    storage->variable.address = share_variable(managed, global, storage);
    // Unnamed ones need distinct keys too.
    g_hash_table_insert(program->variables,
                        *ir_name(global) ? g_strdup(ir_name(global))
                                         : g_strdup_printf("%p", (void *)storage),
                        storage);
    if (!storage->variable.address) {
      jit_complain("out of memory for device variables");
      return false;
    }
    LLVMReplaceAllUsesWith(
        global,
        LLVMConstIntToPtr(ir_i64(ir, (uintptr_t)storage->variable.address), LLVMTypeOf(global)));
    if (LLVMIsNull(LLVMGetInitializer(global)) || LLVMIsUndef(LLVMGetInitializer(global))) {
      LLVMDeleteGlobal(global);
    } else {
      storage->initial_symbol = g_strdup_printf("program%u.variable%u", program->number,
                                                g_hash_table_size(program->variables));
      export_symbol(global, storage->initial_symbol);
    }
  }
  return true;
}

static bool translate(Program *program, LLVMModuleRef module, const char *entry, Code *code) {
  keep_only_exports(module);
  Translation translation = {.ir = ir_open(module),
                             .spellings = ptx_spellings_new(),
                             .shared_end = program->shared_end,
                             .shared_offsets =
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  GHashTableIter each;
  void *name;
  void *offset;
  for (g_hash_table_iter_init(&each, program->shared_offsets);
       g_hash_table_iter_next(&each, &name, &offset);) {
    g_hash_table_insert(translation.shared_offsets, g_strdup(name), offset);
  }
  bool added = jit_add(&translation, entry);
  if (translation.shared_end > SHARED_WINDOW_BYTES) {
    jit_complain("too much shared memory");
    added = false;
  }
  if (code) {
    code->has_fibers = translation.needs_fibers;
    code->static_shared_bytes = translation.shared_end - DYNAMIC_SHARED_BYTES;
    g_hash_table_unref(translation.shared_offsets);
  } else {
    g_hash_table_unref(program->shared_offsets);
    program->shared_offsets = translation.shared_offsets;
    program->shared_end = translation.shared_end;
  }
  ptx_spellings_free(translation.spellings);
  ir_close(&translation.ir);
  return added;
}

// Afterwards the program's module only declares what this has compiled.
static bool compile_shared_parts(Program *program) {
  unsigned count = 0;
  FOR_EACH_FUNCTION (function, program->module) {
    LLVMSetVisibility(function, LLVMDefaultVisibility);
    if (LLVMIsDeclaration(function) || ir_is_kernel(function) || !ir_is_address_taken(function))
      continue;
    g_autofree char *name = g_strdup_printf("program%u.function%u", program->number, count++);
    export_symbol(function, name);
  }
  if (!translate(program, LLVMCloneModule(program->module), NULL, NULL))
    return false;

  FOR_EACH_GLOBAL (global, program->module) {
    if (LLVMGetVisibility(global) == LLVMProtectedVisibility)
      LLVMDeleteGlobal(global);
  }
  FOR_EACH_FUNCTION (function, program->module) {
    if (LLVMIsDeclaration(function) || LLVMGetVisibility(function) != LLVMProtectedVisibility)
      continue;
    g_autofree char *name = g_strdup(ir_name(function));
    LLVMValueRef declaration =
        LLVMAddFunction(program->module, "", LLVMGlobalGetValueType(function));
    LLVMReplaceAllUsesWith(function, declaration);
    LLVMDeleteFunction(function);
    export_symbol(declaration, name);
  }
  return true;
}

static bool initialise_variables(Program *program, bool clear) {
  GHashTableIter each;
  Storage *storage;
  for (g_hash_table_iter_init(&each, program->variables);
       g_hash_table_iter_next(&each, NULL, (void **)&storage);) {
    if (storage->is_managed && storage->is_initialised)
      continue;
    storage->is_initialised = true;
    if (storage->initial_symbol && !storage->initial) {
      storage->initial = jit_address(storage->initial_symbol);
      if (!storage->initial)
        return false;
    }
    if (storage->initial)
      memcpy(storage->variable.address, storage->initial, storage->variable.size);
    else if (clear)
      memset(storage->variable.address, 0, storage->variable.size);
  }
  return true;
}

void start_compiler(void) {
  static void *started;
  if (g_once_init_enter(&started))
    g_once_init_leave(&started, jit_context());
}

Program *program_load(const DeviceCode *code) {
  static unsigned count;
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&jit_lock);
  LLVMModuleRef module = read_pieces(code);
  if (!module)
    return NULL;
  link_registers(module);
  static GPtrArray *programs; // Code may still be running at exit, so they are never freed.
  if (!programs)
    programs = g_ptr_array_new();
  Program *program = g_new(Program, 1);
  g_ptr_array_add(programs, program);
  *program = (Program){count++,
                       module,
                       g_hash_table_new(g_str_hash, g_str_equal),
                       g_hash_table_new(g_str_hash, g_str_equal),
                       g_hash_table_new(g_str_hash, g_str_equal),
                       DYNAMIC_SHARED_BYTES};
  Ir ir = ir_open(module);
  bool placed = place_variables(program, &ir, code->managed);
  ir_close(&ir);
  return placed && compile_shared_parts(program) && initialise_variables(program, false) ? program
                                                                                         : NULL;
}

void program_reset(Program *program) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&jit_lock);
  initialise_variables(program, true);
}

const Variable *program_variable(Program *program, const char *symbol) {
  return g_hash_table_lookup(program->variables, symbol);
}

// cpu_thread(registers, parameters) unpacks the parameters and calls the kernel.
static void add_thread_function(const Ir *ir, LLVMValueRef kernel, Function *function) {
  LLVMValueRef thread = LLVMAddFunction(
      ir->module, "",
      LLVMFunctionType(ir->nothing, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, false));
  export_symbol(thread, "cpu_thread");
  LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, thread, ""));
  unsigned count = LLVMCountParams(kernel);
  g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count + 1);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef parameter = LLVMGetParam(kernel, i);
    LLVMAttributeRef by_value = ir_parameter_attribute(parameter, "byval");
    LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(parameter);
    size_t offset = function->parameter_bytes;
    size_t size = LLVMABISizeOfType(ir->layout, type);
    PUSH(Variable, function->parameters, (void *)offset, size);
    function->parameter_bytes += (size / PARAMETER_ALIGNMENT + 1) * PARAMETER_ALIGNMENT;
    LLVMValueRef address =
        LLVMBuildGEP2(ir->builder, ir->i8, LLVMGetParam(thread, 1), VALUES(ir_i64(ir, offset)), "");
    arguments[i] = by_value ? address : LLVMBuildLoad2(ir->builder, type, address, "");
    if (by_value)
      LLVMRemoveEnumAttributeAtIndex(kernel, i + 1, ir_attribute_kind("byval"));
    if (!by_value || ir_parameter_attribute(parameter, "readonly"))
      continue;
    arguments[i] = LLVMBuildAlloca(ir->builder, type, "");
    LLVMSetAlignment(arguments[i], PARAMETER_ALIGNMENT);
    LLVMBuildMemCpy(ir->builder, arguments[i], PARAMETER_ALIGNMENT, address, PARAMETER_ALIGNMENT,
                    ir_i64(ir, size));
  }
  LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(kernel), kernel, arguments, count, "");
  LLVMBuildRetVoid(ir->builder);
  ir_add_attribute(ir, kernel, "alwaysinline", 0);
}

static Function *compile_kernel(Program *program, const char *symbol) {
  Function *function = g_new0(Function, 1);
  function->symbol = g_strdup(symbol);
  function->parameters = NEW_ARRAY(Variable);
  function->code.name = cplus_demangle(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
  if (!function->code.name)
    function->code.name = function->symbol;

  Ir ir = ir_open(LLVMCloneModule(program->module));
  LLVMValueRef kernel = LLVMGetNamedFunction(ir.module, symbol);
  function->max_threads =
      MIN(ir_number_attribute(kernel, "nvvm.maxntid", MAX_BLOCK_THREADS), MAX_BLOCK_THREADS);
  function->registers = ir_number_attribute(kernel, REGISTERS_ATTRIBUTE, 0);
  function->architecture = ir_number_attribute(kernel, "target-cpu", CPU_DEVICE_ARCHITECTURE);
  add_thread_function(&ir, kernel, function);
  ir_close(&ir);
  g_autofree char *entry = g_strdup_printf("program%u.%s", program->number, symbol);
  if (translate(program, ir.module, entry, &function->code))
    function->code.entry = jit_address(entry);
  return function;
}

const Function *program_kernel(Program *program, const char *symbol) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&jit_lock);
  Function *function = g_hash_table_lookup(program->kernels, symbol);
  if (!function && LLVMGetNamedFunction(program->module, symbol)) {
    function = compile_kernel(program, symbol);
    g_hash_table_insert(program->kernels, function->symbol, function);
  }
  return function && function->code.entry ? function : NULL;
}
