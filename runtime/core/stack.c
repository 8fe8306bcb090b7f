// The limit is the one that the program asked for, times the largest factor of any module, plus the
// most bytes for each end of a recursion. pass/emit/stack.c works those out.
#include "core/stack.h"

enum { PERCENT = 100 };

void add_stack_needs(Device *device, const ModuleHeader *header) {
  if (header->stack_percent > device->stack_percent)
    device->stack_percent = header->stack_percent;
  if (header->stack_end_bytes > device->stack_end_bytes)
    device->stack_end_bytes = header->stack_end_bytes;
}

size_t stack_limit_as_asked(const Device *device, size_t limit) {
  return limit == device->stack_given ? device->stack_asked : limit;
}

// Where memory is short, it takes as much as it can get.
static void raise_limit(const Cudart *cudart, size_t limit, size_t wanted) {
  size_t more = wanted - limit;
  while (more > 0 && gpu_set_stack_limit(cudart, limit + more) != GPU_OK)
    more /= 2;
  if (limit + more < wanted) {
    warn("recursive kernels have %zu bytes of stack, and may need %zu with their counters",
         limit + more, wanted);
  }
}

void grow_stack(const Cudart *cudart, Device *device) {
  // Setting the limit waits for the device, which would invalidate a capture.
  device->is_stack_due = device->stack_percent > 0 && runtime.captures > 0;
  if (device->stack_percent == 0 || device->is_stack_due)
    return;
  GpuVisit visit = gpu_enter(cudart, device->context);
  size_t limit;
  if (gpu_stack_limit(cudart, &limit) == GPU_OK) {
    device->stack_asked = stack_limit_as_asked(device, limit);
    size_t wanted =
        device->stack_asked * device->stack_percent / PERCENT + 2 * device->stack_end_bytes;
    if (wanted > limit)
      raise_limit(cudart, limit, wanted);
    gpu_stack_limit(cudart, &device->stack_given); // The driver rounds it.
  }
  gpu_leave(visit);
}
