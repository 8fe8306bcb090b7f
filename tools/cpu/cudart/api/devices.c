// cudart: devices, errors and occupancy. The device describes itself as an sm_80 with a
// multiprocessor for each core.
#include "cudart/device.h"
#include <stddef.h>
#include <string.h>
#include <sys/sysinfo.h>

enum { MAX_STACK_BYTES = 512 << 10, REPORTED_HEAP_BYTES = 8 << 20 };

enum { THREADS_PER_MULTIPROCESSOR = 2048, BLOCKS_PER_MULTIPROCESSOR = 4 };

API cudaGetDeviceCount(int *count) {
  *count = device_count();
  return cudaSuccess;
}

API cudaGetDevice(int *ordinal) {
  *ordinal = caller()->context ? caller()->context->ordinal : 0;
  return cudaSuccess;
}

API cudaDeviceSynchronize(void) {
  return result(await_context(current_context()));
}

API cudaDeviceReset(void) {
  reset_context(primary_context(current_context()->ordinal));
  caller()->last_error = cudaSuccess;
  return cudaSuccess;
}

API cudaRuntimeGetVersion(int *version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

API cudaDriverGetVersion(int *version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

API cudaSetDevice(int ordinal) {
  if (!primary_context(ordinal))
    return result(cudaErrorInvalidDevice);
  caller()->context = activate(primary_context(ordinal));
  return cudaSuccess;
}

API cudaPeekAtLastError(void) {
  return caller()->last_error;
}

API cudaGetLastError(void) {
  cudaError_t last = caller()->last_error;
  caller()->last_error = cudaSuccess;
  return last;
}

// clang-format off
#define ERROR(name, text) {name, #name, text}
static const struct {
  cudaError_t status;
  const char *name, *text;
} errors[] = {
    ERROR(cudaSuccess, "no error"),
    ERROR(cudaErrorInvalidValue, "invalid argument"),
    ERROR(cudaErrorMemoryAllocation, "out of memory"),
    ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    ERROR(cudaErrorNoKernelImageForDevice, "no kernel image is available for the CPU device"),
    ERROR(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
    ERROR(cudaErrorNotReady, "device not ready"),
    ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    ERROR(cudaErrorAssert, "device-side assert triggered"),
    ERROR(cudaErrorHostMemoryAlreadyRegistered, "the memory is already registered"),
    ERROR(cudaErrorIllegalInstruction, "an illegal instruction was encountered"),
    ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR(cudaErrorNotSupported, "operation not supported by the CPU device"),
    ERROR(cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    ERROR(cudaErrorStreamCaptureInvalidated, "the stream capture was invalidated"),
    ERROR(cudaErrorGraphExecUpdateFailure, "the graph update was not performed because its nodes differ"),
    ERROR(cudaErrorUnknown, "unknown error"),
};

#define PROPERTY(attribute, field, value) {attribute, offsetof(struct cudaDeviceProp, field), sizeof(((struct cudaDeviceProp *)0)->field), value}
#define ATTRIBUTE(attribute, value) {attribute, 0, 0, value}
static const struct {
  enum cudaDeviceAttr attribute;
  size_t offset, size;
  int64_t value;
} properties[] = {
    PROPERTY(cudaDevAttrComputeCapabilityMajor, major, 8),
    PROPERTY(cudaDevAttrWarpSize, warpSize, WARP_SIZE),
    PROPERTY(cudaDevAttrMaxThreadsPerBlock, maxThreadsPerBlock, MAX_BLOCK_THREADS),
    PROPERTY(cudaDevAttrMaxBlockDimX, maxThreadsDim[0], MAX_BLOCK_THREADS),
    PROPERTY(cudaDevAttrMaxBlockDimY, maxThreadsDim[1], MAX_BLOCK_THREADS),
    PROPERTY(cudaDevAttrMaxBlockDimZ, maxThreadsDim[2], MAX_BLOCK_Z),
    PROPERTY(cudaDevAttrMaxGridDimX, maxGridSize[0], INT32_MAX),
    PROPERTY(cudaDevAttrMaxGridDimY, maxGridSize[1], MAX_GRID_YZ),
    PROPERTY(cudaDevAttrMaxGridDimZ, maxGridSize[2], MAX_GRID_YZ),
    PROPERTY(cudaDevAttrMaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, THREADS_PER_MULTIPROCESSOR),
    PROPERTY(cudaDevAttrMaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, BLOCKS_PER_MULTIPROCESSOR),
    PROPERTY(cudaDevAttrMaxSharedMemoryPerBlock, sharedMemPerBlock, 48 << 10),
    PROPERTY(cudaDevAttrMaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, MAX_SHARED_BYTES),
    PROPERTY(cudaDevAttrMaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, MAX_SHARED_BYTES + 1024),
    PROPERTY(cudaDevAttrTotalConstantMemory, totalConstMem, 64 << 10),
    PROPERTY(cudaDevAttrMaxRegistersPerBlock, regsPerBlock, 64 << 10),
    PROPERTY(cudaDevAttrMaxRegistersPerMultiprocessor, regsPerMultiprocessor, 64 << 10),
    PROPERTY(cudaDevAttrL2CacheSize, l2CacheSize, 1 << 20),
    PROPERTY(cudaDevAttrGlobalMemoryBusWidth, memoryBusWidth, 64),
    PROPERTY(cudaDevAttrMaxPitch, memPitch, INT32_MAX),
    PROPERTY(cudaDevAttrTextureAlignment, textureAlignment, 512),
    PROPERTY(cudaDevAttrTexturePitchAlignment, texturePitchAlignment, 32),
    PROPERTY(cudaDevAttrMaxTexture1DWidth, maxTexture1D, 1 << 17),
    PROPERTY(cudaDevAttrMaxTexture2DWidth, maxTexture2D[0], 1 << 17),
    PROPERTY(cudaDevAttrMaxTexture2DHeight, maxTexture2D[1], 1 << 16),
    PROPERTY(cudaDevAttrAsyncEngineCount, asyncEngineCount, 2),
    PROPERTY(cudaDevAttrConcurrentKernels, concurrentKernels, 1),
    PROPERTY(cudaDevAttrCanMapHostMemory, canMapHostMemory, 1),
    PROPERTY(cudaDevAttrUnifiedAddressing, unifiedAddressing, 1),
    PROPERTY(cudaDevAttrManagedMemory, managedMemory, 1),
    PROPERTY(cudaDevAttrConcurrentManagedAccess, concurrentManagedAccess, 1),
    PROPERTY(cudaDevAttrCooperativeLaunch, cooperativeLaunch, 1),
    PROPERTY(cudaDevAttrHostRegisterSupported, hostRegisterSupported, 1),
    PROPERTY(cudaDevAttrMemoryPoolsSupported, memoryPoolsSupported, 1),
    PROPERTY(cudaDevAttrStreamPrioritiesSupported, streamPrioritiesSupported, 1),
    ATTRIBUTE(cudaDevAttrClockRate, 1000000), // That of cpu_clock.
    ATTRIBUTE(cudaDevAttrMemoryClockRate, 1000000),
};

// clang-format on

static size_t error_row(cudaError_t status) {
  size_t row = 0;
  while (row < G_N_ELEMENTS(errors) - 1 && errors[row].status != status)
    row++;
  return row;
}

__attribute__((weak)) EXPORT const char *cudaGetErrorName(cudaError_t status) {
  return errors[error_row(status)].name;
}

__attribute__((weak)) EXPORT const char *cudaGetErrorString(cudaError_t status) {
  return errors[error_row(status)].text;
}

API cudaMemGetInfo(size_t *free, size_t *total) {
  struct sysinfo system;
  sysinfo(&system);
  *free = (system.freeram + system.bufferram) * system.mem_unit;
  *total = system.totalram * system.mem_unit;
  return cudaSuccess;
}

API cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal) {
  *value = attribute == cudaDevAttrMultiProcessorCount ? (int)multiprocessor_count() : 0;
  for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
    if (properties[i].attribute == attribute)
      *value = (int)properties[i].value;
  return result(primary_context(ordinal) ? cudaSuccess : cudaErrorInvalidDevice);
}

API cudaGetDeviceProperties(struct cudaDeviceProp *described, int ordinal) {
  *described = (struct cudaDeviceProp){.name = "the CPU device",
                                       .multiProcessorCount = (int)multiprocessor_count()};
  cudaMemGetInfo(&(size_t){0}, &described->totalGlobalMem);
  for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
    memcpy((char *)described + properties[i].offset, &properties[i].value, properties[i].size);
  return result(primary_context(ordinal) ? cudaSuccess : cudaErrorInvalidDevice);
}

#ifdef cudaGetDeviceProperties // CUDA 12 has it under two names.
#undef cudaGetDeviceProperties

API cudaGetDeviceProperties(struct cudaDeviceProp *described, int ordinal) {
  return cudaGetDeviceProperties_v2(described, ordinal);
}
#endif

API cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub) {
  const Function *function;
  cudaError_t status = find_kernel(stub, &function);
  if (status == cudaSuccess) {
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = function->code.static_shared_bytes,
        .maxThreadsPerBlock = (int)MIN(function->max_threads, threads_that_fit(function)),
        .numRegs = (int)MAX(function->registers, 1),
        .ptxVersion = (int)function->architecture,
        .binaryVersion = (int)function->architecture,
        .maxDynamicSharedSizeBytes = MAX_SHARED_BYTES - (int)function->code.static_shared_bytes};
  }
  return result(status);
}

API cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                           int threads, size_t shared_bytes,
                                                           unsigned flags) {
  if (threads <= 0)
    return result(cudaErrorInvalidValue);
  struct cudaFuncAttributes attributes = {0};
  cudaError_t status = cudaFuncGetAttributes(&attributes, stub);
  if (status != cudaSuccess)
    return status;
  size_t by_memory = MAX_SHARED_BYTES / MAX(attributes.sharedSizeBytes + shared_bytes, 1);
  size_t by_threads = THREADS_PER_MULTIPROCESSOR / threads;
  size_t warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
  size_t by_registers = (size_t)warps_per_scheduler(attributes.numRegs) * SCHEDULERS / warps;
  size_t by_workers = CLAMP(MAX_WORKERS / multiprocessor_count(), 1, BLOCKS_PER_MULTIPROCESSOR);
  *blocks = threads > attributes.maxThreadsPerBlock
                ? 0
                : (int)MIN(MIN(by_memory, by_threads), MIN(by_registers, by_workers));
  return cudaSuccess;
}

API cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub, int threads,
                                                  size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared_bytes,
                                                                0);
}

API cudaDeviceCanAccessPeer(int *can, int ordinal, int peer) {
  *can = ordinal != peer;
  return cudaSuccess;
}

API cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least)
    *least = 0;
  if (greatest)
    *greatest = -1;
  return cudaSuccess;
}

API cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
  *value = limit == cudaLimitStackSize ? current_context()->stack_bytes : REPORTED_HEAP_BYTES;
  return cudaSuccess;
}

API cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
  if (limit == cudaLimitStackSize && value > MAX_STACK_BYTES)
    return result(cudaErrorInvalidValue);
  if (limit == cudaLimitStackSize)
    current_context()->stack_bytes = value;
  return cudaSuccess;
}

API cudaGetKernel(cudaKernel_t *handle, const void *stub) {
  *handle = kernel_handle(stub);
  return result(*handle ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

// nvcc's <<< >>> uses this and __cudaLaunchKernel.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
API __cudaGetKernel(cudaKernel_t *handle, const void *stub) {
  return cudaGetKernel(handle, stub);
}

// Tuning that a CPU has no use for.
API cudaDeviceDisablePeerAccess(int peer) {
  return cudaSuccess;
}

API cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return cudaSuccess;
}

API cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
  return cudaSuccess;
}

API cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute attribute, int value) {
  return cudaSuccess;
}

API cudaFuncSetCacheConfig(const void *stub, enum cudaFuncCache preference) {
  return cudaSuccess;
}

API cudaProfilerStart(void) {
  return cudaSuccess;
}

API cudaProfilerStop(void) {
  return cudaSuccess;
}

API cudaSetDeviceFlags(unsigned flags) {
  return cudaSuccess;
}
