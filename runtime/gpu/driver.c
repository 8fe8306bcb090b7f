// Whether a device is in use is asked of the driver, since cudart would make a context to answer.
#include "gpu/driver.h"
#include "system/process.h"
#include <dlfcn.h>
#include <stdatomic.h>

typedef int GetContextState(int ordinal, unsigned *flags, int *is_active);
typedef uint64_t GetProgress(void);

static GetContextState *_Atomic get_context_state;
static GetProgress *_Atomic get_cpu_progress;

void look_for_driver(void) {
  if (get_context_state) return;
  GetContextState *found = dlsym(RTLD_DEFAULT, CPU_CONTEXT_STATE);
  if (found) get_cpu_progress = dlsym(RTLD_DEFAULT, CPU_PROGRESS);
  // It is never closed, so that the function stays where it is.
  void *driver = found ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver) found = dlsym(driver, "cuDevicePrimaryCtxGetState");
  if (found) get_context_state = found;
}

bool is_on_cpu_device(void) { return get_cpu_progress != NULL; }

uint64_t cpu_device_progress(void) { return is_on_cpu_device() ? get_cpu_progress() : 0; }

bool device_is_in_use(int ordinal, bool *exists) {
  GetContextState *get_state = get_context_state;
  unsigned flags;
  int is_active = 0;
  *exists = get_state && get_state(ordinal, &flags, &is_active) == 0;
  return *exists && is_active;
}

ThreadState enter_device(const HostModule *host, int ordinal) {
  ThreadState before = {host, CUDART(host, cudaPeekAtLastError)(), cudaStreamCaptureModeRelaxed,
                        -1};
  CUDART(host, cudaThreadExchangeStreamCaptureMode)(&before.capture_mode);
  if (!on_helper_thread()) CUDART(host, cudaGetDevice)(&before.ordinal);
  if (before.ordinal == ordinal)
    before.ordinal = -1;
  else
    CUDART(host, cudaSetDevice)(ordinal);
  return before;
}

void leave_device(ThreadState before) {
  const HostModule *host = before.host;
  if (before.ordinal >= 0) CUDART(host, cudaSetDevice)(before.ordinal);
  CUDART(host, cudaThreadExchangeStreamCaptureMode)(&before.capture_mode);
  hide_error(host, before.error);
}

void hide_error(const HostModule *host, cudaError_t before) {
  if (before == cudaSuccess) CUDART(host, cudaGetLastError)();
}
