// Launches of one kernel that overlap add to the same counters, and cannot be told apart afterwards.
// That would make a region's total wrong if they are in different regions. So one of them is sent to
// a bank: a state of its own, which the kernel finds from the size of its dynamic shared memory.
// That size is the one thing about a launch that can change without changing what it computes.
//
//     region "interior":  k<<<grid, block, 0, a>>>    counts in the kernel's own state
//     region "halo":      k<<<grid, block, 0, b>>>    is launched with 1 byte, and counts in bank 0
//
// Where there is no bank to be had, the group is marked as mixed, and those regions as incomplete.
#include "core/state.h"
#include <stdlib.h>

// Graphs keep their banks, so some are left for direct launches.
enum { MOST_BANKS_FOR_GRAPHS = BANKS * 3 / 4 };

Kernel *state_picked_by(Kernel *owner, size_t shared_bytes) {
  if (shared_bytes % 2 == 0) return owner;
  unsigned index = shared_bytes % BANK_PERIOD_BYTES / 2;
  if (owner->banks && owner->banks[index]) return owner->banks[index];
  owner->program_banks |= 1u << index; // Making that bank now would move a launch that is running.
  return owner;
}

static size_t size_that_picks(const Kernel *bank, size_t wanted) {
  return wanted + (2 * bank->bank + 1 - wanted) % BANK_PERIOD_BYTES;
}

// Returns NULL if there is no room for it.
static Kernel *find_or_make_bank(Kernel *owner, unsigned index) {
  if (!owner->banks) owner->banks = (Kernel **)calloc(BANKS, sizeof(Kernel *));
  if (!owner->banks || owner->banks[index]) return owner->banks ? owner->banks[index] : NULL;
  Device *device = owner->image->device;
  Shape shape = owner->unit->shape;
  size_t bytes = (directory_words(shape) + state_words(shape)) * sizeof(uint64_t);
  if (!device->bank_pool || bytes > BANK_POOL_BYTES - device->bank_pool_used ||
      owner->program_banks >> index & 1)
    return NULL;
  Kernel *bank = malloc(sizeof *bank);
  if (bank) put_bytes(&device->kernels, (void *)&bank, sizeof(Kernel *));
  if (!bank || device->kernels.failed) {
    free(bank);
    return NULL;
  }
  uint64_t start = (uint64_t)device->bank_pool + device->bank_pool_used;
  device->bank_pool_used += bytes;
  *bank = (Kernel){.image = owner->image,
                   .unit = owner->unit,
                   .state_offset =
                       (start - owner->image->states) / sizeof(uint64_t) + directory_words(shape),
                   .owner = owner,
                   .bank = index};
  owner->banks[index] = bank;
  return bank;
}

void forget_banks(Device *device) {
  Kernel **kernels = BUFFER_ITEMS(Kernel *, device->kernels);
  size_t kept = 0;
  // Graphs and drains may still point to a bank, so none is freed.
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, device->kernels); i++) {
    if (kernels[i]->owner != kernels[i]) continue;
    free((void *)kernels[i]->banks);
    kernels[i]->banks = NULL;
    kernels[kept++] = kernels[i];
  }
  device->kernels.size = kept * sizeof(Kernel *);
  device->bank_pool = NULL;
  device->bank_pool_used = 0;
}

static bool would_notice_size(const Kernel *owner) {
  if (owner->unit->flags & UNIT_READS_SHARED_SIZE) return true;
  const Buffer *guests = &owner->image->device->guests;
  for (size_t i = 0; owner->unit->shape.hosts_guests && i < BUFFER_COUNT(Guest, *guests); i++)
    if (BUFFER_ITEMS(Guest, *guests)[i].guest->unit->flags & UNIT_READS_SHARED_SIZE) return true;
  return false;
}

// With blocks of one warp, shared memory is as much of a limit as it can be.
static int resident_blocks(const HostModule *host, const void *function, size_t shared_bytes) {
  enum { ONE_WARP = 32 };
  int blocks = 0;
  CUDART(host, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
  (&blocks, function, ONE_WARP, shared_bytes, 0);
  return blocks;
}

// Whether as many blocks run at once with the larger size. It raises the kernel's limit if that is
// just what the program asked for.
static bool does_no_harm(Kernel *bank, const void *function, size_t wanted) {
  size_t size = size_that_picks(bank, wanted);
  if (bank->tried_bytes == wanted + 1) return true;
  const HostModule *host = bank->image->module->host;
  ThreadState before = enter_device(host, bank->image->device->ordinal);
  FunctionAttributes reply = {0};
  CUDART(host, cudaFuncGetAttributes)(&reply.attributes, function);
  size_t limit = reply.attributes.maxDynamicSharedSizeBytes;
  bool fits = size <= limit;
  // A failure could not be hidden while the program has an error waiting.
  if (!fits && wanted <= limit && before.error == cudaSuccess)
    fits = CUDART(host, cudaFuncSetAttribute)(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              (int)size) == cudaSuccess;
  fits = fits && resident_blocks(host, function, size) == resident_blocks(host, function, wanted);
  leave_device(before);
  if (fits) bank->tried_bytes = wanted + 1;
  return fits;
}

static bool is_idle(const Kernel *kernel) { return !kernel->oldest && !kernel->held_open; }

// Each stream keeps to a bank, so that few are needed however far the host runs ahead.
static Kernel *choose_bank(Kernel *owner, uint64_t stream, const Region *region) {
  Kernel *idle = NULL;
  Kernel *shared = NULL;
  for (unsigned i = 0; owner->banks && i < BANKS; i++) {
    Kernel *bank = owner->banks[i];
    if (!bank || bank->graphs > 0) continue;
    collect_kernel(bank);
    if (is_idle(bank))
      idle = idle ? idle : bank;
    else if (!would_overlap(bank, stream))
      return bank;
    else if (!would_mix_regions(bank, stream, region))
      shared = bank;
  }
  for (unsigned i = 0; !idle && i < BANKS; i++)
    if (!owner->banks || !owner->banks[i]) idle = find_or_make_bank(owner, i);
  return idle ? idle : shared;
}

// Until a launch has shown which copy of a template kernel cudart runs, all get the same bank.
size_t size_for_bank(const Stub *copies, size_t count, Kernel *bank, size_t wanted) {
  for (size_t i = 0; bank && i < count; i++) {
    Kernel *owner = copies[i].kernel;
    if (!owner || would_notice_size(owner) || !find_or_make_bank(owner, bank->bank)) return wanted;
  }
  return bank && does_no_harm(bank, copies->address, wanted) ? size_that_picks(bank, wanted)
                                                             : wanted;
}

size_t size_for_launch(const Stub *copies, size_t count, size_t wanted, uint64_t stream,
                       const Region *region) {
  if (count == 0 || !copies->kernel) return wanted;
  Kernel *usual = state_picked_by(copies->kernel, wanted);
  collect_kernel(usual);
  if (!would_mix_regions(usual, stream, region)) return wanted;
  return size_for_bank(copies, count, choose_bank(copies->kernel, stream, region), wanted);
}

Kernel *reserve_bank_for_graph(Kernel *owner) {
  for (unsigned i = 0; i < MOST_BANKS_FOR_GRAPHS; i++) {
    Kernel *bank = find_or_make_bank(owner, i);
    if (!bank || bank->graphs > 0) continue;
    collect_kernel(bank);
    if (!is_idle(bank)) continue;
    bank->graphs++;
    return bank;
  }
  return NULL;
}
