// The driver's own calls, from the library that cudart has loaded or from the CPU device. cudart
// hides contexts, and would make one just to say whether a device is in use.
#include "abi/cpu_device.h"
#include "gpu/gpu.h"
#include <cuda.h>
#include <dlfcn.h>
#include <stdatomic.h>

// clang-format off
#define DRIVER_FUNCTIONS(X) \
  X(cuCtxGetCurrent) X(cuCtxGetId) X(cuCtxSetCurrent) X(cuDevicePrimaryCtxGetState) \
  X(cuDevicePrimaryCtxRelease_v2) X(cuDevicePrimaryCtxRetain) X(cuEventCreate) X(cuEventDestroy_v2) \
  X(cuEventQuery)
// clang-format on

#define DRIVER_POINTER(name) __typeof__(&(name)) _Atomic name; // NOLINT(bugprone-macro-parentheses)

static struct {
  atomic_bool is_found;
  DRIVER_FUNCTIONS(DRIVER_POINTER)
  CUresult (*_Atomic record_context)(CUcontext, CUevent); // NULL before CUDA 12.5.
  uint64_t (*_Atomic cpu_progress)(void);
} driver;

void look_for_driver(void) {
  if (driver.is_found)
    return;
  driver.cpu_progress = dlsym(RTLD_DEFAULT, CPU_PROGRESS);
  // It is never closed, so that the functions stay where they are.
  void *library =
      is_on_cpu_device() ? RTLD_DEFAULT : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!library && !is_on_cpu_device())
    return;
  bool has_all = true;
#define FIND_DRIVER_FUNCTION(name)                                                                 \
  driver.name = dlsym(library, #name);                                                             \
  has_all &= driver.name != NULL;
  DRIVER_FUNCTIONS(FIND_DRIVER_FUNCTION)
  driver.record_context = dlsym(library, "cuCtxRecordEvent");
  driver.is_found = has_all;
}

bool is_on_cpu_device(void) {
  return driver.cpu_progress != NULL;
}

uint64_t cpu_device_progress(void) {
  return is_on_cpu_device() ? driver.cpu_progress() : 0;
}

bool device_is_in_use(int ordinal, bool *exists) {
  unsigned flags;
  int is_active = 0;
  *exists = driver.is_found &&
            driver.cuDevicePrimaryCtxGetState(ordinal, &flags, &is_active) == CUDA_SUCCESS;
  return *exists && is_active;
}

// Retaining the primary context would make it, if it were not active.
static bool is_primary(CUcontext context, int ordinal) {
  CUcontext primary = NULL;
  if (device_is_in_use(ordinal, &(bool){false}) &&
      driver.cuDevicePrimaryCtxRetain(&primary, ordinal) == CUDA_SUCCESS) {
    driver.cuDevicePrimaryCtxRelease_v2(ordinal);
  }
  return context == primary;
}

// 0 if it does not exist.
static uint64_t id_of(CUcontext context) {
  unsigned long long id;
  return context && driver.cuCtxGetId(context, &id) == CUDA_SUCCESS ? id + 1 : 0;
}

// A thread without a context that works gets the primary one from cudart.
GpuContext driver_current_context(int ordinal) {
  static _Thread_local uint64_t last_id;
  static _Thread_local bool last_is_primary;
  CUcontext current = NULL;
  if (driver.is_found)
    driver.cuCtxGetCurrent(&current);
  uint64_t id = id_of(current);
  if (id && id != last_id) {
    last_id = id;
    last_is_primary = is_primary(current, ordinal);
  }
  return !id || last_is_primary ? (GpuContext){ordinal} : (GpuContext){ordinal, current, id};
}

void driver_enter_context(GpuContext context) {
  driver.cuCtxSetCurrent(context.handle);
}

bool context_exists(GpuContext context) {
  return context.handle && id_of(context.handle) == context.id;
}

GpuMark *mark_context(void) {
  CUcontext current = NULL;
  CUevent event;
  if (!driver.is_found || !driver.record_context ||
      driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS || !current ||
      driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) {
    return NULL;
  }
  if (driver.record_context(current, event) == CUDA_SUCCESS)
    return (GpuMark *)event;
  free_mark((GpuMark *)event);
  return NULL;
}

bool is_mark_pending(GpuMark *mark) {
  return driver.cuEventQuery((CUevent)mark) == CUDA_ERROR_NOT_READY;
}

void free_mark(GpuMark *mark) {
  driver.cuEventDestroy_v2((CUevent)mark);
}
