// The state of one run of the pass over one module. plugin.c lists the steps of that run.
#ifndef FLOPMETER_PASS_PASS_H
#define FLOPMETER_PASS_PASS_H

#include "abi/hardware.h"
#include "compiler/llvm_extras.h"
#include "compiler/settings.h"
#include "ir/lift.h"
#include "ir/ptx_call.h"
#include "profile/table_writer.h"

#define ERROR_PREFIX "flopmeter: "

typedef enum {
  MAY_EXIT = 1 << 0,          // The thread may end inside it.
  WAITS_FOR_OTHERS = 1 << 1,  // At a barrier, a vote or the like.
  READS_SHARED_SIZE = 1 << 2, // So that size cannot be changed to pick a replica.
  CANCELS_BLOCKS = 1 << 3,    // So not all of the grid's threads start.
  FORBIDS_CALLS = 1 << 4      // ptxas cannot keep its use of registers across one.
} Traits;

// A function that belongs to exactly one unit.
typedef struct {
  LLVMValueRef function;
  unsigned name;     // Before it was copied.
  Place called_from; // For library code, the user's line that called it.
  Traits traits;
  bool is_recursive, is_indirect_callee;
  GArray *calls; // Term: the counts of the calls to it that are known so far.
} Member;

// What has its own counters and costs: a kernel with private copies of all that it calls directly,
// or an indirect callee.
typedef struct {
  LLVMValueRef root;
  bool is_indirect_callee;
  uint64_t id;
  GPtrArray *members; // Member, callers before callees except in recursion.
  unsigned spaces;    // Bit for each Space that a pointer of unknown origin may reach.
  GArray *arguments;  // RecordedArgument
  CounterLayout layout;
  uint64_t state_offset;
  GArray *sum_lengths, *terms; // unsigned, and Term: all sums end to end.
  GArray *costs;
  // Placeholders for constants that are known only once all counters are.
  LLVMValueRef state, shards, shard_mask, shard_bytes, counter_count;
  LLVMValueRef callee_shards, caller_state; // Of an indirect callee: what its prologue found.
  LLVMValueRef first_thread, thread_count;  // Of a kernel: where one thread works for the launch.
} Unit;

typedef struct {
  Ir ir;
  const Lifted *lifted;                // NULL unless the module came from PTX.
  const GPtrArray *numbered_locations; // Those that its lines stand for, or NULL.
  Options options;
  Settings settings;
  PtxSpellings *spellings;
  unsigned architecture; // 80 for sm_80.
  bool failed, launches_kernels;
  GPtrArray *units;
  GHashTable *members;        // Function to Member.
  GHashTable *bare_blocks;    // Those that must stay without code.
  GHashTable *pointer_spaces; // Value to bits of Space.
  GHashTable *source_files;   // What source_lines.c knows of each file and function.
  GHashTable *string_indices, *place_indices;
  GPtrArray *strings;
  GArray *places;
  LLVMValueRef running, arena; // The tables by which indirect callees find their counters.
} Pass;

// Whether the IR is optimised, and has yet to be changed by the backend.
static inline bool awaits_backend(const Pass *pass) {
  return !pass->options.source_level && !pass->lifted;
}

// Reads inline asm, an intrinsic, or the anchor of a lifted statement.
PtxCall *pass_read_ptx(Pass *pass, LLVMValueRef instruction);
G_GNUC_PRINTF(2, 3) void pass_fail(Pass *pass, const char *format, ...);
// The name of a device symbol that the host compile of the same file also knows.
char *pass_symbol(const Pass *pass, const char *role);

#endif
