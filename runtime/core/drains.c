// After each launch a drain kernel on the same stream moves its counters to a log in host memory,
// which is read whenever it turns out to be done. Nothing here waits for the device.
//
// Counters only balance when no launch of their kernel is running. So launches that may overlap,
// being on different streams, are gathered into one group, and only the group is written out.
#include "core/state.h"
#include <stdlib.h>

typedef enum { DRAIN_RESERVED, DRAIN_QUEUED, DRAIN_CANCELLED, DRAIN_FAILED } DrainState;

struct Pending {
  Pending *next, *next_of_launch;
  const HostModule *host;
  bool launches_early, needs_binding;
  Expectation expected;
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

// Whether the launch with this sequence number, or a later one, has yet to be read.
static bool is_outstanding(const Kernel *kernel, uint64_t sequence) {
  return kernel->oldest && kernel->oldest->sequence <= sequence;
}

// Another thread may put its launch between this one and its drain, even on the same stream.
static bool is_beside_newest(const Kernel *kernel, uint64_t stream) {
  return kernel->newest && (kernel->stream != stream || kernel->newest->state == DRAIN_RESERVED);
}

bool would_overlap(const Kernel *kernel, uint64_t stream) {
  return kernel->held_open || is_beside_newest(kernel, stream) ||
         is_outstanding(kernel, kernel->last_on_other_stream);
}

bool would_mix_regions(const Kernel *kernel, uint64_t stream, const Region *region) {
  bool has_other_region = (kernel->newest && kernel->newest->region != region) ||
                          is_outstanding(kernel, kernel->last_in_other_region) ||
                          (kernel->group_region && kernel->group_region != region);
  return has_other_region && would_overlap(kernel, stream);
}

static void note_overlap(Kernel *kernel, const Pending *pending, uint64_t stream) {
  const Pending *newest = kernel->newest;
  if (is_beside_newest(kernel, stream)) kernel->last_on_other_stream = newest->sequence;
  if (newest && newest->region != pending->region) kernel->last_in_other_region = newest->sequence;
  if (is_outstanding(kernel, kernel->last_on_other_stream)) kernel->group_until = pending->sequence;
  kernel->stream = stream;
}

// The counts stay on the device, for a later drain. Without its entry, a bank's go to its owner.
static void go_without_drain(Kernel *kernel, const Region *region) {
  kernel->image->device->has_undrained = true;
  kernel->held_open = true;
  kernel->group_may_have_more = true;
  add_region_to_group(kernel, region);
  if (kernel != kernel->owner && !kernel->is_bound) go_without_drain(kernel->owner, region);
}

Pending *expect_launch(Kernel *kernel, uint64_t stream, const Region *region, Expectation expected,
                       Pending *others) {
  Device *device = kernel->image->device;
  Shape shape = kernel->unit->shape;
  uint64_t guest_words = shape.hosts_guests ? device->guest_words : 0;
  unsigned size_class = 64 - __builtin_clzll(log_guests_offset(shape) + guest_words);
  Pending *pending = size_class < LOG_SIZE_CLASSES ? malloc(sizeof *pending) : NULL;
  uint64_t *log = pending ? allocate_log(device, size_class) : NULL;
  if (!log) {
    free(pending);
    if (expected != EXPECT_LEFTOVERS) go_without_drain(kernel, region);
    return others;
  }
  *pending = (Pending){
      .next_of_launch = others,
      .host = kernel->image->module->host,
      .launches_early = kernel->image->table->architecture >= 90,
      .needs_binding = kernel != kernel->owner && !kernel->is_bound,
      .expected = expected,
      .job = {.state_offset = kernel->state_offset,
              .log = (uint64_t)(device->log_on_device + (log - device->log)),
              .shape = shape,
              .guest_capacity = guest_words,
              .bank = kernel->bank,
              .bank_offset = (kernel->state_offset - kernel->owner->state_offset) * sizeof *log},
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

static bool launch_job(const HostModule *host, DrainJob *job, unsigned threads, bool is_early,
                       cudaStream_t stream) {
  cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                               .val.programmaticStreamSerializationAllowed = 1};
  cudaLaunchConfig_t config = {.gridDim = {1, 1, 1},
                               .blockDim = {threads, 1, 1},
                               .stream = stream,
                               .attrs = &early,
                               .numAttrs = is_early};
  cudaError_t before = CUDART(host, cudaPeekAtLastError)();
  cudaError_t status = CUDART(host, cudaLaunchKernelExC)(&config, host->drain, (void *[]){job});
  if (status != cudaSuccess) hide_error(host, before);
  return status == cudaSuccess;
}

static bool launch_drain(Pending *pending, cudaStream_t stream) {
  Shape shape = pending->job.shape;
  unsigned threads = 32;
  while (threads < MAX_DRAIN_THREADS &&
         (uint64_t)threads * DRAIN_BATCH < (uint64_t)shape.counters * shape.shards)
    threads *= 2;
  return launch_job(pending->host, &pending->job, threads, pending->launches_early, stream);
}

// Each stream sets the entry for itself, until a finished drain shows that it is there.
void bind_banks(const Pending *drains, cudaStream_t stream) {
  for (; drains; drains = drains->next_of_launch) {
    if (!drains->needs_binding) continue;
    DrainJob binding = drains->job;
    binding.log = 0;
    binding.state_offset -= binding.bank_offset / sizeof(uint64_t); // The owner's.
    launch_job(drains->host, &binding, 1, false, stream);
  }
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
  runtime.drains_read++;
  release_log(kernel->image->device, pending->log, pending->size_class);
  kernel->group_overlapped |= pending->sequence < kernel->group_until;
  if (pending->sequence >= kernel->group_until && !kernel->held_open) close_group(kernel);
  free(pending);
}

static bool is_done(const Pending *pending) {
  return __atomic_load_n(&pending->log[LOG_DONE], __ATOMIC_ACQUIRE);
}

static void read_drain(Kernel *kernel, const Pending *pending) {
  add_to_group(kernel, pending->log, pending->sequence);
  // A sweep has a region only if regions are told apart by sweeping.
  if (pending->expected != EXPECT_LEFTOVERS || runtime.totals_only)
    add_region_to_group(kernel, pending->region);
  kernel->group_due += pending->expected == EXPECT_ONE;
  kernel->group_may_have_more |= pending->expected == EXPECT_SOME || runtime.totals_only;
  kernel->is_bound |= pending->expected != EXPECT_LEFTOVERS;
}

void collect_kernel(Kernel *kernel) {
  for (Pending *pending; (pending = kernel->oldest); retire_oldest(kernel)) {
    DrainState state = pending->state;
    if (state == DRAIN_RESERVED || (state == DRAIN_QUEUED && !is_done(pending))) return;
    if (state == DRAIN_QUEUED) read_drain(kernel, pending);
    if (state == DRAIN_FAILED) go_without_drain(kernel, pending->region);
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
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, device->kernels); i++) {
    Kernel *kernel = BUFFER_ITEMS(Kernel *, device->kernels)[i];
    if (!abandon_kernel(kernel)) continue;
    profile_note(NOTE_INCOMPLETE, "launches of %s are missing: %s", kernel->unit->name, why);
    lost = false;
  }
  if (lost) profile_note(NOTE_INCOMPLETE, "launches are missing: %s", why);
}
