// cudart: streams, events and launches.
#include "cudart/device.h"
#include <string.h>

API cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  *stream = create_stream(flags);
  return cudaSuccess;
}

API cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

API cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return cudaStreamCreateWithFlags(stream, flags);
}

API cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  *id = stream_id(STREAM(stream));
  return cudaSuccess;
}

API cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  *flags = stream_flags(STREAM(stream));
  return cudaSuccess;
}

API cudaStreamSynchronize(cudaStream_t stream) {
  return result(await_mark(mark_stream(STREAM(stream)), true));
}

API cudaStreamQuery(cudaStream_t stream) {
  return result(await_mark(mark_stream(STREAM(stream)), false));
}

API cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  if (flags & cudaEventWaitExternal && capture_status(STREAM(stream)))
    return result(capture_work(STREAM(stream), (Work){cudaGraphNodeTypeWaitEvent, .event = event}));
  follow_mark(STREAM(stream), event->mark);
  return cudaSuccess;
}

API cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  return result(submit(STREAM(stream), host_task(function, data)));
}

API cudaStreamDestroy(cudaStream_t stream) {
  if (STREAM(stream) != stream)
    return result(cudaErrorInvalidResourceHandle);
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

API cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                          unsigned flags) {
  return result(
      submit(STREAM(stream), host_task_with_copy(call_back, &(Callback){function, stream, data},
                                                 sizeof(Callback))));
}

API cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  *event = g_new0(struct CUevent_st, 1);
  return cudaSuccess;
}

API cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

API cudaEventSynchronize(cudaEvent_t event) {
  return result(await_mark(event->mark, true));
}

API cudaEventQuery(cudaEvent_t event) {
  return result(await_mark(event->mark, false));
}

API cudaEventDestroy(cudaEvent_t event) {
  if (!event)
    return result(cudaErrorInvalidResourceHandle);
  g_clear_pointer(&event->stamping, release_task);
  g_free(event);
  return cudaSuccess;
}

API cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return result(record_event(event, STREAM(stream)));
}

API cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (!(flags & cudaEventRecordExternal) || !capture_status(STREAM(stream)))
    return cudaEventRecord(event, stream);
  return result(capture_work(STREAM(stream), (Work){cudaGraphNodeTypeEventRecord, .event = event}));
}

API cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->stamping || !end->stamping)
    return result(cudaErrorInvalidResourceHandle);
  uint64_t from = event_time(start);
  uint64_t to = event_time(end);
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

// NOLINTBEGIN(bugprone-reserved-identifier)
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#endif

API __cudaLaunchKernel(cudaKernel_t kernel, dim3 blocks, dim3 threads, void **arguments,
                       size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, stream);
}

// NOLINTEND(bugprone-reserved-identifier)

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
