// After each launch a drain kernel on the same stream moves its counters to a log in host memory,
// which is read whenever it turns out to be done. Nothing here waits for the device.
//
// Counters only balance when no launch of their kernel is running. So launches that may overlap,
// being on different streams, are gathered into one group, and only the group is written out.
#include "runtime.h"
#include <stdlib.h>

typedef enum { DRAIN_RESERVED, DRAIN_QUEUED, DRAIN_CANCELLED, DRAIN_FAILED } DrainState;

struct Pending {
  Pending *next, *next_of_launch;
  const HostModule *host;
  bool launches_early, is_due;
  DrainJob job;
  uint64_t *log;
  unsigned size_class;
  uint64_t sequence;
  const Region *region;
  _Atomic DrainState state;
};

static uint64_t *allocate_log(Device *device, unsigned size_class) {
  uint64_t *log = device->free_logs[size_class];
  if (log) {
    device->free_logs[size_class] = (uint64_t *)log[LOG_LAUNCHES];
  } else if ((device->log_used + ((size_t)1 << size_class)) * sizeof *log <= LOG_BYTES) {
    log = device->log + device->log_used;
    device->log_used += (size_t)1 << size_class;
  }
  if (!log) return NULL;
  log[LOG_DONE] = 0;
  device->logs_in_use++;
  return log;
}

static void release_log(Device *device, uint64_t *log, unsigned size_class) {
  log[LOG_LAUNCHES] = (uint64_t)device->free_logs[size_class];
  device->free_logs[size_class] = log;
  if (--device->logs_in_use > 0) return;
  // Starting afresh keeps one size from holding the space that another needs.
  device->log_used = 0;
  for (unsigned i = 0; i < LOG_SIZE_CLASSES; i++) device->free_logs[i] = NULL;
}

static void note_overlap(Kernel *kernel, Pending *pending, uint64_t stream) {
  Pending *newest = kernel->newest;
  if (newest && (kernel->stream != stream || newest->state == DRAIN_RESERVED))
    kernel->last_on_other_stream = newest->sequence;
  if (kernel->oldest && kernel->oldest->sequence <= kernel->last_on_other_stream)
    kernel->group_until = pending->sequence;
  kernel->stream = stream;
}

Pending *expect_launch(Kernel *kernel, uint64_t stream, const Region *region, Pending *others) {
  Device *device = kernel->image->device;
  Shape shape = kernel->unit->shape;
  uint64_t guest_words = shape.hosts_guests ? device->guest_words : 0;
  unsigned size_class = 64 - __builtin_clzll(log_guests_offset(shape) + guest_words);
  Pending *pending = size_class < LOG_SIZE_CLASSES ? malloc(sizeof *pending) : NULL;
  uint64_t *log = pending ? allocate_log(device, size_class) : NULL;
  if (!log) { // The counts stay on the device, for a later drain.
    free(pending);
    kernel->held_open = device->has_undrained = true;
    return others;
  }
  *pending = (Pending){.next_of_launch = others,
                       .host = kernel->image->module->host,
                       .launches_early = kernel->image->table->architecture >= 90,
                       .job = {kernel->unit->state_offset,
                               (uint64_t)(device->log_on_device + (log - device->log)), shape,
                               guest_words},
                       .log = log,
                       .size_class = size_class,
                       .sequence = ++runtime.sequence,
                       .region = region};
  note_overlap(kernel, pending, stream);
  *(kernel->newest ? &kernel->newest->next : &kernel->oldest) = pending;
  kernel->newest = pending;
  if (!kernel->is_busy) kernel->next_busy = runtime.busy, runtime.busy = kernel;
  kernel->is_busy = true;
  return pending;
}

void mark_due(Pending *drain) { drain->is_due = !drain->next_of_launch; }

static bool launch_drain(Pending *pending, cudaStream_t stream) {
  const HostModule *host = pending->host;
  Shape shape = pending->job.shape;
  unsigned threads = 32;
  while (threads < MAX_DRAIN_THREADS &&
         (uint64_t)threads * DRAIN_BATCH < (uint64_t)shape.counters * shape.shards)
    threads *= 2;
  cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                               .val.programmaticStreamSerializationAllowed = 1};
  cudaLaunchConfig_t config = {.gridDim = {1, 1, 1},
                               .blockDim = {threads, 1, 1},
                               .stream = stream,
                               .attrs = &early,
                               .numAttrs = pending->launches_early};
  cudaError_t before = CUDART(host, cudaPeekAtLastError)();
  if (CUDART(host, cudaLaunchKernelExC)(&config, host->drain, (void *[]){&pending->job}) ==
      cudaSuccess)
    return true;
  if (before == cudaSuccess) CUDART(host, cudaGetLastError)();
  return false;
}

void submit_drains(Pending *drains, cudaStream_t stream, bool launched) {
  for (Pending *next; drains; drains = next) {
    next = drains->next_of_launch; // Once its state is set, another thread may free it.
    drains->state = !launched                      ? DRAIN_CANCELLED
                    : launch_drain(drains, stream) ? DRAIN_QUEUED
                                                   : DRAIN_FAILED;
  }
}

static void retire_oldest(Kernel *kernel) {
  Pending *pending = kernel->oldest;
  kernel->oldest = pending->next;
  if (!kernel->oldest) kernel->newest = NULL;
  release_log(kernel->image->device, pending->log, pending->size_class);
  kernel->group_overlapped |= pending->sequence < kernel->group_until;
  if (pending->sequence >= kernel->group_until && !kernel->held_open) close_group(kernel);
  free(pending);
}

static bool is_done(const Pending *pending) {
  return __atomic_load_n(&pending->log[LOG_DONE], __ATOMIC_ACQUIRE);
}

void collect_kernel(Kernel *kernel) {
  for (Pending *pending; (pending = kernel->oldest); retire_oldest(kernel)) {
    DrainState state = pending->state;
    if (state == DRAIN_RESERVED || (state == DRAIN_QUEUED && !is_done(pending))) return;
    if (state == DRAIN_QUEUED)
      add_to_group(kernel, pending->log, pending->region, pending->sequence),
          kernel->group_due += pending->is_due;
    if (state == DRAIN_FAILED) kernel->held_open = kernel->image->device->has_undrained = true;
  }
}

void collect_finished(void) {
  for (Kernel **link = &runtime.busy; *link;) {
    Kernel *kernel = *link;
    collect_kernel(kernel);
    kernel->is_busy = kernel->oldest != NULL;
    if (kernel->is_busy)
      link = &kernel->next_busy;
    else
      *link = kernel->next_busy;
  }
}

bool has_pending_drains(const Device *device) {
  return device->logs_in_use > device->logs_abandoned;
}

// A group that lacks a drain may hold part of a launch, so it is dropped whole.
static bool abandon_kernel(Kernel *kernel) {
  bool lost = kernel->oldest || kernel->held_open;
  if (lost && kernel->group) tally_reset(kernel->group), kernel->group_due = 0;
  // Their logs are not reused, in case the device still writes to them.
  while (kernel->oldest && kernel->oldest->state != DRAIN_RESERVED) {
    Pending *pending = kernel->oldest;
    kernel->oldest = pending->next;
    kernel->image->device->logs_abandoned++;
    free(pending);
  }
  if (!kernel->oldest) kernel->newest = NULL;
  kernel->held_open = false;
  close_group(kernel);
  return lost;
}

void abandon_drains(Device *device, const char *why) {
  bool lost = device->has_undrained;
  device->has_undrained = false;
  for (Module *module = runtime.modules; module; module = module->next) {
    Image *image = module->images[device->ordinal];
    for (unsigned i = 0; image && image->table && i < image->table->unit_count; i++) {
      if (!abandon_kernel(&image->kernels[i])) continue;
      profile_note(NOTE_INCOMPLETE, "launches of %s are missing: %s", image->kernels[i].unit->name,
                   why);
      lost = false;
    }
  }
  if (lost) profile_note(NOTE_INCOMPLETE, "launches are missing: %s", why);
}
