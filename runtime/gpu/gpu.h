// The one interface through which the runtime reaches CUDA. It has none of CUDA's types, so the
// core does not depend on which API the program uses.
//
// Each call goes to the cudart that an instrumented object was linked with. A call may leave an
// error that the program would see, so it belongs on a helper thread, or between gpu_enter and
// gpu_leave, or before gpu_hide_error.
#ifndef FLOPMETER_RUNTIME_GPU_GPU_H
#define FLOPMETER_RUNTIME_GPU_GPU_H

#include "abi/hooks.h"
#include "profile/records.h"

typedef int GpuStatus;

enum { GPU_OK = 0, GPU_OUT_OF_MEMORY = 2, GPU_WRONG_CODE = 200 };

typedef struct GpuStream GpuStream;
typedef struct GpuGraph GpuGraph;
typedef struct GpuGraphNode GpuGraphNode;

// ---- Errors ----

const char *gpu_error_text(const Cudart *cudart, GpuStatus status);
bool gpu_is_absent(GpuStatus status); // There is no GPU, or no driver.
// The error that the calling thread's cudaGetLastError would give.
GpuStatus gpu_waiting_error(const Cudart *cudart);
// Clears the error of a failed call, unless the program had one waiting `before` it.
void gpu_hide_error(const Cudart *cudart, GpuStatus before);

// ---- Devices ----

// Each context has its own copy of every module's variables.
typedef struct {
  int ordinal;  // Of its device.
  void *handle; // NULL for the device's primary context, which is the one that cudart makes.
  uint64_t id;  // Unlike a handle, never used again. 0 for a primary context.
} GpuContext;

// What cudart kept for the calling thread before the runtime made calls of its own.
typedef struct {
  const Cudart *cudart;
  GpuStatus error;
  int capture_mode;
  bool has_moved; // From `origin`.
  GpuContext origin;
} GpuVisit;

// Between these, calls go to that context, and leave other threads' captures valid.
GpuVisit gpu_enter(const Cudart *cudart, GpuContext context);
void gpu_leave(GpuVisit visit);
// It tells the program's own contexts from the primary one only after look_for_driver.
GpuStatus gpu_current_context(const Cudart *cudart, GpuContext *context);
GpuStatus gpu_stack_limit(const Cudart *cudart, size_t *bytes);
GpuStatus gpu_set_stack_limit(const Cudart *cudart, size_t bytes);

enum { GPU_NAME_BYTES = 256 };

// The record points to `name`.
GpuStatus gpu_describe(const Cudart *cudart, int ordinal, char name[GPU_NAME_BYTES],
                       DeviceRecord *record);

// ---- Streams ----

// One that never waits for the program's streams.
GpuStatus gpu_create_stream(const Cudart *cudart, GpuStream **stream);
// `id` is set unless the stream is being captured.
GpuStatus gpu_inspect_stream(const Cudart *cudart, GpuStream *stream, bool *is_capturing,
                             uint64_t *id);
// For the whole context if `stream` is NULL.
GpuStatus gpu_wait(const Cudart *cudart, GpuStream *stream);

// ---- Memory ----

GpuStatus gpu_map_host_memory(const Cudart *cudart, void *memory, size_t bytes, void **on_device);
bool gpu_has_unmapped(const Cudart *cudart, const void *memory);
// If the device has no room, `memory` becomes NULL, and that is no error.
GpuStatus gpu_allocate_zeroed(const Cudart *cudart, GpuStream *stream, size_t bytes, void **memory);
// In either direction. It returns when the copy is done.
GpuStatus gpu_copy(const Cudart *cudart, GpuStream *stream, void *to, const void *from,
                   size_t bytes);
GpuStatus gpu_find_variable(const Cudart *cudart, const void *handle, void **on_device);

// ---- Kernels ----

// Asking also loads the kernel.
GpuStatus gpu_shared_memory_limit(const Cudart *cudart, const void *kernel, size_t *bytes);
GpuStatus gpu_raise_shared_memory_limit(const Cudart *cudart, const void *kernel, size_t bytes);
// For each multiprocessor; 0 on failure.
int gpu_resident_blocks(const Cudart *cudart, const void *kernel, int threads, size_t shared_bytes);
// Launches one block, and hides a failure. An early one may start before the kernel in front of it
// ends.
bool gpu_launch_block(const Cudart *cudart, GpuStream *stream, const void *kernel, unsigned threads,
                      bool is_early, void *argument);

// ---- Graphs ----

typedef struct {
  enum { NODE_OTHER, NODE_KERNEL, NODE_CHILD, NODE_CONDITIONAL } kind;

  const void *kernel; // NULL for a library's, which cudart cannot name.
  size_t shared_bytes;
  GpuGraph *child;
} GpuNodeContents;

// Free `nodes` with free.
bool gpu_list_nodes(const Cudart *cudart, GpuGraph *graph, GpuGraphNode ***nodes, size_t *count);
GpuNodeContents gpu_inspect_node(const Cudart *cudart, GpuGraphNode *node);
bool gpu_set_node_shared_bytes(const Cudart *cudart, GpuGraphNode *node, size_t bytes);

// ---- driver.c: what cudart cannot be asked ----

// This needs the loader, so no lock may be held: a library's constructor may be waiting for it.
void look_for_driver(void);
// The rest use what that found.
bool is_on_cpu_device(void);
uint64_t cpu_device_progress(void);
// Whether its primary context is active.
bool device_is_in_use(int ordinal, bool *exists);
GpuContext driver_current_context(int ordinal);
void driver_enter_context(GpuContext context);
// Of one that is not primary.
bool context_exists(GpuContext context);

// The work that the current context has been given so far. NULL if the driver cannot tell.
typedef struct GpuMark GpuMark;
GpuMark *mark_context(void);
bool is_mark_pending(GpuMark *mark);
void free_mark(GpuMark *mark);

#endif
