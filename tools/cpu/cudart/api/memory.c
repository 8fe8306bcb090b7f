// cudart: allocating, copying and filling. All memory is the host's, so a copy's kind is ignored.
#include "cudart/device.h"

enum { PITCH_ALIGNMENT = 512 };

static cudaError_t allocate_safely(void **pointer, size_t size, enum cudaMemoryType type) {
  cudaError_t status = unsafe_call();
  return result(status != cudaSuccess ? status : allocate(pointer, size, type));
}

API cudaMalloc(void **pointer, size_t size) {
  return allocate_safely(pointer, size, cudaMemoryTypeDevice);
}

API cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  return allocate_safely(pointer, size, cudaMemoryTypeManaged);
}

API cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  return allocate_safely(pointer, size, cudaMemoryTypeHost);
}

API cudaMallocHost(void **pointer, size_t size) {
  return cudaHostAlloc(pointer, size, 0);
}

API cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  if (!capture_status(STREAM(stream)))
    return result(allocate(pointer, size, cudaMemoryTypeDevice));
  cudaError_t status = allocate_for_graph(pointer, size);
  if (status != cudaSuccess)
    return result(status);
  Work work = {cudaGraphNodeTypeMemAlloc, .memory = {.bytesize = size, .dptr = *pointer}};
  return result(capture_work(STREAM(stream), work));
}

API cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  return cudaMalloc(pointer, *pitch * height);
}

API cudaMalloc3D(struct cudaPitchedPtr *memory, struct cudaExtent extent) {
  *memory = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
  return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

API cudaFree(void *pointer) {
  cudaError_t status = pointer ? await_context(current_context()) : current_context()->fault;
  return result(status != cudaSuccess ? status : release_memory(pointer));
}

static void release_later(void *pointer) {
  release_memory(pointer);
}

// A graph's allocations are made once, when it is captured, and kept for all replays.
API cudaFreeAsync(void *pointer, cudaStream_t stream) {
  if (capture_status(STREAM(stream))) {
    return result(
        capture_work(STREAM(stream), (Work){cudaGraphNodeTypeMemFree, .memory.dptr = pointer}));
  }
  return result(submit(STREAM(stream), host_task(release_later, pointer)));
}

API cudaFreeHost(void *pointer) {
  return cudaFree(pointer);
}

API cudaHostUnregister(void *pointer) {
  return cudaFree(pointer);
}

API cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  cudaError_t status = unsafe_call();
  return result(status != cudaSuccess ? status : register_memory(pointer, size));
}

API cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  *on_device = on_host;
  return result(find_allocation(on_host).type == cudaMemoryTypeHost ? cudaSuccess
                                                                    : cudaErrorInvalidValue);
}

API cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
  Allocation found = find_allocation(pointer);
  *attributes = (struct cudaPointerAttributes){
      .type = found.type,
      .device = found.device,
      .devicePointer = found.type ? (void *)pointer : NULL,
      .hostPointer = found.type == cudaMemoryTypeDevice ? NULL : (void *)pointer};
  return cudaSuccess;
}

// A copy with pageable memory is over when the call returns, since the program may then reuse it.
static cudaError_t copy(Task *task, cudaStream_t stream, bool waits) {
  const void *to = task->copy.to.ptr;
  const void *from = task->copy.from.ptr;
  if (task->copy.extent.width > 0 && (!to || !from)) {
    release_task(task);
    return result(cudaErrorInvalidValue);
  }
  waits = waits || !find_allocation(to).type || !find_allocation(from).type;
  return result(waits ? submit_and_wait(STREAM(stream), task) : submit(STREAM(stream), task));
}

static bool overruns(const void *pointer, size_t size) {
  Allocation found = find_allocation(pointer);
  return found.is_ours && size > (size_t)(found.start + found.size - (const char *)pointer);
}

static cudaError_t copy_bytes(void *to, const void *from, size_t size, cudaStream_t stream,
                              bool waits) {
  if (overruns(to, size) || overruns(from, size))
    return result(cudaErrorInvalidValue);
  return copy(copy_task(rows(to, 0), rows(from, 0), (struct cudaExtent){size, 1, 1}), stream,
              waits);
}

API cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  return copy_bytes(to, from, size, NULL, true);
}

API cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                    cudaStream_t stream) {
  return copy_bytes(to, from, size, stream, false);
}

API cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
  return copy_bytes(to, from, size, NULL, true);
}

API cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                        cudaStream_t stream) {
  return copy_bytes(to, from, size, stream, false);
}

API cudaMemcpy3D(const struct cudaMemcpy3DParms *parameters) {
  return copy(copy_3d_task(parameters), NULL, true);
}

API cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream) {
  return copy(copy_3d_task(parameters), stream, false);
}

API cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                 size_t height, enum cudaMemcpyKind kind) {
  return copy(
      copy_task(rows(to, to_pitch), rows(from, from_pitch), (struct cudaExtent){width, height, 1}),
      NULL, true);
}

API cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                      size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(
      copy_task(rows(to, to_pitch), rows(from, from_pitch), (struct cudaExtent){width, height, 1}),
      stream, false);
}

API cudaGetSymbolAddress(void **address, const void *symbol) {
  const Variable *variable;
  cudaError_t status = find_variable(symbol, &variable);
  if (status == cudaSuccess)
    *address = variable->address;
  return result(status);
}

API cudaGetSymbolSize(size_t *size, const void *symbol) {
  const Variable *variable;
  cudaError_t status = find_variable(symbol, &variable);
  if (status == cudaSuccess)
    *size = variable->size;
  return result(status);
}

// One of `to` and `from` is NULL, and stands for the symbol.
static cudaError_t copy_symbol(void *to, const void *from, const void *symbol, size_t size,
                               size_t offset, cudaStream_t stream) {
  void *inside;
  cudaError_t status =
      to || from ? find_in_variable(symbol, offset, size, &inside) : cudaErrorInvalidValue;
  if (status != cudaSuccess)
    return result(status);
  return copy_bytes(to ? to : inside, from ? from : inside, size, stream, true);
}

API cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                       enum cudaMemcpyKind kind) {
  return copy_symbol(NULL, from, symbol, size, offset, NULL);
}

API cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                         enum cudaMemcpyKind kind) {
  return copy_symbol(to, NULL, symbol, size, offset, NULL);
}

API cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                            enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(NULL, from, symbol, size, offset, stream);
}

API cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                              enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(to, NULL, symbol, size, offset, stream);
}

API cudaMemset3DAsync(struct cudaPitchedPtr memory, int value, struct cudaExtent extent,
                      cudaStream_t stream) {
  if (extent.width > 0 && (!memory.ptr || overruns(memory.ptr, extent.width)))
    return result(cudaErrorInvalidValue);
  Task *task = fill_task(memory, extent, value, 1);
  // The host may look at managed or pinned memory as soon as the call returns.
  bool waits = !stream && find_allocation(memory.ptr).type != cudaMemoryTypeDevice;
  return result(waits ? submit_and_wait(STREAM(stream), task) : submit(STREAM(stream), task));
}

API cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                      cudaStream_t stream) {
  return cudaMemset3DAsync(rows(to, pitch), value, (struct cudaExtent){width, height, 1}, stream);
}

API cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(to, 0, value, size, 1, stream);
}

API cudaMemset3D(struct cudaPitchedPtr memory, int value, struct cudaExtent extent) {
  return cudaMemset3DAsync(memory, value, extent, NULL);
}

API cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(to, pitch, value, width, height, NULL);
}

API cudaMemset(void *to, int value, size_t size) {
  return cudaMemsetAsync(to, value, size, NULL);
}

// Hints about where managed memory should be.
API cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size, unsigned flags) {
  return cudaSuccess;
}
#if CUDART_VERSION >= 13000
API cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                  struct cudaMemLocation where) {
  return cudaSuccess;
}

API cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation where,
                         unsigned flags, cudaStream_t stream) {
  return cudaSuccess;
}
#else
API cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice, int where) {
  return cudaSuccess;
}

API cudaMemPrefetchAsync(const void *pointer, size_t size, int where, cudaStream_t stream) {
  return cudaSuccess;
}
#endif
