// cudart: arrays, and the texture and surface objects that view them.
#include "cudart/device.h"
#include "engine/run/texture.h"

__attribute__((weak)) EXPORT struct cudaChannelFormatDesc
cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

API cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                      struct cudaExtent extent, unsigned flags) {
  struct cudaArray made = {.size = {extent.width, MAX(extent.height, 1), MAX(extent.depth, 1)},
                           .pitch = extent.width * texel_bytes(*format),
                           .format = *format};
  cudaError_t status = cudaMalloc((void **)&made.data, made.pitch * made.size[1] * made.size[2]);
  *array = status == cudaSuccess ? g_memdup2(&made, sizeof made) : NULL;
  return status;
}

API cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width,
                    size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

API cudaFreeArray(cudaArray_t array) {
  cudaError_t status = cudaFree(array ? array->data : NULL);
  g_free(array);
  return status;
}

API cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array) {
  return *format = array->format, cudaSuccess;
}

static char *byte_at(cudaArray_const_t array, size_t x, size_t y) {
  return array->data + y * array->pitch + x;
}

API cudaMemcpyToArray(cudaArray_t array, size_t x, size_t y, const void *from, size_t size,
                      enum cudaMemcpyKind kind) {
  return cudaMemcpy(byte_at(array, x, y), from, size, kind);
}
API cudaMemcpyFromArray(void *to, cudaArray_const_t array, size_t x, size_t y, size_t size,
                        enum cudaMemcpyKind kind) {
  return cudaMemcpy(to, byte_at(array, x, y), size, kind);
}

API cudaMemcpy2DToArray(cudaArray_t array, size_t x, size_t y, const void *from, size_t pitch,
                        size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(byte_at(array, x, y), array->pitch, from, pitch, width, height, kind);
}

API cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t array, size_t x, size_t y,
                          size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, pitch, byte_at(array, x, y), array->pitch, width, height, kind);
}

API cudaCreateTextureObject(cudaTextureObject_t *handle, const struct cudaResourceDesc *resource,
                            const struct cudaTextureDesc *sampling,
                            const struct cudaResourceViewDesc *view) {
  Texture texture = {.sampling = *sampling};
  __auto_type linear = &resource->res.linear;
  __auto_type pitched = &resource->res.pitch2D;
  if (resource->resType == cudaResourceTypeArray) texture.array = *resource->res.array.array;
  if (resource->resType == cudaResourceTypeLinear)
    texture.array =
        (struct cudaArray){linear->devPtr,
                           {linear->sizeInBytes / MAX(texel_bytes(linear->desc), 1), 1, 1},
                           0,
                           linear->desc};
  if (resource->resType == cudaResourceTypePitch2D)
    texture.array = (struct cudaArray){pitched->devPtr,
                                       {pitched->width, pitched->height, 1},
                                       pitched->pitchInBytes,
                                       pitched->desc};
  if (!texture.array.data || view || sampling->sRGB ||
      texture.array.format.f > cudaChannelFormatKindFloat)
    return result(cudaErrorNotSupported);
  *handle = (uintptr_t)g_memdup2(&texture, sizeof texture);
  return cudaSuccess;
}

API cudaCreateSurfaceObject(cudaSurfaceObject_t *handle, const struct cudaResourceDesc *resource) {
  return cudaCreateTextureObject(handle, resource, &(struct cudaTextureDesc){0}, NULL);
}

API cudaDestroyTextureObject(cudaTextureObject_t handle) {
  cudaError_t status = cudaDeviceSynchronize();
  g_free((void *)handle);
  return status;
}

API cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
  return cudaDestroyTextureObject(handle);
}
