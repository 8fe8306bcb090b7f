// What flopmeter keeps in device memory, in 64-bit words. docs/architecture.md explains the terms.
// This header also compiles as freestanding device code.
//
//     a kernel's state:  [directory] | state words | replica table | starts | launch records | shards
//     a drain's log:     log words | counters | launch records | indirect callees
#ifndef FLOPMETER_ABI_COUNTERS_H
#define FLOPMETER_ABI_COUNTERS_H

#include "abi/constants.h"
#include "abi/fields.h"
#include "abi/version.h"
#include <stdint.h>

// The one device symbol of a module that the runtime looks up. Addresses are the device's.
#define MODULE_HEADER_FIELDS(X)                                                                    \
  X(uint64_t, abi_version)                                                                         \
  X(uint64_t, table) /* The cost table; docs/profile-format.md has its encoding. */                \
  X(uint64_t, table_bytes)                                                                         \
  X(uint64_t, states)    /* Every kernel's state, at the offsets that the table gives. */          \
  X(uint64_t, footprint) /* The runtime sets these for --detail: slots, and their count - 1. */    \
  X(uint64_t, footprint_mask)                                                                      \
  X(uint64_t, stack_percent) /* How the stack must grow. 0 if nothing here may recurse. */         \
  X(uint64_t, stack_end_bytes)

typedef struct {
  MODULE_HEADER_FIELDS(DECLARE_FIELD)
} ModuleHeader;

typedef struct {
  uint32_t counters;
  uint32_t shards;    // A power of two. Each is a full set of counters, on cache lines of its own.
  uint32_t arguments; // Those that each launch record holds.
  uint32_t has_indirect_calls;
} CounterLayout;

enum { LINE_WORDS = 16, MAX_SHARDS = 128, MAX_ARGUMENTS = 32 };

// A replica is a further state for one kernel, which the runtime makes so that launches in
// different regions can overlap. A launch whose dynamic shared memory has an odd size picks an
// entry of the kernel's table of replicas by that size. The entry is the replica's offset in bytes,
// or 0.
enum { REPLICAS = 32, REPLICA_PERIOD_BYTES = 2 * REPLICAS };

// The words of a kernel's state.
enum {
  STATE_LAUNCHES, // Since the last drain.
  STATE_ARENA,    // Where the chunks in its directory are.
  STATE_REPLICAS = LINE_WORDS,
  STATE_STARTS = STATE_REPLICAS + REPLICAS, // For --detail: a word for each slot of launch records.
  STATE_LAUNCH_RECORDS = STATE_STARTS + 2 * LINE_WORDS
};

// A graph's node has the same grid id each time that it runs. To tell those runs apart, each adds
// exactly 2^44 to its word of STATE_STARTS: every thread 1 as it starts, and the first the rest.
// Once a thread has started, (word - 1) >> 44 thus stays the same until its launch is over.
enum { STARTS_SHIFT = 44 };

// A launch record is written without a fence, so LAUNCH_CHECK holds LAUNCH_CHECK_SEED plus the
// other words.
enum { LAUNCH_CHECK, LAUNCH_GRID_ID, LAUNCH_GRID, LAUNCH_BLOCK, LAUNCH_ARGUMENTS };

enum { LAUNCH_RECORD_SLOTS = 31 }; // Prime, since the grid ids that pick a slot come in strides.

#define LAUNCH_CHECK_SEED GOLDEN_RATIO_64

// Dimensions are packed as x | y << 32 | z << 48.
enum { DIMENSION_Y_SHIFT = 32, DIMENSION_Z_SHIFT = 48 };

// Counter 0 of every unit counts the threads that entered it.
enum { ENTRY_COUNTER };

// A directory entry is an indirect callee's id above the arena line where its chunk starts. A chunk
// is one line that holds the number of counters, then the shards.
enum { DIRECTORY_SLOTS = 1024, CALLEE_SHARDS = 16, ARENA_LINE_BITS = 20, ARENA_WORDS = 1 << 21 };

// A line of all ones says that the arena was full.
enum { ARENA_LINE_PENDING = 0, ARENA_LINE_MASK = (1 << ARENA_LINE_BITS) - 1 };

#define CALLEE_MEMORY_FIELDS(X)                                                                    \
  X(uint64_t *, arena) /* Its first word counts the words handed out. */                           \
  X(uint64_t, arena_words)                                                                         \
  X(uint64_t *, discard) /* For callees that run under no known kernel. Never read. */

typedef struct {
  CALLEE_MEMORY_FIELDS(DECLARE_FIELD)
} CalleeMemory;

// Indirect callees find their kernel in two tables of prime size; indirect_callees.c says how.
enum {
  RUNNING_BY_WARP = 16411,
  RUNNING_BY_GRID = 4093,
  RUNNING_WORDS = RUNNING_BY_WARP + RUNNING_BY_GRID
};

static inline uint32_t round_to_line(uint32_t words) {
  return (words + LINE_WORDS - 1) / LINE_WORDS * LINE_WORDS;
}

static inline uint64_t chunk_words(uint32_t counters) {
  return LINE_WORDS + (uint64_t)CALLEE_SHARDS * round_to_line(counters);
}

static inline uint32_t launch_record_words(CounterLayout layout) {
  return LAUNCH_ARGUMENTS + layout.arguments;
}

static inline uint32_t shards_offset(CounterLayout layout) {
  return STATE_LAUNCH_RECORDS + round_to_line(LAUNCH_RECORD_SLOTS * launch_record_words(layout));
}

// The directory lies before the state, so that indirect callees find it without knowing the layout.
static inline uint32_t directory_words(CounterLayout layout) {
  return layout.has_indirect_calls ? DIRECTORY_SLOTS : 0;
}

static inline uint64_t state_words(CounterLayout layout) {
  return shards_offset(layout) + (uint64_t)layout.shards * round_to_line(layout.counters);
}

// The drain kernel's output: these words, the counters, the launch records, and then for each
// indirect callee its id, its number of counters and the counters. LOG_DONE is written last.
enum { LOG_DONE, LOG_LAUNCHES, LOG_LAUNCH_RECORDS, LOG_CALLEE_WORDS, LOG_COUNTERS };

enum { LOG_CALLEE_HEADER_WORDS = 2, MAX_DRAIN_THREADS = 256 };

enum { DRAIN_BATCH = 4 }; // Words that a thread of the drain has in flight at once.

// With separate compilation, each object's has a suffix.
#define DRAIN_SYMBOL "flopmeter_drain"

typedef struct {
  uint64_t state_offset, log;
  CounterLayout layout;     // Without the shards that are never used.
  uint64_t callee_capacity; // In words of the log.
  // A job without a log drains nothing, and only sets this entry of the table of replicas.
  uint64_t replica, replica_offset;
} DrainJob;

static inline uint32_t log_records_offset(CounterLayout layout) {
  return LOG_COUNTERS + layout.counters;
}

static inline uint32_t log_callees_offset(CounterLayout layout) {
  return log_records_offset(layout) + LAUNCH_RECORD_SLOTS * launch_record_words(layout);
}

// --detail remembers touched sectors in slots of one key and one word for each kilobyte.
enum { FOOTPRINT_SLOT_WORDS = 16, FOOTPRINT_SLOT_KILOBYTES = FOOTPRINT_SLOT_WORDS - 1 };

#endif
