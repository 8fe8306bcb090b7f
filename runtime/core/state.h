// The runtime's state. One lock guards all of it, and unless they say otherwise, the functions in
// core/ expect it to be held. Nothing is freed before exit, except what each launch needs.
#ifndef FLOPMETER_RUNTIME_CORE_STATE_H
#define FLOPMETER_RUNTIME_CORE_STATE_H

#include "gpu/gpu.h"
#include "profile/tally.h"
#include "system/invariant.h"
#include "system/process.h"
#include "system/profile.h"
#include <stdatomic.h>

#define EXPORT __attribute__((visibility("default")))

enum {
  MAX_DEVICES = 64,
  MAX_CONTEXTS = 2 * MAX_DEVICES, // The primary one of each, and then the program's own.
  LOG_BYTES = 16 << 20,
  REPLICA_POOL_BYTES = 16 << 20,
  LOG_SIZE_CLASSES = 32
};

typedef struct Region {
  struct Region *parent;
  unsigned number; // In the profile. The root, 0, stands for no region.
  char *path;
} Region;

typedef struct Drain Drain; // See drains.c.
typedef struct Image Image;

// What a kernel has run so far in one region.
typedef struct RegionTotals {
  struct RegionTotals *next;
  const Region *region;
  Tally *tally;
  bool is_mixed; // Some of its launches belong to regions inside that one.
} RegionTotals;

// One state of a kernel on one device: the kernel's own, or a replica. An indirect callee has one
// too, which only names its unit.
typedef struct Kernel {
  Image *image;
  const TableUnit *unit;
  uint64_t state_offset; // In words from the module's states.
  struct Kernel *owner;  // Itself, unless it is a replica.

  // Of an owner.
  RegionTotals *totals;
  struct Kernel **replicas; // REPLICAS of them, or NULL until the first is made.
  // A bit for each replica that must not be made, since the program's own sizes would pick it.
  uint32_t program_replicas;

  // Of a replica.
  unsigned replica;
  bool is_bound;      // The device is known to have its entry in the table of replicas.
  unsigned graphs;    // The executable graphs that use it.
  size_t tried_bytes; // 1 more than a wanted size that it is known not to harm, or 0.

  // Launches whose drains have not been read, oldest first.
  Drain *oldest, *newest;
  struct Kernel *next_busy;
  bool is_busy;
  // Of the newest launch; and the newest launch that was on another stream, or in another region.
  uint64_t stream, last_on_other_stream, last_in_other_region;
  uint64_t group_until; // Launches up to this one may have overlapped.
  bool held_open;       // A launch went without a drain; only a sweep ends its group.

  // The group of launches that is being gathered.
  Tally *group;
  Buffer launch_records;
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
  Image *images[MAX_CONTEXTS];
} Module;

// A device, as one context sees it.
typedef struct Device {
  GpuContext context;
  unsigned slot; // In the tables that have one for each context.
  bool is_described, is_attached, is_broken;
  bool has_undrained; // Counts that a reset would lose.
  char name[GPU_NAME_BYTES];
  uint32_t most_shards;          // That its multiprocessors can pick.
  GpuStream *stream;             // The runtime's own.
  uint64_t *log, *log_on_device; // Mapped host memory, which outlives faults and resets.
  size_t log_used, logs_in_use, logs_abandoned;
  uint64_t *free_logs[LOG_SIZE_CLASSES];
  uint64_t callee_words;          // A log has room for all indirect callees.
  Buffer indirect_callees, stubs; // Sorted IndirectCallee and Stub.
  Buffer kernels;                 // Kernel *: those of all its images, and their replicas.
  char *replica_pool;             // Device memory; NULL if there was none to be had.
  size_t replica_pool_used;
  void *footprint;
  unsigned modules_seen;
  uint64_t stack_percent, stack_end_bytes; // What its modules need; see stack.c.
  bool is_stack_due;
  size_t stack_asked, stack_given; // The program's limit, and the real one.
} Device;

typedef struct {
  uint64_t id;
  Kernel *kernel;
} IndirectCallee;

// The host function by which the program launches a kernel.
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
  atomic_bool has_used_cuda;     // As far as hooks have seen.
  atomic_bool settling, exiting; // These are also read without the lock.
  bool started, paused, exit_sweep_is_set;
  bool totals_only;
  bool launched;                // Since the last sweep.
  unsigned launching, captures; // Those that are under way.
  unsigned images_written, region_count;
  uint64_t sequence; // Of the newest drain.
  uint64_t drains_read;
  unsigned long wait_seconds;
  // Modules are added without the lock, which a library's constructor must not wait for.
  Module *_Atomic modules;
  atomic_uint module_changes;
  Device *devices[MAX_CONTEXTS];
  Kernel *busy; // Those with drains that have not been read.
  Region root;
} Runtime;

extern Runtime runtime;

void lock_runtime(void); // Does first what may not be done under the lock.
void lose_memory(void);  // Marks the profile incomplete.
// That of any module that is still loaded, or NULL.
const Cudart *any_cudart(void);

static inline const Cudart *cudart_of(const Image *image) {
  return image->module->host->cudart;
}

#endif
