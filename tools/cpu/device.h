// The state behind the cudart stand-in: devices, their streams and their memory. The functions in
// api/ are thin, since they are compiled once for each meaning of the default stream.
#ifndef FLOPMETER_CPU_DEVICE_H
#define FLOPMETER_CPU_DEVICE_H

#include "jit/jit.h"
#include <cuda_runtime_api.h>

// Weak, as the functions that take no stream come out twice under the same name.
#define API __attribute__((weak, visibility("default"))) cudaError_t
#define EXPORT __attribute__((visibility("default")))

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define STREAM(handle) find_stream((handle) ? (handle) : cudaStreamPerThread)
#else
#define STREAM(handle) find_stream(handle)
#endif

enum { MAX_DEVICES = 16, MAX_SHARED_BYTES = 163 << 10, MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535 };

typedef struct CUstream_st Stream;
typedef struct CUgraph_st Graph;

typedef struct {
  int ordinal;
  atomic_bool is_active;
  _Atomic cudaError_t fault; // It stays until a reset.
  atomic_uint next_grid_id;
  Stream *legacy_stream;
} Device;

// ---- device.c ----

typedef struct {
  int ordinal;
  cudaError_t last_error;
  enum cudaStreamCaptureMode capture_mode;
  Stream *own_streams[MAX_DEVICES];
} Caller;

Caller *caller(void);
int device_count(void);
Device *device_at(int ordinal);
Device *current_device(void); // It is active afterwards.
// Records an API call's failure for cudaGetLastError, and returns the status.
cudaError_t result(cudaError_t status);
void reset_device(Device *device);

// ---- registry.c: what the host program has registered ----

cudaError_t find_kernel(const void *stub, const Function **function);
cudaError_t find_variable(const void *handle, const Variable **variable);
void reset_programs(const Device *device);

// ---- memory.c ----

typedef struct {
  char *start;
  size_t size;
  enum cudaMemoryType type;
  int device;
  bool is_ours; // As opposed to registered.
} Allocation;

cudaError_t allocate(void **pointer, size_t size, enum cudaMemoryType type);
cudaError_t register_memory(void *pointer, size_t size);
cudaError_t release_memory(void *pointer);
// The allocation that holds an address; of type cudaMemoryTypeUnregistered if there is none.
Allocation find_allocation(const void *pointer);
void release_all_memory(const Device *device);

// ---- task.c: work that can go in a stream or a graph ----

typedef struct Task {
  enum cudaGraphNodeType type;
  cudaError_t (*run)(const struct Task *task);
  void *owned; // Freed with the task.
  union {
    struct {
      const void *stub;
      Grid grid;
    } kernel;
    struct {
      struct cudaPitchedPtr to, from;
      struct cudaExtent extent;
    } copy;
    struct {
      struct cudaPitchedPtr to;
      struct cudaExtent extent; // Its width is in elements.
      unsigned value, element_bytes;
    } fill;
    struct {
      cudaHostFn_t function;
      void *data;
    } host;
  };
} Task;

// Tasks are counted references. Each of these returns one.
Task *new_task(Task task);
void release_task(void *task);
cudaError_t kernel_task(Task **task, const void *stub, dim3 blocks, dim3 threads, void **arguments,
                        size_t shared_bytes, bool is_cooperative);
Task *copy_task(struct cudaPitchedPtr to, struct cudaPitchedPtr from, struct cudaExtent extent);
Task *copy_3d_task(const struct cudaMemcpy3DParms *parameters);
Task *fill_task(struct cudaPitchedPtr to, struct cudaExtent extent, unsigned value,
                unsigned element_bytes);
Task *host_task(cudaHostFn_t function, void *data);

static inline struct cudaPitchedPtr rows(const void *start, size_t pitch) {
  return (struct cudaPitchedPtr){(void *)start, pitch, 0, 0};
}

// ---- stream.c ----

// A point in a stream's work.
typedef struct {
  Stream *stream;
  uint64_t ticket;
  Graph *capture;
} Mark;

Stream *find_stream(cudaStream_t handle);
Stream *create_stream(unsigned flags);
void destroy_stream(Stream *stream);
unsigned long long stream_id(const Stream *stream);
unsigned stream_flags(const Stream *stream);
// Takes the task, and queues or captures it.
cudaError_t submit(Stream *stream, Task *task);
// Also waits for it, unless it was captured.
cudaError_t submit_and_wait(Stream *stream, Task *task);
Mark mark_stream(Stream *stream);
void follow_mark(Stream *stream, Mark mark);
cudaError_t await_mark(Mark mark, bool wait);
cudaError_t await_device(Device *device);

cudaError_t begin_capture(Stream *stream, enum cudaStreamCaptureMode mode);
cudaError_t end_capture(Stream *stream, Graph **graph);
enum cudaStreamCaptureStatus capture_status(const Stream *stream);
// As on a GPU, calls such as cudaMalloc spoil any capture that is not relaxed.
cudaError_t unsafe_call(void);

// ---- graph.c ----

struct CUgraphNode_st {
  Task *task;   // Or NULL,
  Graph *child; // or NULL.
  GPtrArray *dependencies;
};

struct CUgraph_st {
  GPtrArray *nodes;
  // While it is being captured.
  Stream *origin;
  const Caller *capturer;
  enum cudaStreamCaptureMode mode;
  bool is_spoilt;
};

Graph *new_graph(void);
void free_graph(Graph *graph);
Graph *copy_graph(const Graph *graph);
// Takes the task or the child.
cudaGraphNode_t add_node(Graph *graph, Task *task, Graph *child,
                         const cudaGraphNode_t *dependencies, size_t count);
// Appends a reference to each task, in an order that the dependencies allow.
void flatten_graph(const Graph *graph, GPtrArray *tasks);

#endif
