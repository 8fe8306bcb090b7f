// What texture and surface handles point to.
#ifndef FLOPMETER_CPU_ENGINE_RUN_TEXTURE_H
#define FLOPMETER_CPU_ENGINE_RUN_TEXTURE_H

#include <cuda_runtime_api.h>

// Also what a cudaArray_t points to. Layers and the faces of cubes count as depth.
struct cudaArray {
  char *data;
  size_t size[3], pitch;
  struct cudaChannelFormatDesc format;
};

typedef struct {
  struct cudaArray array;
  struct cudaTextureDesc sampling;
} Texture;

static inline size_t texel_bytes(struct cudaChannelFormatDesc format) {
  return (format.x + format.y + format.z + format.w) / 8;
}

#endif
