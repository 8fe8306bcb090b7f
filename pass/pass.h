// The state of one run of the pass over one module, and the steps of that run.
#ifndef FLOPMETER_PASS_PASS_H
#define FLOPMETER_PASS_PASS_H

#include "abi/layout.h"
#include "compiler/llvm_extras.h"
#include "compiler/settings.h"
#include "ir/ptx_call.h"

typedef struct {
  bool detail, source_level;
  bool cpu;       // Embed the IR for the CPU device instead of compiling it.
  bool oracle;    // One atomic counter in each block: slow, and plainly right.
  bool uncounted; // Add no counters, so that the CPU device can run plain code.
  bool audit;     // With detail, also report how often warps add to counters.
  bool blocks;    // Also report how often each block ran.
} Options;

// Where a cost is booked. All but the line are indices of strings.
typedef struct {
  unsigned file, line, function, library_function;
} Place;

// Names a count in a unit's table: a counter, or a sum of earlier counts.
typedef struct {
  unsigned index;
  bool is_sum;
} Count;

typedef struct {
  Count count;
  bool negative;
} Term;

// Each time that `count` goes up by one, `metric` goes up by `amount`.
typedef struct {
  Count count;
  Metric metric;
  int64_t amount;
  unsigned place, label;
} Cost;

// A function that belongs to exactly one unit.
typedef struct {
  LLVMValueRef function;
  unsigned name;     // Before it was copied.
  Place called_from; // For library code, the user's line that called it.
  bool may_exit, is_recursive;
  GArray *calls; // Term: the counts of the calls to it that are known so far.
} Member;

typedef struct {
  LLVMValueRef root;
  bool is_guest;
  uint64_t id;
  GPtrArray *members;     // Member, callers before callees except in recursion.
  unsigned spaces;        // Bit for each Space that a pointer of unknown origin may reach.
  bool reads_shared_size; // So that size cannot be changed to pick a bank.
  GArray *arguments;      // RecordedArgument
  Shape shape;
  uint64_t state_offset;
  GArray *sum_lengths, *terms; // unsigned, and Term: all sums end to end.
  GArray *costs;
  // Stand-ins for constants that are known only once all counters are.
  LLVMValueRef state, shards, shard_mask, shard_bytes, counter_count;
  LLVMValueRef guest_shards, guest_host;
  LLVMValueRef first_thread, thread_count; // Of a kernel: where one thread works for the launch.
} Unit;

typedef struct {
  Ir ir;
  Options options;
  Invocation invocation;
  PtxSpellings *spellings;
  unsigned architecture; // 80 for sm_80.
  bool failed;
  GPtrArray *units;
  GHashTable *members;        // Function to Member.
  GHashTable *pointer_spaces; // Value to bits of Space.
  GHashTable *source_files;   // DIFile to what places.c knows of it.
  GHashTable *string_indices, *place_indices;
  GPtrArray *strings;
  GArray *places;
  LLVMValueRef running, arena;
} Pass;

G_GNUC_PRINTF(2, 3) void pass_fail(Pass *pass, const char *format, ...);
// The name of a device symbol that the host compile of the same file also knows.
char *pass_symbol(const Pass *pass, const char *role);

// host.c
bool instrument_host(Pass *pass);

// The device steps, in order.
GHashTable *measure_plain_registers(Pass *pass);           // registers.c
void form_units(Pass *pass);                               // units.c
void link_device_code(Pass *pass);                         // module.c
void emit_prologue(Pass *pass, Unit *unit);                // prologue.c
void count_member(Pass *pass, Unit *unit, Member *member); // count.c
void finish_module(Pass *pass);                            // module.c
void keep_occupancy(Pass *pass, GHashTable *plain);        // registers.c
void embed_for_cpu(Pass *pass);                            // embed.c

// target.c: a machine like the compiler's own, or NULL if this LLVM lacks the NVPTX backend.
LLVMTargetMachineRef target_machine(const Pass *pass);
// The value of a string attribute of the module's functions, such as "target-cpu". Free with
// g_free.
char *target_attribute(LLVMModuleRef module, const char *name);

#endif
