// Registers each object that nvcc has built, as the constructors that the pass makes do for clang's.
// NOLINTBEGIN(bugprone-reserved-identifier)
#include "abi/counters.h"
#include "abi/nvcc_objects.h"
#include "nvcc/forward.h"
#include <stdlib.h>

typedef struct Object {
  HostModule module;
  HostKernel *kernels;
  uint64_t capacity;
  ModuleHeader
      header; // cudart knows device symbols by host addresses, which need only be distinct.
  char drain;
  struct Object *next;
} Object;

void __cudaRegisterFunction(void **binary, const void *stub, const char *device_function,
                            const char *name, int thread_limit, void *, void *, void *, void *,
                            void *);
void __cudaRegisterVar(void **binary, void *handle, const char *device_address, const char *name,
                       int is_extern, size_t size, int is_constant, int is_global);
__attribute__((weak, visibility("hidden"))) void
flopmeter_hooked_flopmeter_region_begin(const char *name);

// Only constructors get here, and the loader runs those one at a time.
static Object *objects, *registering;

static void add_kernel(Object *object, HostKernel kernel) {
  if (object->module.kernel_count == object->capacity) {
    HostKernel *more = reallocarray(object->kernels, 2 * object->capacity + 1, sizeof kernel);
    if (!more)
      return; // Its launches will be reported as not counted.
    object->kernels = more;
    object->capacity = 2 * object->capacity + 1;
  }
  object->kernels[object->module.kernel_count++] = kernel;
}

void flopmeter_hooked___cudaRegisterFunction(void **binary, const void *stub,
                                             const char *device_function, const char *name,
                                             int thread_limit, void *thread, void *block,
                                             void *threads, void *blocks, void *warp_size) {
  if (registering)
    add_kernel(registering, (HostKernel){stub, name});
  __cudaRegisterFunction(binary, stub, device_function, name, thread_limit, thread, block, threads,
                         blocks, warp_size);
}

void flopmeter_register_object(void **binary, void (*register_all)(void **), const char *header,
                               const char *drain) {
  Object *object = calloc(1, sizeof *object);
  registering = object;
  register_all(binary);
  registering = NULL;
  if (!object)
    return;
  if (header) {
    __cudaRegisterFunction(binary, &object->drain, drain, drain, -1, NULL, NULL, NULL, NULL, NULL);
    __cudaRegisterVar(binary, &object->header, header, header, 0, sizeof object->header, 0, 0);
    object->module.header = &object->header;
    object->module.drain = &object->drain;
  }
  object->module.abi_version = ABI_VERSION;
  object->module.cudart = &flopmeter_cudart;
  object->module.kernels = object->kernels;
  object->module.uses_regions = flopmeter_hooked_flopmeter_region_begin != NULL;
  object->next = objects;
  objects = object;
  flopmeter_register(&object->module);
}

// When a library is closed, this runs before the exit handlers that unregister its fat binaries.
__attribute__((destructor)) static void unregister_objects(void) {
  while (objects) {
    Object *object = objects;
    objects = object->next;
    flopmeter_unregister(&object->module);
    free(object->kernels);
    free(object);
  }
}

// NOLINTEND(bugprone-reserved-identifier)
