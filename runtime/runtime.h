// The runtime's state. One lock guards all of it; unless said otherwise, the functions declared
// here expect it to be held. Nothing is freed before exit, except what each launch needs.
#ifndef FLOPMETER_RUNTIME_H
#define FLOPMETER_RUNTIME_H

#include "process.h"
#include "profile.h"
#include "tally.h"
#include <cuda_runtime_api.h>
#include <stdatomic.h>

#define EXPORT __attribute__((visibility("default")))
// Calls the cudart that a module was linked with.
#define CUDART(host, name) ((__typeof__(&(name)))(host)->cudart[CUDART_##name])

enum { MAX_DEVICES = 64, LOG_BYTES = 16 << 20, LOG_SIZE_CLASSES = 32 };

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
} Ledger;

// A kernel on one device.
typedef struct Kernel {
  Image *image;
  const TableUnit *unit;
  Ledger *ledgers;

  // Launches whose drains have not been read, oldest first.
  Pending *oldest, *newest;
  struct Kernel *next_busy;
  bool is_busy;
  // Of the newest launch; and the launch before on any other.
  uint64_t stream, last_on_other_stream;
  uint64_t group_until; // Launches up to this one may have overlapped.
  bool held_open;       // A launch went without a drain; only a sweep ends its group.

  // The group of launches that is being gathered.
  Tally *group;
  Buffer notes;
  const Region *group_region;
  uint64_t group_start;
  // Launches that it must have, unless an uncounted copy of the kernel ran them.
  uint64_t group_due;
  bool group_overlapped;
} Kernel;

// A module on one device.
struct Image {
  struct Module *module;
  struct Device *device;
  Table *table;    // NULL if the module has no counted code for this device.
  Kernel *kernels; // One for each unit.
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
  unsigned launching, captures, module_changes, images_written;
  uint64_t sequence;
  unsigned long wait_seconds;
  Module *modules;
  Device *devices[MAX_DEVICES];
  Kernel *busy;
  Region root;
} Runtime;

extern Runtime runtime;

// lifecycle.c
void runtime_start(void);
void lose_memory(void); // Marks the profile incomplete.
void sweep_at_exit(void);

// devices.c
// Readies a device, with all modules on it. NULL if that is not possible.
Device *attach_device(const HostModule *host, int ordinal);
void detach_device(Device *device);
bool device_is_in_use(int ordinal, bool *exists);
void enter_device(const HostModule *host, int ordinal); // For helper threads.
const HostModule *any_host(void);
// The entries for a kernel's host function: several, if several objects define it.
const Stub *find_stubs(const Device *device, const void *address, size_t *count);
Kernel *find_guest(const Kernel *host, uint64_t id);

// drains.c
// Reserves a drain for a launch that is about to be made, and returns it in front of `others`.
Pending *expect_launch(Kernel *kernel, uint64_t stream, const Region *region, Pending *others);
// Queues, or cancels, a list of drains. The lock need not be held.
void submit_drains(Pending *drains, cudaStream_t stream, bool launched);
// For a direct launch: if it has just this one drain, that must find it.
void mark_due(Pending *drain);
void collect_kernel(Kernel *kernel);
void collect_finished(void);
bool has_pending_drains(const Device *device);
void abandon_drains(Device *device, const char *why);

// groups.c
void add_to_group(Kernel *kernel, const uint64_t *log, const Region *region, uint64_t sequence);
void close_group(Kernel *kernel);

// settle.c: waits for all devices and reads all counters. 0 seconds is no limit. It unlocks
// meanwhile.
void settle(unsigned long seconds);

// graphs.c
void remember_graph(const HostModule *host, cudaGraphExec_t executable, cudaGraph_t graph);
void forget_graph(cudaGraphExec_t executable);
// The distinct host functions of a graph's kernels, or NULL if the graph is unknown.
const Buffer *graph_kernels(cudaGraphExec_t executable);

// interface.c
const Region *current_region(void);
const Region *common_region(const Region *a, const Region *b);

// summary.c
// Calls `visit` for each ledger of each kernel.
void for_each_ledger(void (*visit)(void *context, const Ledger *ledger), void *context);
void print_summary(const char *profile);

#endif
