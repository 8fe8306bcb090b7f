// The limit is the one that the program asked for, times the largest factor of any module, plus the
// bytes of all. pass/emit/stack.c works those out.
#include "core/stack.h"

enum { PERCENT = 100 };

void add_stack_needs(Device *device, const ModuleHeader *header) {
  if (header->stack_percent > device->stack_percent)
    device->stack_percent = header->stack_percent;
  device->stack_extra_bytes += header->stack_extra_bytes;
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
  if (device->stack_percent == 0)
    return;
  GpuVisit visit = gpu_enter(cudart, device->context);
  size_t limit;
  if (gpu_stack_limit(cudart, &limit) == GPU_OK) {
    device->stack_asked = stack_limit_as_asked(device, limit);
    size_t wanted =
        device->stack_asked * device->stack_percent / PERCENT + device->stack_extra_bytes;
    if (wanted > limit)
      raise_limit(cudart, limit, wanted);
    gpu_stack_limit(cudart, &device->stack_given); // The driver rounds it.
  }
  gpu_leave(visit);
}
