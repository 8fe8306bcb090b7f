// Texture fetches, as the CUDA programming guide defines them, and surface accesses. There are no
// mipmaps, so levels and gradients make no difference.
#include "engine/run/texture.h"
#include "engine/run/run.h"
#include "ptx/execute/values.h"
#include <math.h>
#include <string.h>

enum { CUBE_FACES = 6, WEIGHT_STEPS = 256 };

static const PtxType half = {TYPE_FLOAT, 16, 1, 5, 10};

static bool is_layered(const Operation *op) {
  return HAS(op, a1d) || HAS(op, a2d) || HAS(op, acube);
}

static unsigned dimensions(const Operation *op) {
  return HAS(op, 1d) || HAS(op, a1d) ? 1 : HAS(op, 3d) ? 3 : 2;
}

static char *texel_at(const Texels *array, const int64_t at[3]) {
  return array->data + (at[2] * array->size[1] + at[1]) * array->pitch +
         at[0] * array->format.bytes;
}

static bool gives_reals(const Texture *texture) {
  return texture->array.format.kind == CHANNEL_FLOAT || texture->sampling.normalises_values;
}

// Returns -1 for the border.
static int64_t address(const Texture *texture, unsigned axis, int64_t index, bool is_fetch) {
  int64_t size = (int64_t)texture->array.size[axis];
  EdgeMode mode = is_fetch ? EDGE_BORDER : texture->sampling.edges[axis];
  if (index >= 0 && index < size)
    return index;
  if (mode == EDGE_BORDER || size <= 0)
    return -1;
  if (mode == EDGE_CLAMP || !texture->sampling.normalises_coordinates)
    return CLAMP(index, 0, size - 1);
  int64_t period = mode == EDGE_WRAP ? size : 2 * size;
  int64_t folded = (index % period + period) % period;
  return folded < size ? folded : period - 1 - folded;
}

static double read_channel(const Texture *texture, const char *texel, unsigned channel) {
  TexelFormat format = texture->array.format;
  if (!texel)
    return texture->sampling.border_colour[channel];
  if (channel * format.channel_bits / CHAR_BIT >= format.bytes)
    return channel == CHANNELS - 1;
  uint64_t bits = 0;
  memcpy(&bits, texel + channel * format.channel_bits / CHAR_BIT, format.channel_bits / CHAR_BIT);
  if (format.kind == CHANNEL_FLOAT)
    return format.channel_bits == 16 ? ptx_decode(half, bits) : (Single){bits}.real;
  bool is_signed = format.kind == CHANNEL_SIGNED;
  double value = (double)integer_of(
      (PtxType){is_signed ? TYPE_SIGNED : TYPE_UNSIGNED, format.channel_bits, 1, 0, 0}, bits);
  return gives_reals(texture)
             ? MAX(value / (double)low_bits(~0ull, format.channel_bits - is_signed), -1)
             : value;
}

typedef struct {
  const Texture *texture;
  unsigned dimensions;
  bool is_fetch; // Whole-number coordinates.
  int64_t first[3];
  double weight[3];
} Sample;

// Turns a direction into a face and coordinates on it.
static unsigned cube_face(double at[3]) {
  double x = at[0];
  double y = at[1];
  double z = at[2];
  unsigned axis = fabs(y) > fabs(z) ? 1 : 2;
  if (fabs(x) > fabs(y) && fabs(x) > fabs(z))
    axis = 0;
  double major = fabs(at[axis]);
  double sign = at[axis] < 0 ? -1 : 1;
  double across[] = {-sign * z, x, sign * x};
  at[0] = (across[axis] / major + 1) / 2;
  at[1] = ((axis == 1 ? sign * z : -y) / major + 1) / 2;
  return 2 * axis + (sign < 0);
}

static Sample locate(const Operation *op, const uint64_t *in, bool between_texels) {
  Sample sample = {.texture = (const Texture *)in[0],
                   .dimensions = dimensions(op),
                   .is_fetch = op->types[1].kind != TYPE_FLOAT};
  bool is_cube = HAS(op, cube) || HAS(op, acube);
  const uint64_t *coordinates = in + 1 + is_layered(op);
  double at[3] = {0};
  for (unsigned axis = 0; axis < (is_cube ? 3 : sample.dimensions); axis++) {
    at[axis] =
        sample.is_fetch ? (int32_t)coordinates[axis] : (double)(Single){coordinates[axis]}.real;
  }
  uint64_t layer = is_layered(op) ? (uint32_t)in[1] : 0;
  if (is_cube)
    layer = layer * CUBE_FACES + cube_face(at);
  sample.first[2] = (int64_t)MIN(layer, sample.texture->array.size[2] - 1);
  for (unsigned axis = 0; axis < sample.dimensions; axis++) {
    double scale = !sample.is_fetch && (is_cube || sample.texture->sampling.normalises_coordinates)
                       ? (double)sample.texture->array.size[axis]
                       : 1;
    double place = at[axis] * scale - (between_texels && !sample.is_fetch ? 0.5 : 0);
    sample.first[axis] = (int64_t)floor(fmin(fmax(place, INT32_MIN), INT32_MAX));
    sample.weight[axis] =
        between_texels ? round((place - floor(place)) * WEIGHT_STEPS) / WEIGHT_STEPS : 0;
  }
  return sample;
}

// A corner has a bit for each axis along which it is the second texel. NULL stands for the border.
static const char *find_corner(const Sample *sample, unsigned corner) {
  int64_t at[3] = {0, 0, sample->first[2]};
  for (unsigned axis = 0; axis < sample->dimensions; axis++) {
    at[axis] = address(sample->texture, axis, sample->first[axis] + (corner >> axis & 1),
                       sample->is_fetch);
  }
  return at[0] < 0 || at[1] < 0 || at[2] < 0 ? NULL : texel_at(&sample->texture->array, at);
}

static uint64_t result_word(const Texture *texture, double value) {
  return gives_reals(texture) ? (Single){.real = (float)value}.bits : (uint64_t)(int64_t)value;
}

void native_tex(const Operation *op, uint64_t *out) {
  const uint64_t *in = out + op->results;
  Sample sample = locate(op, in, ((const Texture *)in[0])->sampling.interpolates);
  double sums[CHANNELS] = {-0.0, -0.0, -0.0, -0.0};
  for (unsigned corner = 0; corner < 1u << sample.dimensions; corner++) {
    double weight = 1;
    for (unsigned axis = 0; axis < sample.dimensions; axis++)
      weight *= corner >> axis & 1 ? sample.weight[axis] : 1 - sample.weight[axis];
    if (weight == 0)
      continue;
    const char *texel = find_corner(&sample, corner);
    for (unsigned channel = 0; channel < CHANNELS; channel++)
      sums[channel] += weight * read_channel(sample.texture, texel, channel);
  }
  for (unsigned channel = 0; channel < CHANNELS; channel++)
    out[channel] = result_word(sample.texture, sums[channel]);
  if (op->results > CHANNELS)
    out[CHANNELS] = true; // It is resident.
}

void native_tld4(const Operation *op, uint64_t *out) {
  static const unsigned corners[CHANNELS] = {2, 3, 1, 0};
  Sample sample = locate(op, out + op->results, true);
  for (unsigned i = 0; i < CHANNELS; i++) {
    out[i] =
        result_word(sample.texture, read_channel(sample.texture, find_corner(&sample, corners[i]),
                                                 HAS(op, g)   ? 1
                                                 : HAS(op, b) ? 2
                                                 : HAS(op, a) ? 3
                                                              : 0));
  }
}

// NULL if the access is out of range and so does nothing. A surface's x is in bytes.
static char *surface_address(const Operation *op, const uint64_t *in, size_t bytes) {
  const Texels *array = &((const Texture *)in[0])->array;
  int64_t at[3] = {0, 0, is_layered(op) ? (int32_t)in[1] : 0};
  int64_t last[3] = {(int64_t)(array->size[0] * array->format.bytes - bytes),
                     (int64_t)array->size[1] - 1, (int64_t)array->size[2] - 1};
  for (unsigned axis = 0; axis < 3; axis++) {
    if (axis < dimensions(op))
      at[axis] = (int32_t)in[1 + is_layered(op) + axis];
    if (at[axis] >= 0 && at[axis] <= last[axis])
      continue;
    if (HAS(op, trap))
      fault(FAULT_ADDRESS, "a surface access is out of range");
    if (!HAS(op, clamp))
      return NULL;
    at[axis] = CLAMP(at[axis], 0, last[axis]);
  }
  return texel_at(array, (int64_t[]){0, at[1], at[2]}) + at[0];
}

void native_suld(const Operation *op, uint64_t *out) {
  size_t bytes = op->types[0].bits / CHAR_BIT;
  const char *from = surface_address(op, out + op->results, bytes * op->results);
  for (unsigned i = 0; i < op->results; i++) {
    out[i] = 0;
    if (from)
      memcpy(&out[i], from + i * bytes, bytes);
  }
}

void native_sust(const Operation *op, uint64_t *out) {
  size_t bytes = op->types[0].bits / CHAR_BIT;
  char *to = surface_address(op, out, bytes * op->vector);
  for (unsigned i = 0; to && i < op->vector; i++)
    memcpy(to + i * bytes, &out[op->operands - op->vector + i], bytes);
}
