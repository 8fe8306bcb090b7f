// Streams run at the same time as each other and as the host, each on a pool thread while it has
// work. One lock guards them all. A stream is never freed, only reused, so marks in it stay valid.
#include "cudart/device.h"
#include "engine/testing.h"

enum { MAX_QUEUED = 1024 }; // Like a GPU's, a full queue makes the host wait.

typedef struct {
  Task *task; // NULL to wait for the mark instead.
  Mark mark;
} Item;

struct CUstream_st {
  Context *context;
  unsigned long long id;
  unsigned flags;
  bool is_destroyed;
  GQueue items;
  uint64_t submitted, completed, awaited; // `awaited` is the earliest ticket that anyone waits for.
  GCond progress;
  Graph *capture;
  const GPtrArray *frontier; // The nodes that what it captures next comes after.
};

static struct {
  GMutex lock;
  GPtrArray *all;
  GThreadPool *pool;
  unsigned long long next_id;
  atomic_int waiting_callers;
} streams;

static void wait_locked(Mark mark) {
  while (mark.stream && mark.stream->completed < mark.ticket) {
    Stream *stream = mark.stream;
    if (stream->awaited <= stream->completed || mark.ticket < stream->awaited)
      stream->awaited = mark.ticket;
    g_cond_wait(&stream->progress, &streams.lock);
  }
}

static void work(void *data, void *unused G_GNUC_UNUSED) {
  Stream *stream = data;
  g_mutex_lock(&streams.lock);
  for (Item *item; (item = g_queue_pop_head(&stream->items)); g_free(item)) {
    wait_locked(item->mark);
    if (item->task) {
      g_mutex_unlock(&streams.lock);
      cudaError_t status = stream->context->fault ? cudaSuccess : item->task->run(item->task);
      if (status != cudaSuccess)
        stream->context->fault = status;
      release_task(item->task);
      g_mutex_lock(&streams.lock);
    }
    g_assert(stream->completed < stream->submitted);
    if (++stream->completed == stream->awaited)
      g_cond_broadcast(&stream->progress);
  }
  g_mutex_unlock(&streams.lock);
}

static GMutexLocker *lock_streams(void) {
  GMutexLocker *locked = g_mutex_locker_new(&streams.lock);
  if (!streams.all) {
    streams.all = g_ptr_array_new();
    streams.pool = g_thread_pool_new(work, NULL, -1, FALSE, NULL);
    g_thread_pool_set_max_unused_threads((int)(2 * multiprocessor_count() + 8));
  }
  return locked;
}

static bool is_idle(const Stream *stream) {
  return stream->completed == stream->submitted;
}

static Stream *reuse_or_add_stream(void) {
  for (unsigned i = 0; i < streams.all->len; i++) {
    Stream *stream = streams.all->pdata[i];
    if (stream->is_destroyed && is_idle(stream))
      return stream;
  }
  Stream *stream = g_new0(Stream, 1);
  g_ptr_array_add(streams.all, stream);
  return stream;
}

static Stream *create_locked(unsigned flags) {
  Stream *stream = reuse_or_add_stream();
  stream->context = current_context();
  stream->id = ++streams.next_id;
  stream->flags = flags;
  stream->is_destroyed = false;
  return stream;
}

Stream *create_stream(unsigned flags) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  return create_locked(flags);
}

void destroy_stream(Stream *stream) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  stream->is_destroyed = true;
}

Stream *find_stream(cudaStream_t handle) {
  if (handle && handle != cudaStreamLegacy && handle != cudaStreamPerThread)
    return handle;
  g_autoptr(GMutexLocker) locked = lock_streams();
  Context *context = current_context();
  Stream **stream = handle == cudaStreamPerThread ? &caller()->own_streams[context->index]
                                                  : &context->legacy_stream;
  if (!*stream)
    *stream = create_locked(cudaStreamDefault);
  return *stream;
}

unsigned long long stream_id(const Stream *stream) {
  return stream->id;
}

Context *stream_context(const Stream *stream) {
  return stream->context;
}

unsigned stream_flags(const Stream *stream) {
  return stream->flags;
}

static void push(Stream *stream, Item item) {
  bool was_idle = is_idle(stream);
  stream->submitted++;
  g_queue_push_tail(&stream->items, g_memdup2(&item, sizeof item));
  if (was_idle)
    g_thread_pool_push(streams.pool, stream, NULL);
}

// The legacy stream and the blocking streams of its context wait for each other.
static void follow_implicitly(Stream *stream) {
  Stream *legacy = stream->context->legacy_stream;
  if (stream->flags & cudaStreamNonBlocking)
    return;
  for (unsigned i = 0; i < streams.all->len; i++) {
    Stream *other = streams.all->pdata[i];
    if (other->context == stream->context && (stream == legacy) != (other == legacy) &&
        !(other->flags & cudaStreamNonBlocking) && !is_idle(other)) {
      push(stream, (Item){.mark = {other, other->submitted}});
    }
  }
}

// Marks keep the old frontier, so each change makes a new one.
static void move_frontier(Stream *stream, const GPtrArray *kept, void *const *added, size_t count) {
  GPtrArray *frontier = kept ? g_ptr_array_copy((GPtrArray *)kept, NULL, NULL) : g_ptr_array_new();
  for (size_t i = 0; i < count; i++)
    if (!g_ptr_array_find(frontier, added[i], NULL))
      g_ptr_array_add(frontier, added[i]);
  g_ptr_array_add(stream->capture->frontiers, frontier);
  stream->frontier = frontier;
}

static cudaError_t capture_locked(Stream *stream, Work work) {
  cudaGraphNode_t node = add_node(stream->capture, work, (cudaGraphNode_t *)stream->frontier->pdata,
                                  stream->frontier->len);
  move_frontier(stream, NULL, (void *[]){node}, 1);
  return stream->capture->is_spoilt ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t capture_work(Stream *stream, Work work) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  return capture_locked(stream, work);
}

cudaError_t depend_on(Stream *stream, const cudaGraphNode_t *nodes, size_t count, bool replaces) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (!stream->capture)
    return cudaErrorIllegalState;
  move_frontier(stream, replaces ? NULL : stream->frontier, (void *const *)nodes, count);
  return cudaSuccess;
}

cudaError_t submit(Stream *stream, Task *task) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (stream->capture)
    return capture_locked(stream, task_work(task));
  if (stream->submitted - stream->completed > MAX_QUEUED)
    wait_locked((Mark){stream, stream->submitted - MAX_QUEUED / 2});
  cudaError_t fault = stream->context->fault;
  follow_implicitly(stream);
  push(stream, (Item){.task = task});
  return fault;
}

cudaError_t submit_and_wait(Stream *stream, Task *task) {
  cudaError_t status = submit(stream, task);
  return status != cudaSuccess || stream->capture ? status : await_mark(mark_stream(stream), true);
}

Mark mark_stream(Stream *stream) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (stream == stream->context->legacy_stream)
    follow_implicitly(stream);
  return (Mark){stream, stream->submitted, stream->capture, stream->frontier,
                stream->capture ? stream->capture->capture_id : 0};
}

static bool is_in_capture(Mark mark) {
  const Graph *capture = mark.capture ? mark.stream->capture : NULL;
  return capture && capture->capture_id == mark.capture_id;
}

// Waiting for a captured mark joins the capture.
void follow_mark(Stream *stream, Mark mark) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (is_in_capture(mark)) {
    const GPtrArray *kept = stream->capture == mark.capture ? stream->frontier : NULL;
    stream->capture = mark.capture;
    move_frontier(stream, kept, mark.frontier->pdata, mark.frontier->len);
  } else if (mark.stream && !stream->capture) {
    push(stream, (Item){.mark = mark});
  }
}

cudaError_t await_mark(Mark mark, bool wait) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (!mark.stream)
    return cudaSuccess;
  if (is_in_capture(mark)) {
    mark.capture->is_spoilt = true;
    return cudaErrorStreamCaptureUnsupported;
  }
  if (wait)
    wait_locked(mark);
  return mark.stream->completed < mark.ticket ? cudaErrorNotReady : mark.stream->context->fault;
}

cudaError_t await_context(Context *context) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  for (unsigned i = 0; i < streams.all->len; i++) {
    Stream *stream = streams.all->pdata[i];
    if (stream->context != context)
      continue;
    if (stream->capture) {
      stream->capture->is_spoilt = true;
      return cudaErrorStreamCaptureUnsupported;
    }
    streams.waiting_callers++;
    wait_locked((Mark){stream, stream->submitted});
    streams.waiting_callers--;
  }
  return context->fault;
}

void follow_context(Stream *stream) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  for (unsigned i = 0; i < streams.all->len; i++) {
    Stream *other = streams.all->pdata[i];
    if (other != stream && other->context == stream->context && !is_idle(other))
      push(stream, (Item){.mark = {other, other->submitted}});
  }
}

void reset_context(Context *context) {
  await_context(context);
  release_all_memory(context);
  reset_programs(context);
  context->fault = cudaSuccess;
  context->is_active = false;
}

// Real cudart frees its state at exit, from under any thread that is still inside it.
__attribute__((destructor)) static void check_exit(void) {
  if (is_testing(TEST_STRICT_EXIT) && streams.waiting_callers > 0)
    g_error("a thread is still waiting inside cudart as the program exits");
}

cudaError_t begin_capture(Stream *stream, enum cudaStreamCaptureMode mode, Graph *graph) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (stream == stream->context->legacy_stream)
    return cudaErrorStreamCaptureUnsupported;
  if (stream->capture)
    return cudaErrorIllegalState;
  stream->capture = graph ? graph : new_graph();
  stream->capture->is_the_programs = graph != NULL;
  stream->capture->is_spoilt = false;
  stream->capture->capture_id = ++streams.next_id;
  move_frontier(stream, NULL, NULL, 0);
  stream->capture->origin = stream;
  stream->capture->capturer = caller();
  stream->capture->mode = mode;
  return cudaSuccess;
}

cudaError_t end_capture(Stream *origin, Graph **graph) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  *graph = origin->capture && origin->capture->origin == origin ? origin->capture : NULL;
  if (!*graph)
    return cudaErrorIllegalState;
  for (unsigned i = 0; i < streams.all->len; i++) {
    Stream *stream = streams.all->pdata[i];
    if (stream->capture == *graph)
      stream->capture = NULL;
  }
  g_ptr_array_set_size((*graph)->frontiers, 0);
  if (!(*graph)->is_spoilt)
    return cudaSuccess;
  if (!(*graph)->is_the_programs)
    free_graph(*graph);
  *graph = NULL;
  return cudaErrorStreamCaptureInvalidated;
}

enum cudaStreamCaptureStatus capture_status(const Stream *stream) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (!stream->capture)
    return cudaStreamCaptureStatusNone;
  return stream->capture->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                    : cudaStreamCaptureStatusActive;
}

cudaError_t unsafe_call(void) {
  g_autoptr(GMutexLocker) locked = lock_streams();
  if (caller()->capture_mode == cudaStreamCaptureModeRelaxed)
    return cudaSuccess;
  for (unsigned i = 0; i < streams.all->len; i++) {
    const Stream *stream = streams.all->pdata[i];
    Graph *capture = stream->capture;
    if (!capture || capture->mode == cudaStreamCaptureModeRelaxed)
      continue;
    if (capture->capturer != caller() && (capture->mode != cudaStreamCaptureModeGlobal ||
                                          caller()->capture_mode != cudaStreamCaptureModeGlobal)) {
      continue;
    }
    capture->is_spoilt = true;
    return cudaErrorStreamCaptureUnsupported;
  }
  return cudaSuccess;
}
