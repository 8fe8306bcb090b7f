// All that the runtime needs on a device is allocated as it attaches, since allocating between two
// launches could keep them from overlapping.
#include "core/devices.h"
#include "core/drains.h"
#include "core/images.h"
#include "core/replicas.h"
#include "core/stack.h"
#include "core/writer.h"
#include <stdlib.h>
#include <sys/mman.h>

static bool is_described(int ordinal) {
  for (unsigned slot = 0; slot < MAX_CONTEXTS; slot++) {
    const Device *device = runtime.devices[slot];
    if (device && device->context.ordinal == ordinal && device->is_described)
      return true;
  }
  return false;
}

static GpuStatus describe_device(const Cudart *cudart, Device *device) {
  DeviceRecord record;
  GpuStatus status = gpu_describe(cudart, device->context.ordinal, device->name, &record);
  // A GPU may skip numbers for its multiprocessors.
  bool is_cpu = status == GPU_OK && record.is_cpu;
  device->most_shards = is_cpu ? record.properties[DEVICE_MULTIPROCESSORS] : MAX_SHARDS;
  if (status != GPU_OK || is_described(device->context.ordinal))
    return status;
  Buffer payload = {0};
  put_device(&payload, &record);
  profile_record(RECORD_DEVICE, &payload);
  buffer_clear(&payload);
  device->is_described = true;
  return GPU_OK;
}

static GpuStatus map_log(const Cudart *cudart, Device *device) {
  if (!device->log) {
    void *log = mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (log == MAP_FAILED)
      return GPU_OUT_OF_MEMORY;
    // Copy-on-write would part us from the pages that the GPU has.
    madvise(log, LOG_BYTES, MADV_DONTFORK);
    device->log = log;
  }
  return gpu_map_host_memory(cudart, device->log, LOG_BYTES, (void **)&device->log_on_device);
}

static GpuStatus equip_device(const Cudart *cudart, Device *device) {
  GpuStatus status = device->is_described ? GPU_OK : describe_device(cudart, device);
  if (status == GPU_OK)
    status = map_log(cudart, device);
  if (status == GPU_OK)
    status = gpu_create_stream(cudart, &device->stream);
  if (status == GPU_OK) {
    status = gpu_allocate_zeroed(cudart, device->stream, REPLICA_POOL_BYTES,
                                 (void **)&device->replica_pool);
  }
  return status;
}

typedef struct {
  const Cudart *cudart;
  Device *device;
  GpuStatus status;
} Attachment;

static void *attach(void *argument) {
  Attachment *job = argument;
  Device *device = job->device;
  GpuVisit visit = gpu_enter(job->cudart, device->context);
  job->status = device->is_attached ? GPU_OK : equip_device(job->cudart, device);
  gpu_leave(visit);
  device->is_attached = job->status == GPU_OK;
  if (device->is_attached) {
    load_modules(device);
    grow_stack(job->cudart, device);
  }
  return NULL;
}

void detach_device(Device *device) {
  collect_finished();
  abandon_drains(device, "the device was reset before all counters were read");
  device->is_attached = false;
  device->is_broken = false;
  device->footprint = NULL;
  device->stack_given = 0;
  forget_replicas(device);
  for (Module *module = runtime.modules; module; module = module->next)
    if (module->images[device->slot])
      module->images[device->slot]->is_loaded = false;
}

Device *find_device(GpuContext context) {
  if (!context.handle)
    return context.ordinal < MAX_DEVICES ? runtime.devices[context.ordinal] : NULL;
  for (unsigned slot = MAX_DEVICES; slot < MAX_CONTEXTS && runtime.devices[slot]; slot++)
    if (runtime.devices[slot]->context.id == context.id)
      return runtime.devices[slot];
  return NULL;
}

// A context that has been destroyed leaves its slot to the next one on the same device.
static unsigned free_slot(GpuContext context) {
  if (!context.handle)
    return context.ordinal < MAX_DEVICES ? context.ordinal : MAX_CONTEXTS;
  unsigned slot = MAX_DEVICES;
  for (; slot < MAX_CONTEXTS && runtime.devices[slot]; slot++) {
    GpuContext earlier = runtime.devices[slot]->context;
    if (earlier.ordinal == context.ordinal && !context_exists(earlier))
      break;
  }
  return slot;
}

// NULL if there is no room for it.
static Device *add_device(GpuContext context) {
  unsigned slot = free_slot(context);
  if (slot == MAX_CONTEXTS)
    return NULL;
  if (runtime.devices[slot])
    detach_device(runtime.devices[slot]);
  else
    runtime.devices[slot] = calloc(1, sizeof(Device));
  Device *device = runtime.devices[slot];
  if (device) {
    device->context = context;
    device->slot = slot;
  }
  return device;
}

Device *attach_device(const Cudart *cudart, GpuContext context) {
  runtime_start();
  Device *device = find_device(context);
  if (!device)
    device = add_device(context);
  if (!device) {
    profile_note(NOTE_INCOMPLETE,
                 "device %d was not counted; the limit is %d devices, and as many further contexts",
                 context.ordinal, MAX_DEVICES);
    return NULL;
  }
  // A reset may come from code without hooks. It shows in that the log is no longer mapped.
  if (device->is_attached && gpu_has_unmapped(cudart, device->log))
    detach_device(device);
  if (device->is_broken)
    return NULL;
  bool can_grow_stack = device->is_stack_due && runtime.captures == 0;
  if (device->is_attached && device->modules_seen == runtime.module_changes && !can_grow_stack)
    return device;

  Attachment job = {cudart, device, GPU_OUT_OF_MEMORY};
  run_aside(attach, &job);
  if (job.status == GPU_OK)
    return device;
  device->is_broken = true;
  profile_note(NOTE_INCOMPLETE, "cannot count on device %d: %s", context.ordinal,
               gpu_error_text(cudart, job.status));
  return NULL;
}
