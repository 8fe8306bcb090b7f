// The part of the driver API that manages contexts, for programs that mix it with cudart.
#include "cudart/device.h"
#include <cuda.h>

EXPORT CUresult cuInit(unsigned flags G_GNUC_UNUSED) {
  return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGetCount(int *count) {
  *count = device_count();
  return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return primary_context(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

EXPORT CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active) {
  *flags = 0;
  *is_active = primary_context(device) && primary_context(device)->is_active;
  return primary_context(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

EXPORT CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  if (!primary_context(device))
    return CUDA_ERROR_INVALID_DEVICE;
  *context = activate(primary_context(device));
  return CUDA_SUCCESS;
}

// cudart keeps its own hold on it.
EXPORT CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return primary_context(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

EXPORT CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  if (!primary_context(device))
    return CUDA_ERROR_INVALID_DEVICE;
  reset_context(primary_context(device));
  return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetCurrent(CUcontext *context) {
  *context = caller()->context;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetDevice(CUdevice *device) {
  if (!caller()->context)
    return CUDA_ERROR_INVALID_CONTEXT;
  *device = caller()->context->ordinal;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  *context = stream_context(find_stream(stream));
  return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxPushCurrent(CUcontext context) {
  Caller *own = caller();
  if (own->pushed_count == MAX_PUSHED_CONTEXTS)
    return CUDA_ERROR_OUT_OF_MEMORY;
  own->pushed[own->pushed_count++] = own->context;
  own->context = context;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxPopCurrent(CUcontext *context) {
  Caller *own = caller();
  if (!own->context)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (context)
    *context = own->context;
  own->context = own->pushed_count > 0 ? own->pushed[--own->pushed_count] : NULL;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxSetCurrent(CUcontext context) {
  if (context)
    caller()->context = context;
  else
    cuCtxPopCurrent(NULL);
  return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 13000
#define CREATION_PARAMETERS CUctxCreateParams *parameters G_GNUC_UNUSED,
#else
#define CREATION_PARAMETERS
#endif

EXPORT CUresult cuCtxCreate(CUcontext *context, CREATION_PARAMETERS unsigned flags G_GNUC_UNUSED,
                            CUdevice device) {
  if (!primary_context(device))
    return CUDA_ERROR_INVALID_DEVICE;
  *context = new_context(device);
  return *context ? cuCtxPushCurrent(*context) : CUDA_ERROR_OUT_OF_MEMORY;
}

EXPORT CUresult cuCtxDestroy(CUcontext context) {
  if (!context || !context->is_active || context->index < MAX_DEVICES)
    return CUDA_ERROR_INVALID_CONTEXT;
  reset_context(context);
  return caller()->context == context ? cuCtxPopCurrent(NULL) : CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  if (!context)
    context = caller()->context;
  if (!context || !context->is_active)
    return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  *id = context->id;
  return CUDA_SUCCESS;
}

// The driver's errors have the same numbers as cudart's.
EXPORT CUresult cuCtxSynchronize(void) {
  return (CUresult)await_context(current_context());
}

EXPORT CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return (CUresult)cudaEventCreateWithFlags(event, flags);
}

EXPORT CUresult cuEventQuery(CUevent event) {
  return (CUresult)await_mark(event->mark, false);
}

EXPORT CUresult cuEventDestroy(CUevent event) {
  return (CUresult)cudaEventDestroy(event);
}

EXPORT CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  if (context != current_context())
    return CUDA_ERROR_INVALID_HANDLE;
  Stream *stream = create_stream(cudaStreamNonBlocking);
  follow_context(stream);
  cudaError_t status = record_event(event, stream);
  destroy_stream(stream);
  return (CUresult)status;
}
