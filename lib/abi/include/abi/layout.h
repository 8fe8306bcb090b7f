// The layouts that the pass, the code it puts on the device, the runtime and the CPU device share.
// Any change here needs a new ABI_VERSION. This header also compiles as freestanding device code.
//
// A "unit" is a function with its own counters and cost table. A kernel's unit includes private
// copies of all that it calls directly. A "guest" is a function that may be reached through a
// pointer or from another object; it borrows counters from whichever kernel is running it.
#ifndef FLOPMETER_ABI_LAYOUT_H
#define FLOPMETER_ABI_LAYOUT_H

#include "abi/metrics.h"
#include <stdint.h>

enum { ABI_VERSION = 2 };

// How a module was built.
enum { BUILD_DETAIL = 1, BUILD_SOURCE_LEVEL = 2, BUILD_OPEN_WORLD = 4 };
// What a unit is. A shared definition, such as a template's, is the same in any file.
enum { UNIT_GUEST = 1, UNIT_SHARED_DEFINITION = 2, UNIT_READS_SHARED_SIZE = 4 };
// An integer of unknown sign is recorded as if it had one, which is right unless that is negative.
typedef enum {
  ARGUMENT_SIGNED,
  ARGUMENT_DOUBLE,
  ARGUMENT_UNSIGNED,
  ARGUMENT_OF_UNKNOWN_SIGN,
  ARGUMENT_KIND_COUNT
} ArgumentKind;

// ---- Device memory, in 64-bit words ----

// The one device symbol of a module that the runtime looks up.
typedef struct {
  uint64_t abi_version;
  uint64_t table, table_bytes; // The cost table; docs/profile-format.md has its encoding.
  uint64_t states;             // Every kernel's state, at the offsets that the table gives.
  // Set by the runtime for --detail: slots, and their count - 1.
  uint64_t footprint, footprint_mask;
} ModuleHeader;

typedef struct {
  uint32_t counters;
  uint32_t shards; // A power of two. Each is a full set of counters, on cache lines of its own.
  uint32_t arguments;
  uint32_t hosts_guests;
} Shape;

enum { LINE_WORDS = 16, MAX_SHARDS = 128, MAX_ARGUMENTS = 32 };

// A bank is a further state for one kernel, which the runtime makes so that launches in different
// regions can overlap. A launch whose dynamic shared memory has an odd size picks an entry of the
// kernel's table of banks by that size. The entry is the bank's offset in bytes, or 0.
enum { BANKS = 32, BANK_PERIOD_BYTES = 2 * BANKS };

// A kernel's state: these words, the table of banks, the launch notes, and the shards.
enum {
  STATE_LAUNCHES,
  STATE_ARENA,
  STATE_DRAINS,
  STATE_BANKS = LINE_WORDS,
  STATE_NOTES = STATE_BANKS + BANKS
};

// A launch note is written without a fence, so NOTE_CHECK holds NOTE_SEED plus the other words.
enum { NOTE_CHECK, NOTE_GRID_ID, NOTE_GRID, NOTE_BLOCK, NOTE_ARGUMENTS };
enum { NOTE_SLOTS = 31 }; // Prime, since the grid ids that pick a slot come in strides.
#define NOTE_SEED 0x9e3779b97f4a7c15ull
// Dimensions are packed as x | y << 32 | z << 48.
enum { DIMENSION_Y_SHIFT = 32, DIMENSION_Z_SHIFT = 48 };

// Counter 0 of every unit counts the threads that entered it.
enum { ENTRY_COUNTER };

// A directory entry is a guest's id above the arena line where its chunk starts. A chunk is one
// line that holds the number of counters, then the shards.
enum { DIRECTORY_SLOTS = 1024, GUEST_SHARDS = 16, ARENA_LINE_BITS = 20, ARENA_WORDS = 1 << 21 };
// A line of all ones says that the arena was full.
enum { ARENA_LINE_PENDING = 0, ARENA_LINE_MASK = (1 << ARENA_LINE_BITS) - 1 };

typedef struct {
  uint64_t *arena; // Its first word counts the words handed out.
  uint64_t arena_words;
  uint64_t *discard; // For guests that run under no known kernel. Never read.
} GuestMemory;

// Guests find their kernel by grid id, in two tables of prime size. Launches would have to collide
// in both to lose counts, and the report would show that as unknown operations.
enum {
  RUNNING_FIRST = 4093,
  RUNNING_SECOND = 4091,
  RUNNING_WORDS = RUNNING_FIRST + RUNNING_SECOND
};

static inline uint32_t round_to_line(uint32_t words) {
  return (words + LINE_WORDS - 1) / LINE_WORDS * LINE_WORDS;
}
static inline uint64_t chunk_words(uint32_t counters) {
  return LINE_WORDS + (uint64_t)GUEST_SHARDS * round_to_line(counters);
}
static inline uint32_t note_words(Shape shape) { return NOTE_ARGUMENTS + shape.arguments; }
static inline uint32_t shards_offset(Shape shape) {
  return STATE_NOTES + round_to_line(NOTE_SLOTS * note_words(shape));
}
// The directory lies before the state, so that guests find it without knowing the shape.
static inline uint32_t directory_words(Shape shape) {
  return shape.hosts_guests ? DIRECTORY_SLOTS : 0;
}
static inline uint64_t state_words(Shape shape) {
  return shards_offset(shape) + (uint64_t)shape.shards * round_to_line(shape.counters);
}

// The drain kernel's output: these words, the counters, the notes, and then for each guest its
// id, its number of counters and the counters. LOG_DONE is written last.
enum { LOG_DONE, LOG_LAUNCHES, LOG_NOTES, LOG_GUEST_WORDS, LOG_COUNTERS };
enum { LOG_GUEST_HEADER_WORDS = 2, MAX_DRAIN_THREADS = 256 };
enum { DRAIN_BATCH = 4 }; // Words that a thread of the drain has in flight at once.

typedef struct {
  uint64_t state_offset, log;
  Shape shape;
  uint64_t guest_capacity; // In words of the log.
  // A job without a log drains nothing, and only sets this entry of the table of banks.
  uint64_t bank, bank_offset;
} DrainJob;

static inline uint32_t log_notes_offset(Shape shape) { return LOG_COUNTERS + shape.counters; }
static inline uint32_t log_guests_offset(Shape shape) {
  return log_notes_offset(shape) + NOTE_SLOTS * note_words(shape);
}

// --detail remembers touched sectors in slots of one key and one word for each kilobyte.
enum { FOOTPRINT_SLOT_WORDS = 16, FOOTPRINT_SLOT_KILOBYTES = FOOTPRINT_SLOT_WORDS - 1 };

// ---- Host code ----

// The cudart functions that the runtime calls. Instrumented objects hand over their addresses, so
// the runtime uses the program's own cudart, be it static, shared or the CPU device.
// clang-format off
#define CUDART_FUNCTIONS(X) \
  X(cudaDeviceGetAttribute) X(cudaDeviceSynchronize) X(cudaFuncGetAttributes) X(cudaGetDevice) \
  X(cudaFuncSetAttribute) X(cudaGraphKernelNodeSetParams) \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags) \
  X(cudaGetDeviceProperties) X(cudaGetErrorString) X(cudaGetLastError) \
  X(cudaGetSymbolAddress) X(cudaGraphChildGraphNodeGetGraph) X(cudaGraphGetNodes) \
  X(cudaGraphKernelNodeGetParams) X(cudaGraphNodeGetType) X(cudaHostGetDevicePointer) \
  X(cudaHostRegister) X(cudaLaunchKernelExC) X(cudaMalloc) X(cudaMemcpyAsync) X(cudaMemsetAsync) \
  X(cudaPeekAtLastError) X(cudaPointerGetAttributes) X(cudaSetDevice) X(cudaStreamCreateWithFlags) \
  X(cudaStreamGetId) X(cudaStreamIsCapturing) X(cudaStreamSynchronize) \
  X(cudaThreadExchangeStreamCaptureMode)
// clang-format on

#define CUDART_FUNCTION_ID(name) CUDART_##name,
enum { CUDART_FUNCTIONS(CUDART_FUNCTION_ID) CUDART_FUNCTION_COUNT };

typedef struct {
  const void *stub;
  const char *symbol;
} HostKernel;

// One for each instrumented object. All fields are a word wide.
typedef struct {
  uint64_t abi_version;
  const void *const *cudart;
  const void *header, *drain; // Host handles of the device symbols; null without device code.
  const HostKernel *kernels;
  uint64_t kernel_count;
  uint64_t uses_regions;
} HostModule;

// The kinds of cudart call that the pass wraps in flopmeter_before and flopmeter_after.
typedef enum {
  HOOK_LAUNCH,           // (kernel stub, stream)
  HOOK_LAUNCH_CONFIG,    // (kernel stub, launch configuration)
  HOOK_GRAPH_LAUNCH,     // (executable graph, stream)
  HOOK_GRAPH_BUILD,      // (address of the executable graph, graph)
  HOOK_GRAPH_UPDATE,     // (executable graph, graph)
  HOOK_GRAPH_SET_KERNEL, // (executable graph, a kernel node's parameters)
  HOOK_GRAPH_SET_NODE,   // (executable graph, any node's parameters)
  HOOK_GRAPH_SET_CHILD,  // (executable graph, graph)
  HOOK_GRAPH_ADD_NODE,   // (address of the node, its parameters)
  HOOK_GRAPH_DESTROY,    // (executable graph)
  HOOK_CAPTURE_BEGIN,
  HOOK_CAPTURE_END,
  HOOK_RESET,
  HOOK_WAIT,
  HOOK_ALLOCATE, // The first sign that a program uses the GPU, and early enough to time its copies.
  HOOK_PER_THREAD_STREAM = 0x100 // A flag: the null stream means the calling thread's own.
} HookKind;

// One call of cudart. It is made with the `detail` and `shared_bytes` that flopmeter_before leaves
// here. All fields are a word wide.
typedef struct {
  uint64_t kind; // HookKind, which says what the next two are.
  const void *subject, *detail;
  uint64_t shared_bytes; // Of a HOOK_LAUNCH.
  void *launch;          // The runtime's own; null at first.
} HookCall;

// ---- The CPU device ----

// Starts the counters' inline PTX, which the CPU device may run as one atomic add of $1 to [$0].
#define ADD_MARKER "// flopmeter.add\n"
// Starts other inline PTX of flopmeter's that reads memory: it is not the program's traffic, and it
// never waits for a block that has not started.
#define OWN_MARKER "// flopmeter.own\n"
// The CPU device's stand-in for cuDevicePrimaryCtxGetState. Its presence tells the runtime so.
#define CPU_CONTEXT_STATE "flopmeter_cpu_context_state"
// A number that grows as the CPU device gets through work that must come to an end.
#define CPU_PROGRESS "flopmeter_cpu_progress"
// Precedes a byte count and that much bitcode, in the fat binary of a build for the CPU device.
#define BITCODE_MARKER "flopmeter-cpu-ir"

#endif
