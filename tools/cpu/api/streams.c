// cudart: streams, events and launches.
#include "device.h"
#include <string.h>

// Recording makes a new one, since the event may be recorded again before this has happened.
typedef atomic_uint_fast64_t Timestamp;

struct CUevent_st {
  Mark mark;
  Task *stamping; // Owns the Timestamp.
};

API cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return *stream = create_stream(flags), cudaSuccess;
}
API cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
API cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return cudaStreamCreateWithFlags(stream, flags);
}
API cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  return *id = stream_id(STREAM(stream)), cudaSuccess;
}
API cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  return *flags = stream_flags(STREAM(stream)), cudaSuccess;
}
API cudaStreamSynchronize(cudaStream_t stream) {
  return result(await_mark(mark_stream(STREAM(stream)), true));
}
API cudaStreamQuery(cudaStream_t stream) {
  return result(await_mark(mark_stream(STREAM(stream)), false));
}
API cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return follow_mark(STREAM(stream), event->mark), cudaSuccess;
}
API cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  return result(submit(STREAM(stream), host_task(function, data)));
}

API cudaStreamDestroy(cudaStream_t stream) {
  if (STREAM(stream) != stream) return result(cudaErrorInvalidResourceHandle);
  destroy_stream(stream);
  return cudaSuccess;
}

typedef struct {
  cudaStreamCallback_t function;
  cudaStream_t stream;
  void *data;
} Callback;

static void call_back(void *data) {
  const Callback *callback = data;
  callback->function(callback->stream, cudaSuccess, callback->data);
}

static Task *host_task_with_copy(cudaHostFn_t function, const void *data, size_t size) {
  void *copy = memcpy(g_aligned_alloc(1, size, sizeof(void *)), data, size);
  Task *task = host_task(function, copy);
  task->owned = copy;
  return task;
}

API cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                          unsigned flags) {
  return result(
      submit(STREAM(stream), host_task_with_copy(call_back, &(Callback){function, stream, data},
                                                 sizeof(Callback))));
}

API cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return *event = g_new0(struct CUevent_st, 1), cudaSuccess;
}
API cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}
API cudaEventSynchronize(cudaEvent_t event) { return result(await_mark(event->mark, true)); }
API cudaEventQuery(cudaEvent_t event) { return result(await_mark(event->mark, false)); }

API cudaEventDestroy(cudaEvent_t event) {
  if (!event) return result(cudaErrorInvalidResourceHandle);
  g_clear_pointer(&event->stamping, release_task);
  g_free(event);
  return cudaSuccess;
}

static void stamp(void *timestamp) { *(Timestamp *)timestamp = cpu_clock(); }

API cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  g_clear_pointer(&event->stamping, release_task);
  cudaError_t status = cudaSuccess;
  if (!capture_status(STREAM(stream))) {
    event->stamping = host_task_with_copy(stamp, &(uint64_t){0}, sizeof(Timestamp));
    status = submit(STREAM(stream), g_atomic_rc_box_acquire(event->stamping));
  }
  event->mark = mark_stream(STREAM(stream));
  return result(status);
}

API cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return cudaEventRecord(event, stream);
}

API cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->stamping || !end->stamping) return result(cudaErrorInvalidResourceHandle);
  uint64_t from = *(Timestamp *)start->stamping->owned, to = *(Timestamp *)end->stamping->owned;
  *milliseconds = (float)(int64_t)(to - from) / 1e6f;
  return from && to ? cudaSuccess : cudaErrorNotReady;
}

static cudaError_t launch(const void *stub, const cudaLaunchConfig_t *config, void **arguments,
                          bool is_cooperative) {
  Task *task;
  cudaError_t status = kernel_task(&task, stub, config->gridDim, config->blockDim, arguments,
                                   config->dynamicSmemBytes, is_cooperative);
  return result(status != cudaSuccess ? status : submit(STREAM(config->stream), task));
}

API cudaLaunchKernel(const void *stub, dim3 blocks, dim3 threads, void **arguments,
                     size_t shared_bytes, cudaStream_t stream) {
  return launch(stub, &(cudaLaunchConfig_t){blocks, threads, shared_bytes, stream}, arguments,
                false);
}

API cudaLaunchCooperativeKernel(const void *stub, dim3 blocks, dim3 threads, void **arguments,
                                size_t shared_bytes, cudaStream_t stream) {
  return launch(stub, &(cudaLaunchConfig_t){blocks, threads, shared_bytes, stream}, arguments,
                true);
}

API cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub, void **arguments) {
  bool is_cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; i++) {
    if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
      return result(cudaErrorNotSupported);
    is_cooperative |=
        config->attrs[i].id == cudaLaunchAttributeCooperative && config->attrs[i].val.cooperative;
  }
  return launch(stub, config, arguments, is_cooperative);
}
