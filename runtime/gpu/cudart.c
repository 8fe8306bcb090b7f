// gpu.h on top of cudart. The program's may be newer than ours, and fill in more of a structure.
#include "gpu/gpu.h"
#include "system/process.h"
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, ...) ((__typeof__(&(name)))cudart->functions[CUDART_##name])(__VA_ARGS__)
// NOLINTNEXTLINE(bugprone-macro-parentheses): Type is a type.
#define WITH_ROOM_TO_GROW(Type)                                                                    \
  union {                                                                                          \
    Type value;                                                                                    \
    char room[4 * sizeof(Type) + 256];                                                             \
  }

_Static_assert(GPU_OK == (int)cudaSuccess && GPU_OUT_OF_MEMORY == (int)cudaErrorMemoryAllocation &&
                   GPU_WRONG_CODE == (int)cudaErrorInvalidKernelImage,
               "a status is cudart's own");

const char *gpu_error_text(const Cudart *cudart, GpuStatus status) {
  return CALL(cudaGetErrorString, status);
}

bool gpu_is_absent(GpuStatus status) {
  return status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
         status == cudaErrorStubLibrary;
}

GpuStatus gpu_waiting_error(const Cudart *cudart) {
  return CALL(cudaPeekAtLastError, );
}

void gpu_hide_error(const Cudart *cudart, GpuStatus before) {
  if (before == GPU_OK)
    CALL(cudaGetLastError, );
}

static void enter_context(const Cudart *cudart, GpuContext context) {
  if (context.handle)
    driver_enter_context(context);
  else
    CALL(cudaSetDevice, context.ordinal);
}

GpuVisit gpu_enter(const Cudart *cudart, GpuContext context) {
  GpuVisit visit = {.cudart = cudart, .error = gpu_waiting_error(cudart)};
  enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  CALL(cudaThreadExchangeStreamCaptureMode, &mode);
  visit.capture_mode = mode;
  bool has_origin = !on_helper_thread() && gpu_current_context(cudart, &visit.origin) == GPU_OK;
  if (has_origin && visit.origin.ordinal == context.ordinal && visit.origin.id == context.id)
    return visit;
  visit.has_moved = has_origin;
  enter_context(cudart, context);
  return visit;
}

void gpu_leave(GpuVisit visit) {
  const Cudart *cudart = visit.cudart;
  if (visit.has_moved)
    enter_context(cudart, visit.origin);
  enum cudaStreamCaptureMode mode = visit.capture_mode;
  CALL(cudaThreadExchangeStreamCaptureMode, &mode);
  gpu_hide_error(cudart, visit.error);
}

GpuStatus gpu_current_context(const Cudart *cudart, GpuContext *context) {
  int ordinal;
  GpuStatus status = CALL(cudaGetDevice, &ordinal);
  if (status == GPU_OK)
    *context = driver_current_context(ordinal);
  return status;
}

GpuStatus gpu_stack_limit(const Cudart *cudart, size_t *bytes) {
  return CALL(cudaDeviceGetLimit, bytes, cudaLimitStackSize);
}

GpuStatus gpu_set_stack_limit(const Cudart *cudart, size_t bytes) {
  return CALL(cudaDeviceSetLimit, cudaLimitStackSize, bytes);
}

GpuStatus gpu_describe(const Cudart *cudart, int ordinal, char name[GPU_NAME_BYTES],
                       DeviceRecord *record) {
  WITH_ROOM_TO_GROW(struct cudaDeviceProp) properties;
  GpuStatus status = CALL(cudaGetDeviceProperties, &properties.value, ordinal);
  if (status != GPU_OK)
    return status;
  snprintf(name, GPU_NAME_BYTES, "%s", properties.value.name);
  *record = (DeviceRecord){.ordinal = ordinal, .name = name, .is_cpu = is_on_cpu_device()};
#define DEVICE_ATTRIBUTE(ID, attribute) [DEVICE_##ID] = (attribute),

  static const enum cudaDeviceAttr attributes[] = {DEVICE_PROPERTIES(DEVICE_ATTRIBUTE)};

  for (size_t i = 0; i < DEVICE_PROPERTY_COUNT; i++) {
    int value = 0;
    CALL(cudaDeviceGetAttribute, &value, attributes[i], ordinal);
    record->properties[i] = value;
  }
  return GPU_OK;
}

GpuStatus gpu_create_stream(const Cudart *cudart, GpuStream **stream) {
  cudaStream_t made = NULL;
  GpuStatus status = CALL(cudaStreamCreateWithFlags, &made, cudaStreamNonBlocking);
  *stream = (GpuStream *)made;
  return status;
}

GpuStatus gpu_inspect_stream(const Cudart *cudart, GpuStream *stream, bool *is_capturing,
                             uint64_t *id) {
  enum cudaStreamCaptureStatus capture;
  GpuStatus status = CALL(cudaStreamIsCapturing, (cudaStream_t)stream, &capture);
  *is_capturing = status == GPU_OK && capture != cudaStreamCaptureStatusNone;
  if (status != GPU_OK || *is_capturing)
    return status;
  unsigned long long found = 0;
  status = CALL(cudaStreamGetId, (cudaStream_t)stream, &found);
  *id = found;
  return status;
}

GpuStatus gpu_wait(const Cudart *cudart, GpuStream *stream) {
  return stream ? CALL(cudaStreamSynchronize, (cudaStream_t)stream) : CALL(cudaDeviceSynchronize, );
}

GpuStatus gpu_map_host_memory(const Cudart *cudart, void *memory, size_t bytes, void **on_device) {
  GpuStatus status =
      CALL(cudaHostRegister, memory, bytes, cudaHostRegisterMapped | cudaHostRegisterPortable);
  if (status != GPU_OK)
    return status;
  return CALL(cudaHostGetDevicePointer, on_device, memory, 0);
}

bool gpu_has_unmapped(const Cudart *cudart, const void *memory) {
  WITH_ROOM_TO_GROW(struct cudaPointerAttributes) attributes;
  return CALL(cudaPointerGetAttributes, &attributes.value, memory) == cudaSuccess &&
         attributes.value.type != cudaMemoryTypeHost;
}

GpuStatus gpu_allocate_zeroed(const Cudart *cudart, GpuStream *stream, size_t bytes,
                              void **memory) {
  if (CALL(cudaMalloc, memory, bytes) != cudaSuccess) {
    *memory = NULL;
    return GPU_OK;
  }
  GpuStatus status = CALL(cudaMemsetAsync, *memory, 0, bytes, (cudaStream_t)stream);
  return status == GPU_OK ? gpu_wait(cudart, stream) : status;
}

GpuStatus gpu_copy(const Cudart *cudart, GpuStream *stream, void *to, const void *from,
                   size_t bytes) {
  GpuStatus status =
      CALL(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, (cudaStream_t)stream);
  return status == GPU_OK ? gpu_wait(cudart, stream) : status;
}

GpuStatus gpu_find_variable(const Cudart *cudart, const void *handle, void **on_device) {
  return CALL(cudaGetSymbolAddress, on_device, handle);
}

GpuStatus gpu_shared_memory_limit(const Cudart *cudart, const void *kernel, size_t *bytes) {
  WITH_ROOM_TO_GROW(struct cudaFuncAttributes) attributes = {0};
  GpuStatus status = CALL(cudaFuncGetAttributes, &attributes.value, kernel);
  *bytes = attributes.value.maxDynamicSharedSizeBytes;
  return status;
}

GpuStatus gpu_raise_shared_memory_limit(const Cudart *cudart, const void *kernel, size_t bytes) {
  return CALL(cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
              (int)bytes);
}

int gpu_resident_blocks(const Cudart *cudart, const void *kernel, int threads,
                        size_t shared_bytes) {
  int blocks = 0;
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, &blocks, kernel, threads,
       shared_bytes, 0);
  return blocks;
}

bool gpu_launch_block(const Cudart *cudart, GpuStream *stream, const void *kernel, unsigned threads,
                      bool is_early, void *argument) {
  cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                               .val.programmaticStreamSerializationAllowed = 1};
  cudaLaunchConfig_t config = {.gridDim = {1, 1, 1},
                               .blockDim = {threads, 1, 1},
                               .stream = (cudaStream_t)stream,
                               .attrs = &early,
                               .numAttrs = is_early};
  GpuStatus before = gpu_waiting_error(cudart);
  GpuStatus status = CALL(cudaLaunchKernelExC, &config, kernel, &argument);
  if (status != GPU_OK)
    gpu_hide_error(cudart, before);
  return status == GPU_OK;
}

bool gpu_list_nodes(const Cudart *cudart, GpuGraph *graph, GpuGraphNode ***nodes, size_t *count) {
  *nodes = NULL;
  if (CALL(cudaGraphGetNodes, (cudaGraph_t)graph, NULL, count) != cudaSuccess)
    return false;
  if (*count == 0)
    return true;
  *nodes = (GpuGraphNode **)calloc(*count, sizeof(GpuGraphNode *));
  return *nodes && CALL(cudaGraphGetNodes, (cudaGraph_t)graph, (cudaGraphNode_t *)*nodes, count) ==
                       cudaSuccess;
}

GpuNodeContents gpu_inspect_node(const Cudart *cudart, GpuGraphNode *node) {
  cudaGraphNode_t handle = (cudaGraphNode_t)node;
  enum cudaGraphNodeType type;
  // Some versions of cudart fail to give the type of a conditional node.
  if (CALL(cudaGraphNodeGetType, handle, &type) != cudaSuccess ||
      type == cudaGraphNodeTypeConditional) {
    return (GpuNodeContents){NODE_CONDITIONAL};
  }
  if (type == cudaGraphNodeTypeKernel) {
    struct cudaKernelNodeParams parameters;
    if (CALL(cudaGraphKernelNodeGetParams, handle, &parameters) != cudaSuccess)
      return (GpuNodeContents){NODE_KERNEL};
    return (GpuNodeContents){NODE_KERNEL, parameters.func, parameters.sharedMemBytes};
  }
  cudaGraph_t child;
  if (type == cudaGraphNodeTypeGraph &&
      CALL(cudaGraphChildGraphNodeGetGraph, handle, &child) == cudaSuccess) {
    return (GpuNodeContents){NODE_CHILD, .child = (GpuGraph *)child};
  }
  return (GpuNodeContents){NODE_OTHER};
}

bool gpu_set_node_shared_bytes(const Cudart *cudart, GpuGraphNode *node, size_t bytes) {
  struct cudaKernelNodeParams parameters;
  if (CALL(cudaGraphKernelNodeGetParams, (cudaGraphNode_t)node, &parameters) != cudaSuccess)
    return false;
  parameters.sharedMemBytes = bytes;
  return CALL(cudaGraphKernelNodeSetParams, (cudaGraphNode_t)node, &parameters) == cudaSuccess;
}
