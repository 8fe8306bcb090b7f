// After each launch, a drain kernel on the same stream moves its counters to a log in host memory.
// The host reads a log whenever it turns out to be done.
//
// Counters balance only while no launch of their kernel is running: one thread adds for the whole
// grid as it starts, and others take their share back later. So launches that may overlap are
// gathered into one group, and only the group is written out. They may overlap if one is made while
// the drain of another, on a different stream, has not been read:
//
//     stream a:  launch 1, drain 1 ............ launch 3, drain 3
//     stream b:       launch 2, drain 2
//     host:                        reads 1, reads 2              reads 3
//
// Drain 1 may take part of the counts of launch 2, and drain 2 takes the rest. Their sum is exact,
// so 1 and 2 are one group. Launch 3 comes after both were read, and is a group of its own.
#include "core/drains.h"
#include "abi/hardware.h"
#include "core/groups.h"
#include <limits.h>
#include <stdlib.h>

typedef enum {
  DRAIN_RESERVED, // Its launch is being made.
  DRAIN_QUEUED,
  DRAIN_CANCELLED, // Its launch failed.
  DRAIN_FAILED     // Its launch was made, but the drain kernel could not be.
} DrainState;

struct Drain {
  Drain *next, *next_of_launch;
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

// A free log holds the next one of its size in its word LOG_LAUNCHES.
static uint64_t *allocate_log(Device *device, unsigned size_class) {
  uint64_t *log = device->free_logs[size_class];
  if (log) {
    device->free_logs[size_class] = (uint64_t *)log[LOG_LAUNCHES];
  } else if ((device->log_used + ((size_t)1 << size_class)) * sizeof *log <= LOG_BYTES) {
    log = device->log + device->log_used;
    device->log_used += (size_t)1 << size_class;
  }
  if (!log)
    return NULL;
  log[LOG_DONE] = 0;
  device->logs_in_use++;
  return log;
}

static void release_log(Device *device, uint64_t *log, unsigned size_class) {
  INVARIANT(device->logs_in_use > 0);
  log[LOG_LAUNCHES] = (uint64_t)device->free_logs[size_class];
  device->free_logs[size_class] = log;
  if (--device->logs_in_use > 0)
    return;
  // Starting afresh keeps one size from holding the space that another needs.
  device->log_used = 0;
  for (unsigned i = 0; i < LOG_SIZE_CLASSES; i++)
    device->free_logs[i] = NULL;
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

static void mark_overlap(Kernel *kernel, const Drain *drain, uint64_t stream) {
  const Drain *newest = kernel->newest;
  if (is_beside_newest(kernel, stream))
    kernel->last_on_other_stream = newest->sequence;
  if (newest && newest->region != drain->region)
    kernel->last_in_other_region = newest->sequence;
  if (is_outstanding(kernel, kernel->last_on_other_stream))
    kernel->group_until = drain->sequence;
  kernel->stream = stream;
}

// The counts stay on the device, for a later drain. Without its entry, a replica's go to its owner.
static void go_without_drain(Kernel *kernel, const Region *region) {
  kernel->image->device->has_undrained = true;
  kernel->held_open = true;
  kernel->group_may_have_more = true;
  add_region_to_group(kernel, region);
  if (kernel != kernel->owner && !kernel->is_bound)
    go_without_drain(kernel->owner, region);
}

static void append_drain(Kernel *kernel, Drain *drain) {
  INVARIANT(!kernel->oldest == !kernel->newest);
  if (kernel->newest)
    kernel->newest->next = drain;
  else
    kernel->oldest = drain;
  kernel->newest = drain;
  if (kernel->is_busy)
    return;
  kernel->is_busy = true;
  kernel->next_busy = runtime.busy;
  runtime.busy = kernel;
}

// Logs come in sizes that are powers of two. This one holds more than `words`.
static unsigned size_class_of(uint64_t words) {
  return sizeof words * CHAR_BIT - __builtin_clzll(words);
}

Drain *expect_launch(Kernel *kernel, uint64_t stream, const Region *region, Expectation expected,
                     Drain *others) {
  Device *device = kernel->image->device;
  CounterLayout layout = kernel->unit->layout;
  uint64_t callee_words = layout.has_indirect_calls ? device->callee_words : 0;
  unsigned size_class = size_class_of(log_callees_offset(layout) + callee_words);
  Drain *drain = size_class < LOG_SIZE_CLASSES ? malloc(sizeof *drain) : NULL;
  uint64_t *log = drain ? allocate_log(device, size_class) : NULL;
  if (!log) {
    free(drain);
    if (expected != EXPECT_LEFTOVERS)
      go_without_drain(kernel, region);
    return others;
  }
  *drain = (Drain){
      .next_of_launch = others,
      .host = kernel->image->module->host,
      .launches_early = kernel->image->table->architecture >= FIRST_WITH_DEPENDENT_LAUNCH,
      .needs_binding = kernel != kernel->owner && !kernel->is_bound,
      .expected = expected,
      .job = {.state_offset = kernel->state_offset,
              .log = (uint64_t)(device->log_on_device + (log - device->log)),
              .layout = layout,
              .callee_capacity = callee_words,
              .replica = kernel->replica,
              .replica_offset = (kernel->state_offset - kernel->owner->state_offset) * sizeof *log},
      .log = log,
      .size_class = size_class,
      .sequence = ++runtime.sequence,
      .region = region};
  if (layout.shards > device->most_shards)
    drain->job.layout.shards = device->most_shards;
  mark_overlap(kernel, drain, stream);
  append_drain(kernel, drain);
  return drain;
}

static bool launch_job(const HostModule *host, DrainJob *job, unsigned threads, bool is_early,
                       GpuStream *stream) {
  return gpu_launch_block(host->cudart, stream, host->drain, threads, is_early, job);
}

static bool launch_drain(Drain *drain, GpuStream *stream) {
  CounterLayout layout = drain->job.layout;
  unsigned threads = WARP_SIZE;
  while (threads < MAX_DRAIN_THREADS &&
         (uint64_t)threads * DRAIN_BATCH < (uint64_t)layout.counters * layout.shards) {
    threads *= 2;
  }
  return launch_job(drain->host, &drain->job, threads, drain->launches_early, stream);
}

// Each stream sets the entry for itself, until a finished drain shows that it is there.
void bind_replicas(const Drain *drains, GpuStream *stream) {
  for (; drains; drains = drains->next_of_launch) {
    if (!drains->needs_binding)
      continue;
    DrainJob binding = drains->job;
    binding.log = 0;
    binding.state_offset -= binding.replica_offset / sizeof(uint64_t); // The owner's.
    launch_job(drains->host, &binding, 1, false, stream);
  }
}

void submit_drains(Drain *drains, GpuStream *stream, bool launched) {
  for (Drain *next; drains; drains = next) {
    next = drains->next_of_launch; // Once its state is set, another thread may free it.
    INVARIANT(drains->state == DRAIN_RESERVED);
    if (launched)
      drains->state = launch_drain(drains, stream) ? DRAIN_QUEUED : DRAIN_FAILED;
    else
      drains->state = DRAIN_CANCELLED;
  }
}

static void retire_oldest(Kernel *kernel) {
  Drain *drain = kernel->oldest;
  kernel->oldest = drain->next;
  if (!kernel->oldest)
    kernel->newest = NULL;
  runtime.drains_read++;
  release_log(kernel->image->device, drain->log, drain->size_class);
  kernel->group_overlapped |= drain->sequence < kernel->group_until;
  if (drain->sequence >= kernel->group_until && !kernel->held_open)
    close_group(kernel);
  free(drain);
}

static bool is_done(const Drain *drain) {
  return __atomic_load_n(&drain->log[LOG_DONE], __ATOMIC_ACQUIRE);
}

static void read_drain(Kernel *kernel, const Drain *drain) {
  add_to_group(kernel, drain->log, drain->sequence);
  // A sweep has a region only if regions are told apart by sweeping.
  if (drain->expected != EXPECT_LEFTOVERS || runtime.totals_only)
    add_region_to_group(kernel, drain->region);
  kernel->group_due += drain->expected == EXPECT_ONE;
  kernel->group_may_have_more |= drain->expected == EXPECT_SOME || runtime.totals_only;
  kernel->is_bound |= drain->expected != EXPECT_LEFTOVERS;
}

void collect_kernel(Kernel *kernel) {
  for (; kernel->oldest; retire_oldest(kernel)) {
    const Drain *drain = kernel->oldest;
    DrainState state = drain->state;
    if (state == DRAIN_RESERVED || (state == DRAIN_QUEUED && !is_done(drain)))
      return;
    if (state == DRAIN_QUEUED)
      read_drain(kernel, drain);
    if (state == DRAIN_FAILED)
      go_without_drain(kernel, drain->region);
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
  if (lost && kernel->group) {
    tally_reset(kernel->group);
    kernel->group_due = 0;
  }
  // Their logs are not reused, in case the device still writes to them.
  while (kernel->oldest && kernel->oldest->state != DRAIN_RESERVED) {
    Drain *drain = kernel->oldest;
    kernel->oldest = drain->next;
    kernel->image->device->logs_abandoned++;
    free(drain);
  }
  if (!kernel->oldest)
    kernel->newest = NULL;
  kernel->held_open = false;
  close_group(kernel);
  return lost;
}

void abandon_drains(Device *device, const char *why) {
  bool lost = device->has_undrained;
  device->has_undrained = false;
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, device->kernels); i++) {
    Kernel *kernel = BUFFER_ITEMS(Kernel *, device->kernels)[i];
    if (!abandon_kernel(kernel))
      continue;
    profile_note(NOTE_INCOMPLETE, "launches of %s are missing: %s", kernel->unit->name, why);
    lost = false;
  }
  if (lost)
    profile_note(NOTE_INCOMPLETE, "launches are missing: %s", why);
}
