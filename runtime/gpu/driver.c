// Whether a device is in use is asked of the driver, since cudart would make a context to answer.
#include "abi/cpu_device.h"
#include "gpu/gpu.h"
#include <dlfcn.h>
#include <stdatomic.h>

typedef int GetContextState(int ordinal, unsigned *flags, int *is_active);
typedef uint64_t GetProgress(void);

static GetContextState *_Atomic get_context_state;
static GetProgress *_Atomic get_cpu_progress;

void look_for_driver(void) {
  if (get_context_state)
    return;
  GetContextState *found = dlsym(RTLD_DEFAULT, CPU_CONTEXT_STATE);
  if (found)
    get_cpu_progress = dlsym(RTLD_DEFAULT, CPU_PROGRESS);
  // It is never closed, so that the function stays where it is.
  void *driver = found ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver)
    found = dlsym(driver, "cuDevicePrimaryCtxGetState");
  if (found)
    get_context_state = found;
}

bool is_on_cpu_device(void) {
  return get_cpu_progress != NULL;
}

uint64_t cpu_device_progress(void) {
  return is_on_cpu_device() ? get_cpu_progress() : 0;
}

bool device_is_in_use(int ordinal, bool *exists) {
  GetContextState *get_state = get_context_state;
  unsigned flags;
  int is_active = 0;
  *exists = get_state && get_state(ordinal, &flags, &is_active) == 0;
  return *exists && is_active;
}
