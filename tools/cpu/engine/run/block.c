// Runs the threads of a block as fibers on one core. A thread runs until it must wait for others,
// and the next lane that is ready takes over. A lane waits in one of two ways:
//
// - It is *meeting* the other lanes of its mask, at a shuffle, a vote or a barrier. The last to
//   arrive does the operation for all, and they are ready again.
// - It is *converging*, where it may rely on its warp to run in step: at a volatile access, say.
//   Once no lane of the warp can run, those at the deepest call and the earliest site go on
//   together.
//
//     if (lane < 2) x[lane] = 1;     // site 1, a volatile store
//     y = x[0];                      // site 2, a volatile load
//
// Lanes 0 and 1 stop at site 1, and the others at site 2. Site 1 is the earlier, so the two store
// and stop at site 2 as well. Then all 32 load, as they would on a GPU.
//
// A kernel that never waits needs none of this: its threads are a loop in a single fiber.
#include "abi/constants.h"
#include "engine/run/worker.h"
#include <sched.h>
#include <string.h>

// Boost.Context's switch, which is forty times faster than swapcontext.
typedef struct {
  void *context, *data;
} Transfer;

Transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*start)(Transfer));

enum {
  BARRIERS = 16,
  MAX_WARPS = MAX_BLOCK_THREADS / WARP_SIZE,
  SPINS_BEFORE_FAIRNESS = 256,
  SPINS_BEFORE_YIELD = 4096,
  BATCHES_A_WORKER = 64,
  LARGEST_BATCH = 1024
};

#define STALL_MICROSECONDS 20000

typedef struct {
  void *context;
  Registers registers;
  // What it is waiting for.
  uint32_t mask;
  void (*act)(const Meeting *);
  uint64_t position;
  bool is_spinning;
  // One of its polls, and how many have come since; see cpu_polled.
  uint64_t kept_poll, polls, keep_at;
} Thread;

typedef struct {
  uint32_t alive, ready, meeting, converging, converged;
  unsigned spins;
  Meeting at;
} Warp;

typedef struct {
  uint32_t arrived, expected, waiting_warps; // `expected` is 0 for the whole block.
  uint32_t voters, votes;
} Barrier;

typedef struct {
  Worker *worker;
  Thread *current, scheduler;
  unsigned warp_count, live_warps, turn, spins;
  uint64_t repeated_polls;
  int64_t stalled_since;
  Barrier barriers[BARRIERS];
  Warp warps[MAX_WARPS];
  Thread *threads;
} Block;

static _Thread_local Block *own_block __attribute__((tls_model("initial-exec")));

// Stacks that all ended on the same cache set would evict each other.
static unsigned stack_colour(unsigned thread) {
  enum { COLOURS = 128, STEP_BYTES = 7 * 64 }; // An odd number of cache lines.

  return thread % COLOURS * STEP_BYTES;
}

static unsigned index_of(const Block *block, const Thread *thread) {
  return thread - block->threads;
}

static Warp *current_warp(Block *block) {
  return &block->warps[index_of(block, block->current) / WARP_SIZE];
}

static Thread *lane_thread(Block *block, const Warp *warp, unsigned lane) {
  return &block->threads[(warp - block->warps) * WARP_SIZE + lane];
}

// Gives other blocks and streams a chance, since this one may be waiting for them.
static void count_spin(Block *block) {
  if (++block->spins % SPINS_BEFORE_YIELD != 0)
    return;
  if (block->worker->grid->status != FAULT_NONE)
    fault(FAULT_OTHER, "stopped");
  sched_yield();
  if (block->repeated_polls == 0)
    return;
  int64_t now = g_get_monotonic_time();
  if (block->stalled_since && now - block->stalled_since < STALL_MICROSECONDS)
    return;
  if (block->stalled_since)
    add_worker(block->worker->grid);
  block->stalled_since = now;
  block->repeated_polls = 0;
}

// A thread that waits for another block reads the same value at the same address again and again,
// whereas one that is merely slow does not. Brent's method finds such a cycle of any length: keep
// one poll, compare the later ones with it, and keep a new one after ever longer stretches.
void cpu_polled(uint64_t address, uint64_t value) {
  Block *block = own_block;
  Thread *self = block->current;
  const Registers *registers = &self->registers;
  if (address - registers->shared < SHARED_WINDOW_BYTES ||
      address - registers->stacks < registers->stack_bytes) {
    return;
  }
  uint64_t poll = address * GOLDEN_RATIO_64 + value;
  if (self->polls > 0 && poll == self->kept_poll) {
    block->repeated_polls++;
  } else if (self->polls++ == self->keep_at) {
    self->kept_poll = poll;
    self->keep_at += self->keep_at / 2 + 1;
  }
}

// Now and then lanes further on go first, as they may hold a lock that the others are spinning on.
static bool release_converged(Block *block, Warp *warp) {
  bool latest = warp->spins % SPINS_BEFORE_FAIRNESS == SPINS_BEFORE_FAIRNESS - 1;
  const Thread *chosen = NULL;
  FOR_EACH_LANE (lane, warp->converging) {
    const Thread *thread = lane_thread(block, warp, lane);
    if (!chosen ||
        (latest ? thread->position > chosen->position : thread->position < chosen->position)) {
      chosen = thread;
      warp->ready = 0;
    }
    if (thread->position == chosen->position)
      warp->ready |= 1u << lane;
  }
  warp->converged = warp->ready;
  warp->converging &= ~warp->ready;
  warp->spins = chosen && chosen->is_spinning ? warp->spins + 1 : 0;
  return warp->spins > 0;
}

static Thread *next_thread(Block *block) {
  for (unsigned idle = 0; idle <= block->warp_count;
       block->turn = block->turn + 1 == block->warp_count ? 0 : block->turn + 1) {
    Warp *warp = &block->warps[block->turn];
    if (!warp->ready && warp->converging && release_converged(block, warp)) {
      count_spin(block);
      idle = 0;
    } else if (warp->ready) {
      unsigned lane = __builtin_ctz(warp->ready);
      warp->ready &= warp->ready - 1;
      return lane_thread(block, warp, lane);
    } else {
      idle++;
    }
  }
  if (block->live_warps > 0) {
    fault(
        FAULT_OTHER,
        "a barrier or warp operation can never complete, since its threads wait at different ones");
  }
  return &block->scheduler;
}

static void switch_to(Block *block, Thread *next) {
  Thread *self = block->current;
  if (next == self)
    return;
  block->current = next;
  Transfer from = jump_fcontext(next->context, self);
  ((Thread *)from.data)->context = from.context;
}

static void wait_turn(Block *block) {
  switch_to(block, next_thread(block));
}

Registers *cpu_self(void) {
  return &own_block->current->registers;
}

static void converge(uint32_t site, bool is_spinning) {
  Block *block = own_block;
  Thread *self = block->current;
  uint64_t depth = ((char *)__builtin_frame_address(0) - block->worker->stacks) % STACK_BYTES +
                   stack_colour(index_of(block, self));
  self->position = depth << 32 | site;
  self->is_spinning = is_spinning;
  current_warp(block)->converging |= 1u << index_of(block, self) % WARP_SIZE;
  wait_turn(block);
}

void cpu_spin(uint32_t site) {
  converge(site, true);
}

void native_activemask(const Operation *op, uint64_t *out) {
  converge(op->site, false);
  out[0] = current_warp(own_block)->converged;
}

static void try_meeting(Block *block, Warp *warp, const Thread *member) {
  uint32_t lanes = member->mask & warp->alive;
  if (lanes & ~warp->meeting)
    return;
  FOR_EACH_LANE (lane, lanes) {
    const Thread *other = lane_thread(block, warp, lane);
    if (other->act != member->act || (other->mask & warp->alive) != lanes)
      return;
  }
  warp->meeting &= ~lanes;
  warp->ready |= lanes;
  warp->at.lanes = lanes;
  member->act(&warp->at);
}

void meet(uint32_t mask, void (*act)(const Meeting *), const Operation *op, uint64_t *out) {
  Block *block = own_block;
  Warp *warp = current_warp(block);
  unsigned lane = index_of(block, block->current) % WARP_SIZE;
  block->current->mask = mask | 1u << lane;
  block->current->act = act;
  warp->at.op[lane] = op;
  warp->at.out[lane] = out;
  warp->meeting |= 1u << lane;
  try_meeting(block, warp, block->current);
  wait_turn(block);
}

static void try_barrier(Block *block, Barrier *barrier) {
  if (barrier->arrived == 0 ||
      barrier->arrived < (barrier->expected ? barrier->expected : block->live_warps * WARP_SIZE)) {
    return;
  }
  FOR_EACH_LANE (index, barrier->waiting_warps) {
    Warp *warp = &block->warps[index];
    const Operation *op = operation_of(&warp->at);
    warp->ready |= warp->at.lanes;
    if (!HAS(op, red))
      continue;
    FOR_EACH_LANE (lane, warp->at.lanes) {
      warp->at.out[lane][0] = HAS(op, popc)  ? barrier->votes
                              : HAS(op, and) ? barrier->votes == barrier->voters
                                             : barrier->votes > 0;
    }
  }
  *barrier = (Barrier){0};
}

// Barriers count whole warps, as the hardware does.
static void arrive_at_barrier(const Meeting *meeting) {
  Block *block = own_block;
  Warp *warp = current_warp(block);
  const Operation *op = operation_of(meeting);
  const uint64_t *in = inputs_of(meeting, __builtin_ctz(meeting->lanes));
  unsigned inputs = op->operands - op->results;
  Barrier *barrier = &block->barriers[in[0] % BARRIERS];
  barrier->arrived += WARP_SIZE;
  barrier->expected = inputs > 1u + HAS(op, red) ? in[1] : 0;
  if (HAS(op, red)) {
    FOR_EACH_LANE (lane, meeting->lanes) {
      barrier->voters++;
      barrier->votes += inputs_of(meeting, lane)[inputs - 1] & 1;
    }
  }
  if (!HAS(op, arrive)) {
    warp->ready &= ~meeting->lanes;
    barrier->waiting_warps |= 1u << (warp - block->warps);
  }
  try_barrier(block, barrier);
}

static void only_meet(const Meeting *meeting G_GNUC_UNUSED) {}

void native_bar(const Operation *op, uint64_t *out) {
  if (HAS(op, warp))
    meet(out[0], only_meet, op, out);
  else
    meet(~0u, arrive_at_barrier, op, out);
}

// Those who were waiting for this thread need wait no longer.
void native_exit(const Operation *op G_GNUC_UNUSED, uint64_t *out G_GNUC_UNUSED) {
  Block *block = own_block;
  Warp *warp = current_warp(block);
  warp->alive &= ~(1u << index_of(block, block->current) % WARP_SIZE);
  FOR_EACH_LANE (lane, warp->meeting) {
    if (warp->meeting >> lane & 1)
      try_meeting(block, warp, lane_thread(block, warp, lane));
  }
  if (!warp->alive) {
    block->live_warps--;
    for (unsigned i = 0; i < BARRIERS; i++)
      try_barrier(block, &block->barriers[i]);
  }
  wait_turn(block);
}

void cpu_check_stack(void) {
  const Block *block = own_block;
  const char *bottom =
      block->worker->stacks + (size_t)index_of(block, block->current) * STACK_BYTES;
  if ((const char *)__builtin_frame_address(0) < bottom + RESERVED_STACK_BYTES)
    fault(FAULT_ADDRESS, "stack overflow");
}

void cpu_trap(void) {
  fault(FAULT_OTHER, "trap");
}

void native_trap(const Operation *op G_GNUC_UNUSED, uint64_t *out G_GNUC_UNUSED) {
  cpu_trap();
}

void cpu_refuse(const char *what) {
  fault(FAULT_UNSUPPORTED, "the CPU device cannot run %s", what);
}

static void start_thread(Transfer from) {
  ((Thread *)from.data)->context = from.context;
  const Grid *grid = own_block->worker->grid;
  grid->code->entry(cpu_self(), grid->parameters);
  native_exit(NULL, NULL);
}

static void run_block(Block *block, const Registers *registers, unsigned count) {
  g_assert(count > 0 && count <= MAX_BLOCK_THREADS);
  block->warp_count = (count + WARP_SIZE - 1) / WARP_SIZE;
  block->live_warps = block->warp_count;
  block->turn = 0;
  block->spins = 0;
  block->repeated_polls = 0;
  block->stalled_since = 0;
  memset(block->barriers, 0, sizeof block->barriers);
  for (unsigned i = 0; i < block->warp_count; i++) {
    Warp *warp = &block->warps[i];
    warp->alive = low_bits(~0u, count - i * WARP_SIZE);
    warp->ready = warp->alive;
    warp->meeting = 0;
    warp->converging = 0;
    warp->spins = 0;
  }
  Size3 size = block->worker->grid->threads;
  Size3 at = {0, 0, 0};
  for (unsigned i = 0; i < count; i++) {
    Thread *thread = &block->threads[i];
    thread->registers = *registers;
    thread->polls = 0;
    thread->keep_at = 0;
    memcpy(&thread->registers.special[SPECIAL_TID_X], &at, sizeof at);
    thread->context =
        make_fcontext(block->worker->stacks + (i + 1ul) * STACK_BYTES - stack_colour(i),
                      STACK_BYTES / 2, start_thread);
    if (++at.x == size.x) {
      at.x = 0;
      at.y++;
    }
    if (at.y == size.y) {
      at.y = 0;
      at.z++;
    }
  }
  block->current = &block->scheduler;
  wait_turn(block);
}

static void run_all(Block *block, Registers *registers, unsigned fibers) {
  Grid *grid = block->worker->grid;
  Size3 size = grid->blocks;
  // Blocks that cannot wait for each other are taken several at a time.
  uint64_t total = volume(size);
  uint64_t batch =
      grid->code->has_fibers
          ? 1
          : CLAMP(total / ((uint64_t)BATCHES_A_WORKER * multiprocessor_count()), 1, LARGEST_BATCH);
  while (grid->status == FAULT_NONE) {
    uint64_t first = atomic_fetch_add(&grid->next_block, batch);
    if (first >= total)
      break;
    for (uint64_t index = first; index < MIN(first + batch, total); index++) {
      Size3 at = {index % size.x, index / size.x % size.y, index / size.x / size.y};
      memcpy(&registers->special[SPECIAL_CTAID_X], &at, sizeof at);
      run_block(block, registers, fibers);
    }
    if (running_graph_loops == 0)
      finished_batches++;
  }
}

void run_blocks(Grid *grid, Registers registers) {
  unsigned fibers = grid->code->has_fibers ? volume(grid->threads) : 1;
  Worker *worker = claim_worker(grid, fibers);
  if (!worker) {
    grid->status = FAULT_NO_MEMORY;
    return;
  }
  // As on a GPU, a multiprocessor and a warp's place on it tell all running warps apart.
  registers.special[SPECIAL_SMID] = worker->number % multiprocessor_count();
  registers.special[SPECIAL_WARPID] = worker->number / multiprocessor_count() * MAX_WARPS;
  registers.shared = (uint64_t)worker->shared;
  registers.stacks = (uint64_t)worker->stacks;
  registers.stack_bytes = (uint64_t)MAX_BLOCK_THREADS * STACK_BYTES;
  worker->running = &registers;
  Block block;
  block.worker = worker;
  block.threads = g_new(Thread, fibers);
  own_block = &block;
  if (sigsetjmp(worker->escape, false) == 0)
    run_all(&block, &registers, fibers);
  g_free(own_block->threads);
  own_block = NULL;
  release_worker(worker);
}
