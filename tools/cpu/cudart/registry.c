// The calls that the compiler generates: those that register device code, and those behind <<< >>>.
// NOLINTBEGIN(bugprone-reserved-identifier)
#include "abi/cpu_device.h"
#include "cudart/device.h"

typedef struct {
  DeviceCode code; // Its fat binary is NULL once it is unregistered.
  Program *_Atomic programs[MAX_CONTEXTS];
  bool failed;
} Binary;

typedef struct {
  Binary *binary;
  const char *symbol;
  const Function *_Atomic functions[MAX_CONTEXTS];
} Symbol;

// Constructors register while they hold the loader's lock, so `lock` is never held while compiling.
static struct {
  GMutex lock, loading;
  GPtrArray *binaries;
  GHashTable *symbols; // A host address to a GSList of Symbol, since objects may share a template.
} registry;

EXPORT void **__cudaRegisterFatBinary(void *fat_binary) {
  start_compiler();
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&registry.lock);
  if (!registry.binaries) {
    registry.binaries = g_ptr_array_new();
    registry.symbols = g_hash_table_new(NULL, NULL);
  }
  Binary *binary = g_new0(Binary, 1);
  binary->code.fat_binary = fat_binary;
  g_ptr_array_add(registry.binaries, binary);
  return (void **)binary;
}

EXPORT void __cudaRegisterFatBinaryEnd(void **binary G_GNUC_UNUSED) {}

EXPORT void __cudaUnregisterFatBinary(void **binary) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&registry.lock);
  ((Binary *)binary)->code.fat_binary = NULL;
}

static void register_symbol(void **binary, const void *handle, const char *name) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&registry.lock);
  Symbol *symbol = g_new0(Symbol, 1);
  symbol->binary = (Binary *)binary;
  symbol->symbol = name;
  g_hash_table_insert(registry.symbols, (void *)handle,
                      g_slist_append(g_hash_table_lookup(registry.symbols, handle), symbol));
}

// The arguments after these are of no use here.
EXPORT int __cudaRegisterFunction(void **binary, const char *stub, char *unused G_GNUC_UNUSED,
                                  const char *name) {
  register_symbol(binary, stub, name);
  return 0;
}

EXPORT void __cudaRegisterVar(void **binary, char *handle, char *unused G_GNUC_UNUSED,
                              const char *name) {
  register_symbol(binary, handle, name);
}

EXPORT void flopmeter_cpu_add_ptx(void **binary, const char *ptx) {
  DeviceCode *code = &((Binary *)binary)->code;
  code->ptx = g_slist_prepend(code->ptx, (char *)ptx);
}

// Host code reaches the variable through `pointer`, once __cudaInitModule has set that.
EXPORT void __cudaRegisterManagedVar(void **binary, void **pointer, char *unused G_GNUC_UNUSED,
                                     const char *name) {
  DeviceCode *code = &((Binary *)binary)->code;
  if (!code->managed)
    code->managed = g_hash_table_new(g_str_hash, g_str_equal);
  *pointer = NULL;
  g_hash_table_insert(code->managed, (char *)name, (void *)pointer);
}

// The constructor that -fgpu-rdc generates refers to these, but clang has no use for them in CUDA
// 12 or later.
EXPORT void __cudaRegisterSurface(void) {}

EXPORT void __cudaRegisterTexture(void) {}

static Symbol *find_symbol(const void *handle) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&registry.lock);
  GSList *found = registry.symbols ? g_hash_table_lookup(registry.symbols, handle) : NULL;
  while (found && !((Symbol *)found->data)->binary->code.fat_binary)
    found = found->next;
  return found ? found->data : NULL;
}

cudaKernel_t kernel_handle(const void *stub) {
  Symbol *symbol = find_symbol(stub);
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&registry.lock);
  if (symbol && !g_hash_table_contains(registry.symbols, symbol))
    g_hash_table_insert(registry.symbols, symbol, g_slist_append(NULL, symbol));
  return (cudaKernel_t)symbol;
}

static Program *program_of(Binary *binary) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&registry.loading);
  int index = current_context()->index;
  if (!binary->programs[index] && !binary->failed) {
    binary->programs[index] = program_load(&binary->code);
    binary->failed = !binary->programs[index];
  }
  return binary->programs[index];
}

EXPORT char __cudaInitModule(void **binary) {
  GHashTable *managed = ((Binary *)binary)->code.managed;
  bool is_loaded = program_of((Binary *)binary) != NULL;
  if (!managed || !is_loaded)
    return (char)is_loaded;
  GHashTableIter each;
  const char *name;
  void **pointer;
  for (g_hash_table_iter_init(&each, managed);
       g_hash_table_iter_next(&each, (void **)&name, (void **)&pointer);) {
    if (!find_symbol(*pointer))
      register_symbol(binary, *pointer, name);
  }
  return true;
}

cudaError_t find_kernel(const void *stub, const Function **function) {
  Symbol *symbol = find_symbol(stub);
  if (!symbol)
    return cudaErrorInvalidDeviceFunction;
  int index = current_context()->index;
  Program *program = symbol->functions[index] ? NULL : program_of(symbol->binary);
  if (program)
    symbol->functions[index] = program_kernel(program, symbol->symbol);
  *function = symbol->functions[index];
  return *function ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

cudaError_t find_variable(const void *handle, const Variable **variable) {
  const Symbol *symbol = find_symbol(handle);
  Program *program = symbol ? program_of(symbol->binary) : NULL;
  *variable = program ? program_variable(program, symbol->symbol) : NULL;
  return *variable ? cudaSuccess : cudaErrorInvalidSymbol;
}

cudaError_t find_in_variable(const void *handle, size_t offset, size_t size, void **address) {
  const Variable *variable;
  cudaError_t status = find_variable(handle, &variable);
  if (status != cudaSuccess)
    return status;
  if (offset > variable->size || size > variable->size - offset)
    return cudaErrorInvalidValue;
  *address = (char *)variable->address + offset;
  return cudaSuccess;
}

void reset_programs(const Context *context) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&registry.lock);
  for (unsigned i = 0; registry.binaries && i < registry.binaries->len; i++) {
    const Binary *binary = registry.binaries->pdata[i];
    if (binary->code.fat_binary && binary->programs[context->index])
      program_reset(binary->programs[context->index]);
  }
}

// A stack, since a launch's arguments may themselves launch kernels.
enum { MAX_CONFIGURATIONS = 16 };

static _Thread_local cudaLaunchConfig_t configurations[MAX_CONFIGURATIONS];
static _Thread_local unsigned configuration_count;

EXPORT unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared_bytes,
                                            cudaStream_t stream) {
  if (configuration_count == MAX_CONFIGURATIONS)
    return result(cudaErrorInvalidConfiguration);
  configurations[configuration_count++] =
      (cudaLaunchConfig_t){blocks, threads, shared_bytes, stream};
  return cudaSuccess;
}

EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *blocks, dim3 *threads, size_t *shared_bytes,
                                              cudaStream_t *stream) {
  cudaLaunchConfig_t top =
      configuration_count > 0 ? configurations[--configuration_count] : (cudaLaunchConfig_t){0};
  *blocks = top.gridDim;
  *threads = top.blockDim;
  *shared_bytes = top.dynamicSmemBytes;
  *stream = top.stream;
  return cudaSuccess;
}

// NOLINTEND(bugprone-reserved-identifier)
