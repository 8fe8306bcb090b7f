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
  *format = array->format;
  return cudaSuccess;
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

// Its data is NULL for a kind of resource that the CPU device lacks.
static struct cudaArray array_in(const struct cudaResourceDesc *resource) {
  __auto_type linear = &resource->res.linear;
  __auto_type pitched = &resource->res.pitch2D;
  switch (resource->resType) {
  case cudaResourceTypeArray:
    return *resource->res.array.array;
  case cudaResourceTypeLinear:
    return (struct cudaArray){linear->devPtr,
                              {linear->sizeInBytes / MAX(texel_bytes(linear->desc), 1), 1, 1},
                              0,
                              linear->desc};
  case cudaResourceTypePitch2D:
    return (struct cudaArray){pitched->devPtr,
                              {pitched->width, pitched->height, 1},
                              pitched->pitchInBytes,
                              pitched->desc};
  default:
    return (struct cudaArray){0};
  }
}

static Texels texels_of(const struct cudaArray *array) {
  TexelFormat format = {CHANNEL_UNSIGNED, array->format.x, texel_bytes(array->format)};
  if (array->format.f == cudaChannelFormatKindSigned)
    format.kind = CHANNEL_SIGNED;
  if (array->format.f == cudaChannelFormatKindFloat)
    format.kind = CHANNEL_FLOAT;
  return (Texels){
      array->data, {array->size[0], array->size[1], array->size[2]}, array->pitch, format};
}

static EdgeMode edge_mode_of(enum cudaTextureAddressMode mode) {
  switch (mode) {
  case cudaAddressModeWrap:
    return EDGE_WRAP;
  case cudaAddressModeClamp:
    return EDGE_CLAMP;
  case cudaAddressModeBorder:
    return EDGE_BORDER;
  default:
    return EDGE_MIRROR;
  }
}

static Sampling sampling_of(const struct cudaTextureDesc *wanted) {
  Sampling sampling = {.interpolates = wanted->filterMode == cudaFilterModeLinear,
                       .normalises_coordinates = wanted->normalizedCoords,
                       .normalises_values = wanted->readMode == cudaReadModeNormalizedFloat};
  for (size_t axis = 0; axis < G_N_ELEMENTS(sampling.edges); axis++)
    sampling.edges[axis] = edge_mode_of(wanted->addressMode[axis]);
  for (size_t channel = 0; channel < CHANNELS; channel++)
    sampling.border_colour[channel] = wanted->borderColor[channel];
  return sampling;
}

API cudaCreateTextureObject(cudaTextureObject_t *handle, const struct cudaResourceDesc *resource,
                            const struct cudaTextureDesc *sampling,
                            const struct cudaResourceViewDesc *view) {
  struct cudaArray array = array_in(resource);
  if (!array.data || view || sampling->sRGB || array.format.f > cudaChannelFormatKindFloat)
    return result(cudaErrorNotSupported);
  Texture texture = {texels_of(&array), sampling_of(sampling)};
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
