// The runtime's state. One lock guards all of it; unless said otherwise, the functions declared
// here expect it to be held. Nothing is freed before exit, except what each launch needs.
#ifndef FLOPMETER_RUNTIME_CORE_STATE_H
#define FLOPMETER_RUNTIME_CORE_STATE_H

#include "gpu/driver.h"
#include "profile/tally.h"
#include "system/process.h"
#include "system/profile.h"
#include <stdatomic.h>

#define EXPORT __attribute__((visibility("default")))

enum { MAX_DEVICES = 64, LOG_BYTES = 16 << 20, BANK_POOL_BYTES = 16 << 20, LOG_SIZE_CLASSES = 32 };

typedef struct Region {
  struct Region *parent;
  unsigned number; // In the profile. The root, 0, stands for no region.
  char *path;
} Region;

typedef struct Pending Pending;
typedef struct Image Image;

// What a kernel has run so far in one region.
typedef struct Ledger {
  struct Ledger *next;
  const Region *region;
  Tally *tally;
  bool is_mixed; // Some of its launches belong to regions inside that one.
} Ledger;

// One state of a kernel on one device: the kernel's own, or a bank.
typedef struct Kernel {
  Image *image;
  const TableUnit *unit;
  uint64_t state_offset; // In words from the module's states.
  struct Kernel *owner;  // Itself, unless it is a bank.

  // Of an owner.
  Ledger *ledgers;
  struct Kernel **banks;  // BANKS of them, or NULL until the first is made.
  uint32_t program_banks; // A bit for each bank that the program's own sizes pick, and is not made.

  // Of a bank.
  unsigned bank;
  bool is_bound;      // The device is known to have its entry in the table of banks.
  unsigned graphs;    // The executable graphs that use it.
  size_t tried_bytes; // 1 more than a wanted size that it is known not to harm, or 0.

  // Launches whose drains have not been read, oldest first.
  Pending *oldest, *newest;
  struct Kernel *next_busy;
  bool is_busy;
  // Of the newest launch; and the newest launch that was on another stream, or in another region.
  uint64_t stream, last_on_other_stream, last_in_other_region;
  uint64_t group_until; // Launches up to this one may have overlapped.
  bool held_open;       // A launch went without a drain; only a sweep ends its group.

  // The group of launches that is being gathered.
  Tally *group;
  Buffer notes;
  const Region *group_region;
  uint64_t group_start;
  // Launches that it must have, unless an uncounted copy of the kernel ran them.
  uint64_t group_due;
  bool group_may_have_more; // Than those, from the launches that hooks saw.
  bool group_overlapped, group_is_mixed;
} Kernel;

// A module on one device.
struct Image {
  struct Module *module;
  struct Device *device;
  Table *table;    // NULL if the module has no counted code for this device.
  Kernel *kernels; // One for each unit.
  uint64_t states; // Their address on the device.
  unsigned number; // In the profile, counted from 1; 0 until it is written.
  bool is_loaded;
};

typedef struct Module {
  struct Module *next;
  const HostModule *host; // NULL once it has been unloaded.
  Image *images[MAX_DEVICES];
} Module;

typedef struct Device {
  int ordinal;
  bool is_described, is_attached, is_broken;
  bool has_undrained; // Counts that a reset would lose.
  char name[256];
  cudaStream_t stream;
  uint64_t *log, *log_on_device; // Mapped host memory, which outlives faults and resets.
  size_t log_used, logs_in_use, logs_abandoned;
  uint64_t *free_logs[LOG_SIZE_CLASSES];
  uint64_t guest_words; // A log has room for all guests.
  Buffer guests, stubs; // Sorted Guest and Stub.
  Buffer kernels;       // Kernel *: those of all its images, and their banks.
  char *bank_pool;      // Device memory; NULL if there was none to be had.
  size_t bank_pool_used;
  void *footprint;
  unsigned modules_seen;
} Device;

typedef struct {
  uint64_t id;
  Kernel *guest;
} Guest;

typedef struct {
  const void *address;
  Kernel *kernel; // NULL if it is not counted.
  const char *symbol;
} Stub;

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t idle;  // Signalled when `launching` falls to 0, or `settling` ends.
  atomic_bool disabled; // In the child of a fork, and after the summary.
  atomic_bool lacks_gpu;
  bool started, paused, settling, exiting, exit_sweep_is_set;
  bool totals_only;
  bool launched; // Since the last sweep.
  unsigned launching, captures, images_written, region_count;
  uint64_t sequence, drains_read;
  unsigned long wait_seconds;
  // Modules are added without the lock, which a library's constructor must not wait for.
  Module *_Atomic modules;
  atomic_uint module_changes;
  Device *devices[MAX_DEVICES];
  Kernel *busy;
  Region root;
} Runtime;

extern Runtime runtime;

// lifecycle.c
void lock_runtime(void); // Does first what may not be done under the lock.
void runtime_start(void);
void lose_memory(void); // Marks the profile incomplete.
void sweep_at_exit(void);

// writer.c
void start_writer(void);
void save_finished_launches(void); // It unlocks meanwhile.

// devices.c
// Readies a device, with all modules on it. NULL if that is not possible.
Device *attach_device(const HostModule *host, int ordinal);
void detach_device(Device *device);
const HostModule *any_host(void);
// The entries for a kernel's host function: several, if several objects define it.
const Stub *find_stubs(const Device *device, const void *address, size_t *count);
Kernel *find_guest(const Kernel *host, uint64_t id);

// drains.c
// What a drain is to find.
typedef enum {
  EXPECT_ONE,      // Exactly one launch, made directly.
  EXPECT_SOME,     // Any number: those of a graph, or of a copy of the kernel that may not be used.
  EXPECT_LEFTOVERS // In a sweep, those that had no drain.
} Expectation;

// Reserves a drain for a launch that is about to be made, and returns it in front of `others`.
Pending *expect_launch(Kernel *kernel, uint64_t stream, const Region *region, Expectation expected,
                       Pending *others);
// Whether a launch would be counted together with one on another stream, or in another region.
bool would_overlap(const Kernel *kernel, uint64_t stream);
bool would_mix_regions(const Kernel *kernel, uint64_t stream, const Region *region);
// These two do not need the lock. One comes before the launch, and the other queues or cancels the
// drains after it.
void bind_banks(const Pending *drains, cudaStream_t stream);
void submit_drains(Pending *drains, cudaStream_t stream, bool launched);
void collect_kernel(Kernel *kernel);
void collect_finished(void);
bool has_pending_drains(const Device *device);
void abandon_drains(Device *device, const char *why);

// groups.c
void add_to_group(Kernel *kernel, const uint64_t *log, uint64_t sequence);
void add_region_to_group(Kernel *kernel, const Region *region);
void close_group(Kernel *kernel);

// settle.c: waits for all devices and reads all counters. 0 seconds is no limit. It unlocks
// meanwhile.
void settle(unsigned long seconds);

// banks.c
// The state that a launch with this much dynamic shared memory counts in.
Kernel *state_picked_by(Kernel *owner, size_t shared_bytes);
// Each of these returns a size of shared memory, which may be up to 63 bytes more than was wanted.
size_t size_for_launch(const Stub *copies, size_t count, size_t wanted, uint64_t stream,
                       const Region *region);
size_t size_for_bank(const Stub *copies, size_t count, Kernel *bank, size_t wanted);
// NULL if there is none. To give it back, lower its count of graphs.
Kernel *reserve_bank_for_graph(Kernel *owner);
void forget_banks(Device *device);

// graphs.c
// A kernel that a graph runs.
typedef struct {
  const void *function; // NULL for a library's, which cudart cannot name.
  size_t shared_bytes;  // As far as it picks a bank.
} GraphKernel;

// Around a call that builds an executable graph from a graph, or updates one. `executable` is NULL
// if the call failed. The second returns whether it may have failed because of the banks.
void *before_graph_build(const HostModule *host, cudaGraph_t graph, bool may_pick_banks);
bool after_graph_build(void *build, cudaGraphExec_t executable);
void note_graph_kernel(cudaGraphExec_t executable, const void *function, size_t shared_bytes);
void note_graph_child(cudaGraphExec_t executable, cudaGraph_t child);
void note_conditional_node(cudaGraphNode_t node,
                           const struct cudaConditionalNodeParams *parameters);
void forget_graph(cudaGraphExec_t executable);
// The distinct GraphKernels of a graph, or NULL if it may run any.
const Buffer *graph_kernels(cudaGraphExec_t executable);

// launches.c: these take the lock themselves. after_launch returns whether to launch again.
void before_launch(const HostModule *host, HookCall *call);
bool after_launch(const HostModule *host, HookCall *call, cudaError_t status);

// interface.c
const Region *current_region(void);
const Region *common_region(const Region *a, const Region *b);

// summary.c
// Calls `visit` for each ledger of each kernel.
void for_each_ledger(void (*visit)(void *context, const Ledger *ledger), void *context);
// Calls `visit` with the symbol of each kernel that ran without being counted, perhaps twice.
void for_each_uncounted(void (*visit)(void *context, const char *symbol, uint64_t nanoseconds),
                        void *context);
void print_summary(const char *profile);

#endif
