// How a function that any kernel may call finds counters that belong to the kernel calling it.
//
// Before such a call, a kernel announces itself under the place of the calling warp on the GPU. A
// warp may be moved, so it also does that under its grid id. That alone would not do, since graphs
// that run at once have the same ids. If both entries are lost, the report shows unknown operations.
#include "device/device.h"

// An entry is a state's line number, above some bits of the grid id.
enum { TAG_BITS = 14, LINE_BYTES = LINE_WORDS * sizeof(uint64_t), MOST_MULTIPROCESSORS = 256 };

static uint64_t *running_slot(uint64_t *running, int way) {
  uint32_t warp =
      __nvvm_read_ptx_sreg_warpid() * MOST_MULTIPROCESSORS + __nvvm_read_ptx_sreg_smid();
  return way == 0 ? &running[warp % RUNNING_BY_WARP]
                  : &running[RUNNING_BY_WARP + grid_id() % RUNNING_BY_GRID];
}

static uint64_t tag(int way) {
  return (way == 0 ? grid_id() : grid_id() / RUNNING_BY_GRID) % (1u << TAG_BITS);
}

void flopmeter_announce_kernel(uint64_t *running, uint64_t *state) {
  for (int way = 0; state && way < 2; way++) {
    uint64_t entry = (uint64_t)state / LINE_BYTES << TAG_BITS | tag(way);
    if (load(running_slot(running, way)) != entry)
      store(running_slot(running, way), entry);
  }
}

uint64_t *flopmeter_find_kernel(uint64_t *running) {
  for (int way = 0; way < 2; way++) {
    uint64_t entry = load(running_slot(running, way));
    if (entry && entry % (1u << TAG_BITS) == tag(way))
      return (uint64_t *)((entry >> TAG_BITS) * LINE_BYTES);
  }
  return 0;
}

static uint64_t allocate_chunk(uint64_t *state, const CalleeMemory *memory, uint32_t counters) {
  uint64_t start = LINE_WORDS + fetch_add(memory->arena, chunk_words(counters));
  if (start + chunk_words(counters) > memory->arena_words)
    return ARENA_LINE_MASK;
  store(&memory->arena[start], counters);
  store(&state[STATE_ARENA], (uint64_t)memory->arena);
  fence_device();
  return start / LINE_WORDS;
}

// Returns the address of the indirect callee's shards. Threads that lose the race to allocate them
// wait, which is safe since sm_70 because every thread makes progress.
uint64_t flopmeter_find_counters(uint64_t *state, const CalleeMemory *memory, uint64_t id,
                                 uint64_t counters) {
  uint64_t pending = id << ARENA_LINE_BITS | ARENA_LINE_PENDING;
  for (uint32_t probes = 0; state && probes < DIRECTORY_SLOTS;) {
    uint64_t *slot = state - DIRECTORY_SLOTS + (id / 2 + probes) % DIRECTORY_SLOTS;
    uint64_t entry = load(slot);
    if (!entry) {
      entry = compare_and_swap(slot, 0, pending);
      if (!entry) {
        entry = pending | allocate_chunk(state, memory, counters);
        store(slot, entry);
      }
    }
    if (entry >> ARENA_LINE_BITS != id)
      probes++;
    else if ((entry & ARENA_LINE_MASK) == ARENA_LINE_MASK)
      break;
    else if (entry != pending)
      return global_address(memory->arena + ((entry & ARENA_LINE_MASK) + 1) * LINE_WORDS);
  }
  return global_address(memory->discard);
}
