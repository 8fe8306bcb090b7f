// The drain kernel: one block that moves a kernel's counts to a log in host memory. It takes each
// word with an exchange, so a launch that is still running loses nothing.
#include "device/device.h"

static SHARED uint64_t partial_sums[MAX_DRAIN_THREADS];
static SHARED uint8_t has_record[LAUNCH_RECORD_SLOTS];

static uint32_t thread(void) {
  return __nvvm_read_ptx_sreg_tid_x();
}

static uint32_t threads(void) {
  return __nvvm_read_ptx_sreg_ntid_x();
} // A power of two, at least 32.

// Threads form rows that each take some of the shards, so that all exchanges are in flight at once.
__attribute__((always_inline)) static void drain_counters(uint64_t *shards, uint32_t shard_count,
                                                          uint32_t counters, uint64_t *log) {
  uint32_t width = 1;
  uint32_t rows = threads();
  while (width < counters && rows > 1) {
    width *= 2;
    rows /= 2;
  }
  uint32_t column = thread() & (width - 1);
  uint32_t row = thread() / width;
  uint32_t stride = round_to_line(counters);
  for (uint32_t first = 0; first < counters; first += width) {
    uint32_t counter = first + column;
    uint64_t sum = 0;
    for (uint32_t shard = row; counter < counters && shard < shard_count;
         shard += DRAIN_BATCH * rows) {
      uint64_t taken[DRAIN_BATCH] = {0};
      for (uint32_t i = 0; i < DRAIN_BATCH; i++)
        if (shard + i * rows < shard_count)
          taken[i] = take(&shards[(uint64_t)(shard + i * rows) * stride + counter]);
      for (uint32_t i = 0; i < DRAIN_BATCH; i++)
        sum += taken[i];
    }
    partial_sums[thread()] = sum;
    sync_block();
    if (row == 0 && counter < counters) {
      for (uint32_t other = 1; other < rows && other < shard_count; other++)
        sum += partial_sums[other * width + column];
      log[counter] = sum;
    }
    sync_block();
  }
}

// A launch record whose check does not hold is empty, or still being written for a later drain to
// take.
static void drain_launch_records(uint64_t *state, CounterLayout layout, uint64_t *log) {
  uint32_t words = launch_record_words(layout);
  uint64_t *record = state + STATE_LAUNCH_RECORDS + (uint64_t)thread() * words;
  if (thread() < LAUNCH_RECORD_SLOTS) {
    uint64_t check = load(&record[LAUNCH_CHECK]);
    uint64_t sum = LAUNCH_CHECK_SEED;
    for (uint32_t i = 1; check && i < words; i++)
      sum += ((volatile uint64_t *)record)[i];
    has_record[thread()] =
        check && check == sum && compare_and_swap(&record[LAUNCH_CHECK], check, 0) == check;
  }
  sync_block();
  if (thread() > LAUNCH_RECORD_SLOTS)
    return;
  uint32_t before = 0;
  for (uint32_t i = 0; i < thread(); i++)
    before += has_record[i];
  if (thread() == LAUNCH_RECORD_SLOTS)
    log[LOG_LAUNCH_RECORDS] = before;
  else if (has_record[thread()])
    for (uint32_t i = 1; i < words; i++)
      log[log_records_offset(layout) + before * words + i] = ((volatile uint64_t *)record)[i];
}

static uint64_t drain_callees(uint64_t *state, uint64_t *log, uint64_t capacity) {
  uint64_t used = 0;
  uint64_t *directory = state - DIRECTORY_SLOTS;
  // Entries go through shared memory, so that all threads agree on them while indirect callees add
  // more.
  static SHARED uint64_t entries[MAX_DRAIN_THREADS];
  for (uint32_t first = 0; first < DIRECTORY_SLOTS; first += threads()) {
    entries[thread()] = load(&directory[first + thread()]);
    fence_device();
    sync_block();
    for (uint32_t i = 0; i < threads(); i++) {
      uint64_t line = entries[i] & ARENA_LINE_MASK;
      if (line == ARENA_LINE_PENDING || line == ARENA_LINE_MASK)
        continue;
      uint64_t *chunk = (uint64_t *)load(&state[STATE_ARENA]) + line * LINE_WORDS;
      uint64_t counters = load(chunk);
      if (used + LOG_CALLEE_HEADER_WORDS + counters > capacity)
        continue;
      if (thread() == 0) {
        log[used] = entries[i] >> ARENA_LINE_BITS;
        log[used + 1] = counters;
      }
      drain_counters(chunk + LINE_WORDS, CALLEE_SHARDS, counters,
                     log + used + LOG_CALLEE_HEADER_WORDS);
      used += LOG_CALLEE_HEADER_WORDS + counters;
    }
    sync_block();
  }
  return used;
}

// The pass puts in its place what the GPU needs.
void flopmeter_await_kernel(void);

void flopmeter_drain(DrainJob job) {
  uint64_t *state = (uint64_t *)flopmeter_this_module.states + job.state_offset;
  uint64_t *log = (uint64_t *)job.log;
  if (!log) {
    state[STATE_REPLICAS + job.replica] = job.replica_offset;
    fence_device();
    return;
  }
  flopmeter_await_kernel();
  if (thread() == threads() - 1)
    log[LOG_LAUNCHES] = take(&state[STATE_LAUNCHES]);
  drain_launch_records(state, job.layout, log);
  drain_counters(state + shards_offset(job.layout), job.layout.shards, job.layout.counters,
                 log + LOG_COUNTERS);
  uint64_t callee_words =
      job.layout.has_indirect_calls
          ? drain_callees(state, log + log_callees_offset(job.layout), job.callee_capacity)
          : 0;
  sync_block();
  if (thread() != 0)
    return;
  log[LOG_CALLEE_WORDS] = callee_words;
  fence_system();
  *(volatile uint64_t *)&log[LOG_DONE] = 1;
}
