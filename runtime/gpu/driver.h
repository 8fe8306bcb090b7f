// How the runtime reaches CUDA without the program noticing.
#ifndef FLOPMETER_RUNTIME_GPU_DRIVER_H
#define FLOPMETER_RUNTIME_GPU_DRIVER_H

#include "abi/layout.h"
#include <cuda_runtime_api.h>
#include <stdbool.h>

// Calls the cudart that a module was linked with.
#define CUDART(host, name) ((__typeof__(&(name)))(host)->cudart[CUDART_##name])

typedef union {
  struct cudaFuncAttributes attributes;
  char room_for_later_versions[1024];
} FunctionAttributes;

// This needs the loader, so no lock may be held: a library's constructor may be waiting for it.
void look_for_driver(void);
// These three use what that found.
bool is_on_cpu_device(void);
uint64_t cpu_device_progress(void);
bool device_is_in_use(int ordinal, bool *exists);

// What cudart kept for the calling thread before the runtime made calls of its own.
typedef struct {
  const HostModule *host;
  cudaError_t error;
  enum cudaStreamCaptureMode capture_mode;
  int ordinal; // The device to go back to, or -1.
} ThreadState;

// Between these, calls go to that device, and leave other threads' captures valid.
ThreadState enter_device(const HostModule *host, int ordinal);
void leave_device(ThreadState before);
// Clears the error of a failed call, unless the program had one waiting `before` it.
void hide_error(const HostModule *host, cudaError_t before);

#endif
