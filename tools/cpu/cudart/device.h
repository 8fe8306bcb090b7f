// The state behind the cudart stand-in: devices, their streams and their memory. The functions in
// api/ are thin, since they are compiled once for each meaning of the default stream.
#ifndef FLOPMETER_CPU_CUDART_DEVICE_H
#define FLOPMETER_CPU_CUDART_DEVICE_H

#include "engine/jit/jit.h"
#include <cuda_runtime_api.h>

// Weak, as the functions that take no stream come out twice under the same name.
#define API __attribute__((weak, visibility("default"))) cudaError_t
#define EXPORT __attribute__((visibility("default")))

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define STREAM(handle) find_stream((handle) ? (handle) : cudaStreamPerThread)
#else
#define STREAM(handle) find_stream(handle)
#endif

// CUDA 13 added edge data to several functions. All edges are alike here.
#if CUDART_VERSION >= 13000
#define EDGE_DATA(Type) Type edge_data,
#else
#define EDGE_DATA(Type)
#endif

enum { MAX_DEVICES = 16, MAX_SHARED_BYTES = 163 << 10, MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535 };

typedef struct CUstream_st Stream;
typedef struct CUgraph_st Graph;

enum { MAX_CONTEXTS = 64, MAX_PUSHED_CONTEXTS = 16, DEFAULT_STACK_BYTES = 1024 };

// Each has its own streams, allocations and copy of every module's variables.
typedef struct CUctx_st {
  int index; // Below MAX_DEVICES, it is that device's primary context.
  int ordinal;
  atomic_bool is_active;
  _Atomic uint64_t id;       // A new one each time that it becomes active.
  _Atomic cudaError_t fault; // It stays until a reset.
  atomic_uint next_grid_id;
  atomic_size_t stack_bytes; // Only reported: stacks here are always large.
  Stream *legacy_stream;
} Context;

static inline Size3 size_of(dim3 size) {
  return (Size3){size.x, size.y, size.z};
}

static inline dim3 dim3_of(Size3 size) {
  return (dim3){size.x, size.y, size.z};
}

// How many of a kernel's threads a multiprocessor has registers for.
static inline unsigned threads_that_fit(const Function *function) {
  return warps_per_scheduler(function->registers) * SCHEDULERS * WARP_SIZE;
}

// ---- device.c ----

typedef struct {
  Context *context; // NULL until it has used one.
  Context *pushed[MAX_PUSHED_CONTEXTS];
  unsigned pushed_count;
  cudaError_t last_error;
  enum cudaStreamCaptureMode capture_mode;
  Stream *own_streams[MAX_CONTEXTS];
} Caller;

Caller *caller(void);
int device_count(void);
Context *primary_context(int ordinal); // NULL if there is no such device.
Context *new_context(int ordinal);     // NULL if there are too many.
Context *activate(Context *context);
Context *current_context(void); // It is active afterwards.
// Records an API call's failure for cudaGetLastError, and returns the status.
cudaError_t result(cudaError_t status);

// ---- registry.c: what the host program has registered ----

// A handle stands for its stub wherever a kernel is named. NULL if the stub is unknown.
cudaKernel_t kernel_handle(const void *stub);
cudaError_t find_kernel(const void *stub, const Function **function);
cudaError_t find_variable(const void *handle, const Variable **variable);
cudaError_t find_in_variable(const void *handle, size_t offset, size_t size, void **address);
void reset_programs(const Context *context);

// ---- memory.c ----

typedef struct {
  char *start;
  size_t size;
  enum cudaMemoryType type;
  int device;
  const Context *context;
  bool is_ours;     // As opposed to registered.
  bool is_a_graphs; // Each launch of the graph uses it again, so freeing it does nothing.
} Allocation;

cudaError_t allocate(void **pointer, size_t size, enum cudaMemoryType type);
cudaError_t allocate_for_graph(void **pointer, size_t size);
cudaError_t register_memory(void *pointer, size_t size);
cudaError_t release_memory(void *pointer);
// The allocation that holds an address; of type cudaMemoryTypeUnregistered if there is none.
Allocation find_allocation(const void *pointer);
void release_all_memory(const Context *context);

// What a cudaArray_t points to. Layers and the faces of cubes count as depth.
struct cudaArray {
  char *data;
  size_t size[3], pitch;
  struct cudaChannelFormatDesc format;
};

static inline size_t texel_bytes(struct cudaChannelFormatDesc format) {
  return (format.x + format.y + format.z + format.w) / CHAR_BIT;
}

// ---- task.c: work that can go in a stream or a graph ----

// What a cudaGraphConditionalHandle points to. Kernels may hold one, so it is never freed.
typedef struct {
  atomic_uint value; // First, for cpu_set_conditional.
  unsigned initial;
} Condition;

typedef struct Task {
  enum cudaGraphNodeType type;
  cudaError_t (*run)(const struct Task *task);
  void *owned; // Freed with the task.

  union {
    struct {
      const void *stub;
      void **arguments; // Point into the grid's parameters.
      Grid grid;
      bool is_drain;
      struct Task *original; // Owns the parameters, if this is a numbered copy.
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

    struct {
      Condition *condition;
      enum cudaGraphConditionalNodeType kind;
      GPtrArray *bodies; // For each, a GPtrArray of its tasks.
    } conditional;
  };
} Task;

// Tasks are counted references. Each of these returns one.
Task *new_task(Task task);
void release_task(void *task);
cudaError_t kernel_task(Task **task, const void *stub, dim3 blocks, dim3 threads, void **arguments,
                        size_t shared_bytes, bool is_cooperative);
// The same launch as a node of a graph, whose grid id is its place there.
Task *numbered_kernel_task(Task *task, uint32_t grid_id);
Task *copy_task(struct cudaPitchedPtr to, struct cudaPitchedPtr from, struct cudaExtent extent);
Task *copy_3d_task(const struct cudaMemcpy3DParms *parameters);
Task *fill_task(struct cudaPitchedPtr to, struct cudaExtent extent, unsigned value,
                unsigned element_bytes);
Task *host_task(cudaHostFn_t function, void *data);
// The function gets a copy of the data, which is the task's `owned`.
Task *host_task_with_copy(cudaHostFn_t function, const void *data, size_t size);
// Takes the bodies.
Task *conditional_task(Condition *condition, enum cudaGraphConditionalNodeType kind,
                       GPtrArray *bodies);

static inline struct cudaPitchedPtr rows(const void *start, size_t pitch) {
  return (struct cudaPitchedPtr){(void *)start, pitch, 0, 0};
}

// ---- graph.c ----

// What a node does.
typedef struct {
  enum cudaGraphNodeType type;
  Task *task;          // A kernel, a copy, a fill or a host function.
  GPtrArray *children; // Graph: a child, or the bodies of a conditional node.
  Condition *condition;
  enum cudaGraphConditionalNodeType conditional_kind;
  cudaEvent_t event;
  struct cudaMemAllocNodeParams memory;
} Work;

struct CUgraphNode_st {
  Work work;
  Graph *graph;
  GPtrArray *dependencies;
  uint64_t id, original_id; // The latter is that of the node that it is a copy of.
  bool is_disabled;
};

struct CUgraph_st {
  GPtrArray *nodes;
  GPtrArray *conditions; // Those that each launch starts afresh.
  // While it is being captured.
  Stream *origin;
  const Caller *capturer;
  enum cudaStreamCaptureMode mode;
  bool is_spoilt, is_the_programs;
  unsigned long long capture_id;
  GPtrArray *frontiers; // Owns those of its marks.
};

Graph *new_graph(void);
void free_graph(Graph *graph);
Graph *copy_graph(const Graph *graph);
Work task_work(Task *task);    // Takes the task.
Work child_work(Graph *child); // Takes the graph.
void clear_work(Work *work);
// Takes what `work` holds.
cudaGraphNode_t add_node(Graph *graph, Work work, const cudaGraphNode_t *dependencies,
                         size_t count);
void remove_node(cudaGraphNode_t node);
// The nodes in an order that their dependencies allow; NULL if these form a cycle.
GPtrArray *order_nodes(const Graph *graph);

// ---- stream.c ----

// A point in a stream's work.
typedef struct {
  Stream *stream;
  uint64_t ticket;
  Graph *capture;
  const GPtrArray *frontier; // In a capture: the nodes that it comes after.
  unsigned long long capture_id;
} Mark;

Stream *find_stream(cudaStream_t handle);
Stream *create_stream(unsigned flags);
void destroy_stream(Stream *stream);
unsigned long long stream_id(const Stream *stream);
Context *stream_context(const Stream *stream);
unsigned stream_flags(const Stream *stream);
// Takes the task, and queues or captures it.
cudaError_t submit(Stream *stream, Task *task);
// Also waits for it, unless it was captured.
cudaError_t submit_and_wait(Stream *stream, Task *task);
Mark mark_stream(Stream *stream);
void follow_mark(Stream *stream, Mark mark);
cudaError_t await_mark(Mark mark, bool wait);
cudaError_t await_context(Context *context);
// Has a stream wait for all that the others of its context have been given.
void follow_context(Stream *stream);
// Waits for it, and then frees all that it holds.
void reset_context(Context *context);

// `graph` is NULL for a new one.
cudaError_t begin_capture(Stream *stream, enum cudaStreamCaptureMode mode, Graph *graph);
// Has what the stream captures next come after these nodes too, or with `replaces` only after them.
cudaError_t depend_on(Stream *stream, const cudaGraphNode_t *nodes, size_t count, bool replaces);
// Adds a node to the stream's capture, and takes what it holds.
cudaError_t capture_work(Stream *stream, Work work);
cudaError_t end_capture(Stream *stream, Graph **graph);
enum cudaStreamCaptureStatus capture_status(const Stream *stream);
// As on a GPU, calls such as cudaMalloc spoil any capture that is not relaxed.
cudaError_t unsafe_call(void);

// ---- event.c ----

struct CUevent_st {
  Mark mark;
  Task *stamping; // Owns the time when it happened; NULL if it has not been recorded.
};

cudaError_t record_event(cudaEvent_t event, Stream *stream);
// Nanoseconds, or 0 if it has yet to happen.
uint64_t event_time(cudaEvent_t event);

// ---- executable.c ----

struct CUgraphExec_st {
  Graph *graph;       // A copy.
  GHashTable *copies; // A node's id to its copy.
  unsigned long long flags;
  Mark last_launch;
};

cudaError_t instantiate(cudaGraphExec_t *executable, const Graph *graph, unsigned long long flags);
void free_executable(cudaGraphExec_t executable);
// The copy of one of the program's nodes, or NULL.
cudaGraphNode_t executable_node(cudaGraphExec_t executable, cudaGraphNode_t original);
enum cudaGraphExecUpdateResult update_graph(Graph *graph, const Graph *from);
cudaError_t launch_executable(cudaGraphExec_t executable, Stream *stream);

#endif
