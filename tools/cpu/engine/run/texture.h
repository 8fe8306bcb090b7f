// What texture and surface handles point to.
#ifndef FLOPMETER_CPU_ENGINE_RUN_TEXTURE_H
#define FLOPMETER_CPU_ENGINE_RUN_TEXTURE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

enum { CHANNELS = 4 };

typedef struct {
  enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } kind;

  unsigned channel_bits, bytes;
} TexelFormat;

// Layers and the faces of cubes count as depth.
typedef struct {
  char *data;
  size_t size[3], pitch;
  TexelFormat format;
} Texels;

// What lies beyond an edge.
typedef enum { EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER } EdgeMode;

typedef struct {
  EdgeMode edges[3];
  float border_colour[CHANNELS];
  bool interpolates;
  bool normalises_coordinates, normalises_values; // To the range from 0 to 1.
} Sampling;

typedef struct {
  Texels array;
  Sampling sampling;
} Texture;

#endif
