// The probes of --detail. Each is called by all lanes that make a request together, and the first
// of them adds the result to consecutive counters, in the order that detail_counters.h gives.
#include "abi/constants.h"
#include "device/detail_counters.h"
#include "device/device.h"

#define STATE_SPREADER 0xff51afd7ed558ccdull // Another odd number with mixed bits.
#define KEY_IS_USED (1ull << 63)

enum { WEAK_HASH_BITS = 24 }; // The low bits of a product.

enum { PASS_BYTES = SHARED_BANKS * BANK_BYTES, SECTORS_A_KILOBYTE = 1024 / SECTOR_BYTES };

static uint32_t lane(void) {
  return __nvvm_read_ptx_sreg_laneid();
}

static bool is_first(uint32_t lanes) {
  return (lanes & ((1u << lane()) - 1)) == 0;
}

static uint32_t count(uint32_t lanes) {
  return __builtin_popcount(lanes);
}

static uint32_t vote(uint32_t lanes, bool yes) {
  uint32_t result;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                   : "=r"(result)
                   : "r"((uint32_t)yes), "r"(lanes));
  return result;
}

static uint32_t peers(uint32_t lanes, uint64_t value) {
  uint32_t result;
  __asm__ volatile("match.any.sync.b64 %0, %1, %2;" : "=r"(result) : "l"(value), "r"(lanes));
  return result;
}

static void add(uint64_t counters, uint32_t index, uint64_t amount) {
  if (amount) {
    __asm__ volatile("red.relaxed.gpu.global.add.u64 [%0], %1;"
                     :
                     : "l"(counters + index * sizeof(uint64_t)), "l"(amount));
  }
}

// The slot that holds a key, which is claimed if need be; NULL if the table is too full.
static uint64_t *footprint_slot(uint64_t key) {
  enum { MAX_PROBES = 128 };

  uint64_t hash = key * GOLDEN_RATIO_64 >> WEAK_HASH_BITS;
  for (uint32_t probe = 0; flopmeter_this_module.footprint && probe < MAX_PROBES; probe++) {
    uint64_t *slot = (uint64_t *)flopmeter_this_module.footprint +
                     ((hash + probe) & flopmeter_this_module.footprint_mask) * FOOTPRINT_SLOT_WORDS;
    uint64_t found = load(slot);
    if (!found)
      found = compare_and_swap(slot, 0, key);
    if (!found || found == key)
      return slot;
  }
  return 0;
}

static uint64_t *starts_of(uint64_t *state) {
  return &state[STATE_STARTS + grid_id() % LAUNCH_RECORD_SLOTS];
}

// `share` is this thread's part of the 2^STARTS_SHIFT that each launch adds.
void flopmeter_start(uint64_t *state, uint64_t share) {
  add(global_address(starts_of(state)), 0, share);
}

typedef enum { SEEN_BEFORE, FIRST_TOUCH, NO_ROOM } Touch;

// Each kernel has a word for each kilobyte that it reads or writes: the launch that last did so,
// above a bit for each sector. A new launch starts the word afresh, so nothing is ever cleared.
static Touch touch_sector(uint64_t *state, uint64_t sector, bool writes) {
  uint64_t kilobyte = sector / SECTORS_A_KILOBYTE;
  uint64_t bit = 1ull << sector % SECTORS_A_KILOBYTE;
  uint64_t key =
      ((kilobyte / FOOTPRINT_SLOT_KILOBYTES * 2 + writes) ^ (uint64_t)state * STATE_SPREADER) |
      KEY_IS_USED;
  uint64_t *slot = state ? footprint_slot(key) : 0;
  if (!slot)
    return NO_ROOM;
  uint64_t *word = &slot[1 + kilobyte % FOOTPRINT_SLOT_KILOBYTES];
  uint32_t run = (load(starts_of(state)) - 1) >> STARTS_SHIFT;
  uint32_t launch = grid_id() + run * (uint32_t)(GOLDEN_RATIO_64 >> 32);
  for (uint64_t old = load(word), seen;; old = seen) {
    uint64_t marked = (old >> 32 == launch ? old : (uint64_t)launch << 32) | bit;
    if (marked == old)
      return SEEN_BEFORE;
    seen = compare_and_swap(word, old, marked);
    if (seen == old)
      return FIRST_TOUCH;
  }
}

static void global_request(uint32_t lanes, uint64_t counters, uint64_t address, uint32_t bytes,
                           bool writes, uint64_t *state) {
  bool leads_sector = is_first(peers(lanes, address / SECTOR_BYTES));
  uint32_t sectors = count(vote(lanes, leads_sector));
  uint32_t addresses = count(vote(lanes, is_first(peers(lanes, address))));
  Touch touch = leads_sector ? touch_sector(state, address / SECTOR_BYTES, writes) : SEEN_BEFORE;
  uint32_t new_sectors = count(vote(lanes, touch == FIRST_TOUCH));
  add(counters, GLOBAL_UNTRACED, touch == NO_ROOM);
  if (!is_first(lanes))
    return;
  add(counters, GLOBAL_SECTORS, sectors);
  add(counters, GLOBAL_IDEAL_SECTORS, (addresses * bytes + SECTOR_BYTES - 1) / SECTOR_BYTES);
  add(counters, GLOBAL_NEW_SECTORS, new_sectors);
}

// Wide requests are served a half or a quarter of the warp at a time. Within such a phase, each
// bank gives one word a pass, to all the lanes that want it.
static void shared_request(uint32_t lanes, uint64_t counters, uint64_t address, uint32_t bytes) {
  uint32_t width_shift = __builtin_ctz(bytes < BANK_BYTES ? BANK_BYTES : bytes);
  uint32_t phase_lanes = PASS_BYTES >> width_shift;
  uint64_t phase = (uint64_t)(lane() & -phase_lanes) << 32;
  uint64_t word = (uint32_t)address >> width_shift;
  uint32_t leaders = vote(lanes, is_first(peers(lanes, phase | word)));
  uint32_t depth = count(peers(lanes, phase | (word & (phase_lanes - 1))) & leaders);

  uint32_t conflicts = 0;
  uint32_t phases = 0;
  for (uint32_t level = 0, deeper; (deeper = level ? vote(lanes, depth > level) : lanes); level++) {
    for (uint32_t first = 0; first < WARP_SIZE; first += phase_lanes) {
      if (deeper >> first & (uint32_t)((1ull << phase_lanes) - 1)) {
        uint32_t *passes = level ? &conflicts : &phases;
        *passes += 1;
      }
    }
  }
  // A broadcast serves two phases at once.
  if (peers(lanes, address) == lanes)
    phases = (phases + 1) / 2;
  if (!is_first(lanes))
    return;
  add(counters, SHARED_IDEAL_PASSES, phases);
  add(counters, SHARED_CONFLICTS, conflicts);
}

// `lanes` are those that got here together. Each asks for its own number of bytes, which may be 0,
// in requests of `width`.
void flopmeter_global_access(uint32_t lanes, uint64_t counters, uint64_t address, uint64_t bytes,
                             uint32_t width, uint32_t writes, uint64_t *state) {
  for (uint64_t done = 0;; done += width) {
    lanes = vote(lanes, done < bytes);
    if (done >= bytes)
      break;
    global_request(lanes, counters, address + done, width, writes, state);
  }
}

void flopmeter_shared_access(uint32_t lanes, uint64_t counters, uint64_t address, uint64_t bytes,
                             uint32_t width) {
  for (uint64_t done = 0;; done += width) {
    lanes = vote(lanes, done < bytes);
    if (done >= bytes)
      break;
    shared_request(lanes, counters, address + done, width);
  }
}

// `target` tells apart the ways that a block's end can go.
void flopmeter_block_end(uint32_t lanes, uint64_t counters, uint64_t target) {
  bool diverges = peers(lanes, target) != lanes;
  if (!is_first(lanes))
    return;
  add(counters, BLOCK_WARPS, 1);
  add(counters, BLOCK_IDLE_LANES, WARP_SIZE - count(lanes));
  add(counters, BLOCK_DIVERGENT, diverges);
}

void flopmeter_audit_add(uint32_t lanes, uint64_t counter, uint64_t amount) {
  if (vote(lanes, amount != 0) && is_first(lanes))
    add(counter, 0, 1);
}
