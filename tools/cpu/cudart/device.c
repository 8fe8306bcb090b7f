// The devices, and what cudart keeps for each host thread.
#include "cudart/device.h"
#include "abi/cpu_device.h"

static Device devices[MAX_DEVICES];

Caller *caller(void) {
  static _Thread_local Caller own;
  return &own;
}

int device_count(void) {
  static atomic_int count;
  if (count)
    return count;
  const char *wanted = g_getenv("FLOPMETER_CPU_DEVICES");
  count = wanted ? (int)CLAMP(g_ascii_strtoll(wanted, NULL, 10), 1, MAX_DEVICES) : 1;
  return count;
}

__attribute__((constructor)) static void number_devices(void) {
  for (int i = 0; i < MAX_DEVICES; i++)
    devices[i].ordinal = i;
}

Device *device_at(int ordinal) {
  return ordinal >= 0 && ordinal < device_count() ? &devices[ordinal] : NULL;
}

Device *current_device(void) {
  Device *device = &devices[caller()->ordinal];
  if (!device->is_active)
    device->is_active = true;
  return device;
}

cudaError_t result(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady)
    caller()->last_error = status;
  return status;
}

EXPORT uint64_t progress(void) __asm__(CPU_PROGRESS);

uint64_t progress(void) {
  return finished_batches;
}

EXPORT int context_state(int ordinal, unsigned *flags, int *is_active) __asm__(CPU_CONTEXT_STATE);

int context_state(int ordinal, unsigned *flags, int *is_active) {
  *flags = 0;
  *is_active = device_at(ordinal) && device_at(ordinal)->is_active;
  return !device_at(ordinal);
}
