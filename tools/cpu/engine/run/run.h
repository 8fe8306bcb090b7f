// Runs translated kernels: grids on all cores, and the threads of a block as a loop or as fibers.
#ifndef FLOPMETER_CPU_ENGINE_RUN_RUN_H
#define FLOPMETER_CPU_ENGINE_RUN_RUN_H

#include "engine/machine.h"
#include "support/arrays.h"
#include <stdatomic.h>

enum { MAX_WORKERS = 256 }; // Blocks that can be running at once, if they wait for each other.

typedef struct {
  uint32_t x, y, z;
} Size3;

// Why a launch stopped.
typedef enum {
  FAULT_NONE,
  FAULT_ADDRESS,
  FAULT_MISALIGNED,
  FAULT_INSTRUCTION,
  FAULT_ASSERTION,
  FAULT_UNSUPPORTED,
  FAULT_NO_MEMORY,
  FAULT_OTHER
} Fault;

typedef struct {
  void (*entry)(Registers *, const void *parameters); // Runs one thread if it has fibers, else all.
  bool has_fibers;
  char *name;
  uint32_t static_shared_bytes;
} Code;

typedef struct {
  const Code *code;
  const void *parameters;
  size_t parameter_bytes;
  Size3 blocks, threads;
  uint32_t dynamic_shared_bytes, id;
  bool is_cooperative;

  // Set while it runs.
  atomic_uint_fast64_t next_block;
  _Atomic Fault status;
  GThreadPool *pool; // Runs one more worker on each grid that is pushed to it.
  unsigned workers;
  GMutex lock;
  GCond finished;
  uint32_t workspace[2]; // For cooperative groups' grid barrier.
} Grid;

static inline uint64_t volume(Size3 size) {
  return (uint64_t)size.x * size.y * size.z;
}

// grid.c
// A fault has been reported on stderr by the time that this returns it.
Fault run_grid(Grid *grid);

// multiprocessors.c
unsigned multiprocessor_count(void);
// Blocks that finish are progress, except while a graph is in a loop that might never end.
extern atomic_uint running_graph_loops;
extern _Atomic uint64_t finished_batches;
// For a block that seems to be waiting for one that has not started.
void add_worker(Grid *grid);

// constants.c: __constant__ variables all come from one range, so that isspacep can tell them.
enum { CONSTANT_BYTES = 256 << 20 };

char *constants(void);
// NULL when the range is full.
void *allocate_constant(size_t bytes);

// block.c
// Runs blocks on the calling thread until there are no more. `registers` has all that is the same
// for them.
void run_blocks(Grid *grid, Registers registers);

// worker.c: ends the launch with an error, from inside a kernel.
G_GNUC_PRINTF(2, 3) G_NORETURN void fault(Fault status, const char *format, ...);

// ---- For operations that involve several threads ----

// The lanes of a warp that have met at one operation.
typedef struct {
  uint32_t lanes;
  const Operation *op[WARP_SIZE];
  uint64_t *out[WARP_SIZE];
} Meeting;

#define FOR_EACH_LANE(lane, lanes) /* NOLINT(bugprone-macro-parentheses) */                        \
  for (uint32_t lane##_left = (lanes), lane;                                                       \
       lane##_left && ((lane) = __builtin_ctz(lane##_left), true); lane##_left &= lane##_left - 1)

static inline const uint64_t *inputs_of(const Meeting *meeting, unsigned lane) {
  return meeting->out[lane] + meeting->op[lane]->results;
}

static inline const Operation *operation_of(const Meeting *meeting) {
  return meeting->op[__builtin_ctz(meeting->lanes)];
}

// Waits for the other lanes in `mask`. The last to arrive calls `act` for all.
void meet(uint32_t mask, void (*act)(const Meeting *), const Operation *op, uint64_t *out);

// Native PTX operations. Their inputs follow their results in `out`.
typedef void NativeOperation(const Operation *op, uint64_t *out);
NativeOperation native_activemask, native_bar, native_exit, native_trap;    // block.c
NativeOperation native_match, native_redux, native_shfl, native_vote;       // warp.c
NativeOperation native_ldmatrix, native_mma, native_movmatrix, native_wmma; // matrix.c
NativeOperation native_suld, native_sust, native_tex, native_tld4;          // texture.c

// system.c
void cpu_set_conditional(atomic_uint *condition, unsigned value);
int cpu_vprintf(const char *format, const char *arguments);
G_NORETURN void cpu_assert_fail(const char *assertion, const char *file, unsigned line,
                                const char *function, size_t character_size);

#endif
