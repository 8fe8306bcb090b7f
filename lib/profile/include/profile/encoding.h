// The integer coding and the hash that cost tables and profiles share.
#ifndef FLOPMETER_PROFILE_ENCODING_H
#define FLOPMETER_PROFILE_ENCODING_H

#include <stddef.h>
#include <stdint.h>

// Each byte holds seven bits, and says whether more follow.
enum { VARINT_BITS = 7, VARINT_MORE = 1 << VARINT_BITS, MAX_VARINT_BYTES = 10 };

// Unsigned LEB128. Returns the number of bytes written.
static inline size_t encode_varint(uint8_t out[MAX_VARINT_BYTES], uint64_t value) {
  size_t length = 0;
  for (; value >= VARINT_MORE; value >>= VARINT_BITS)
    out[length++] = (uint8_t)(value | VARINT_MORE);
  out[length++] = (uint8_t)value;
  return length;
}

// Zigzag coding keeps numbers short on both sides of zero.
static inline uint64_t zigzag(int64_t value) {
  return ((uint64_t)value << 1) ^ -(uint64_t)(value < 0);
}

static inline int64_t unzigzag(uint64_t value) {
  return (int64_t)((value >> 1) ^ -(value & 1));
}

#define HASH_SEED 0xcbf29ce484222325ull
#define HASH_PRIME 0x100000001b3ull

// 64-bit FNV-1a.
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const uint8_t *)data)[i]) * HASH_PRIME;
  return hash;
}

#endif
