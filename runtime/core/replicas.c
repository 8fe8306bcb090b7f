// Launches of one kernel that overlap add to the same counters, and cannot be told apart
// afterwards. That would make a region's total wrong if they are in different regions. So one of
// them is sent to a replica: a state of its own, which the kernel finds from the size of its
// dynamic shared memory. That size is the one thing about a launch that can change without changing
// what it computes.
//
//     region "interior":  k<<<grid, block, 0, a>>>    counts in the kernel's own state
//     region "halo":      k<<<grid, block, 0, b>>>    gets 1 byte, and counts in replica 0
//
// Where there is no replica to be had, the group is marked as mixed, and those regions as
// incomplete.
#include "core/replicas.h"
#include "abi/hardware.h"
#include "core/drains.h"
#include <stdlib.h>

// Graphs keep their replicas, so some are left for direct launches.
enum { MOST_REPLICAS_FOR_GRAPHS = REPLICAS * 3 / 4 };

Kernel *state_picked_by(Kernel *owner, size_t shared_bytes) {
  if (shared_bytes % 2 == 0)
    return owner;
  unsigned index = shared_bytes % REPLICA_PERIOD_BYTES / 2;
  if (owner->replicas && owner->replicas[index])
    return owner->replicas[index];
  owner->program_replicas |=
      1u << index; // Making that replica now would move a launch that is running.
  return owner;
}

static size_t size_that_picks(const Kernel *replica, size_t wanted) {
  return wanted + (2 * replica->replica + 1 - wanted) % REPLICA_PERIOD_BYTES;
}

// Returns NULL if there is no room for it.
static Kernel *find_or_make_replica(Kernel *owner, unsigned index) {
  INVARIANT(owner->owner == owner && index < REPLICAS);
  if (!owner->replicas)
    owner->replicas = (Kernel **)calloc(REPLICAS, sizeof(Kernel *));
  if (!owner->replicas)
    return NULL;
  if (owner->replicas[index])
    return owner->replicas[index];
  Device *device = owner->image->device;
  CounterLayout layout = owner->unit->layout;
  size_t bytes = (directory_words(layout) + state_words(layout)) * sizeof(uint64_t);
  if (!device->replica_pool || bytes > REPLICA_POOL_BYTES - device->replica_pool_used ||
      owner->program_replicas >> index & 1) {
    return NULL;
  }
  Kernel *replica = malloc(sizeof *replica);
  if (replica)
    put_bytes(&device->kernels, (void *)&replica, sizeof(Kernel *));
  if (!replica || device->kernels.failed) {
    free(replica);
    return NULL;
  }
  uint64_t start = (uint64_t)device->replica_pool + device->replica_pool_used;
  device->replica_pool_used += bytes;
  *replica = (Kernel){.image = owner->image,
                      .unit = owner->unit,
                      .state_offset = (start - owner->image->states) / sizeof(uint64_t) +
                                      directory_words(layout),
                      .owner = owner,
                      .replica = index};
  owner->replicas[index] = replica;
  return replica;
}

void forget_replicas(Device *device) {
  Kernel **kernels = BUFFER_ITEMS(Kernel *, device->kernels);
  size_t kept = 0;
  // Graphs and drains may still point to a replica, so none is freed.
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, device->kernels); i++) {
    if (kernels[i]->owner != kernels[i])
      continue;
    free((void *)kernels[i]->replicas);
    kernels[i]->replicas = NULL;
    kernels[kept++] = kernels[i];
  }
  device->kernels.size = kept * sizeof(Kernel *);
  device->replica_pool = NULL;
  device->replica_pool_used = 0;
}

static bool would_notice_size(const Kernel *owner) {
  if (owner->unit->flags & UNIT_READS_SHARED_SIZE)
    return true;
  const Buffer *indirect_callees = &owner->image->device->indirect_callees;
  for (size_t i = 0; owner->unit->layout.has_indirect_calls &&
                     i < BUFFER_COUNT(IndirectCallee, *indirect_callees);
       i++) {
    if (BUFFER_ITEMS(IndirectCallee, *indirect_callees)[i].kernel->unit->flags &
        UNIT_READS_SHARED_SIZE) {
      return true;
    }
  }
  return false;
}

// With blocks of one warp, shared memory is as much of a limit as it can be.
static int resident_blocks(const Cudart *cudart, const void *function, size_t shared_bytes) {
  return gpu_resident_blocks(cudart, function, WARP_SIZE, shared_bytes);
}

// Whether as many blocks run at once with the larger size. It raises the kernel's limit if that is
// just what the program asked for.
static bool does_no_harm(Kernel *replica, const void *function, size_t wanted) {
  size_t size = size_that_picks(replica, wanted);
  if (replica->tried_bytes == wanted + 1)
    return true;
  const Cudart *cudart = cudart_of(replica->image);
  GpuVisit visit = gpu_enter(cudart, replica->image->device->context);
  size_t limit;
  gpu_shared_memory_limit(cudart, function, &limit);
  bool fits = size <= limit;
  // A failure could not be hidden while the program has an error waiting.
  if (!fits && wanted <= limit && visit.error == GPU_OK)
    fits = gpu_raise_shared_memory_limit(cudart, function, size) == GPU_OK;
  fits =
      fits && resident_blocks(cudart, function, size) == resident_blocks(cudart, function, wanted);
  gpu_leave(visit);
  if (fits)
    replica->tried_bytes = wanted + 1;
  return fits;
}

static bool is_idle(const Kernel *kernel) {
  return !kernel->oldest && !kernel->held_open;
}

// Each stream keeps to a replica, so that few are needed however far the host runs ahead.
static Kernel *choose_replica(Kernel *owner, uint64_t stream, const Region *region) {
  Kernel *idle = NULL;
  Kernel *shared = NULL;
  for (unsigned i = 0; owner->replicas && i < REPLICAS; i++) {
    Kernel *replica = owner->replicas[i];
    if (!replica || replica->graphs > 0)
      continue;
    collect_kernel(replica);
    if (is_idle(replica))
      idle = idle ? idle : replica;
    else if (!would_overlap(replica, stream))
      return replica;
    else if (!would_mix_regions(replica, stream, region))
      shared = replica;
  }
  for (unsigned i = 0; !idle && i < REPLICAS; i++)
    if (!owner->replicas || !owner->replicas[i])
      idle = find_or_make_replica(owner, i);
  return idle ? idle : shared;
}

// Until a launch has shown which copy of a template kernel cudart runs, all get the same replica.
size_t size_for_replica(const Stub *copies, size_t count, Kernel *replica, size_t wanted) {
  for (size_t i = 0; replica && i < count; i++) {
    Kernel *owner = copies[i].kernel;
    if (!owner || would_notice_size(owner) || !find_or_make_replica(owner, replica->replica))
      return wanted;
  }
  return replica && does_no_harm(replica, copies->address, wanted)
             ? size_that_picks(replica, wanted)
             : wanted;
}

size_t size_for_launch(const Stub *copies, size_t count, size_t wanted, uint64_t stream,
                       const Region *region) {
  if (count == 0 || !copies->kernel)
    return wanted;
  Kernel *usual = state_picked_by(copies->kernel, wanted);
  collect_kernel(usual);
  if (!would_mix_regions(usual, stream, region))
    return wanted;
  return size_for_replica(copies, count, choose_replica(copies->kernel, stream, region), wanted);
}

Kernel *reserve_replica_for_graph(Kernel *owner) {
  for (unsigned i = 0; i < MOST_REPLICAS_FOR_GRAPHS; i++) {
    Kernel *replica = find_or_make_replica(owner, i);
    if (!replica || replica->graphs > 0)
      continue;
    collect_kernel(replica);
    if (!is_idle(replica))
      continue;
    replica->graphs++;
    return replica;
  }
  return NULL;
}
