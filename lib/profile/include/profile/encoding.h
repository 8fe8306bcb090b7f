// The integer coding and the hash that cost tables and profiles share.
#ifndef FLOPMETER_PROFILE_ENCODING_H
#define FLOPMETER_PROFILE_ENCODING_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_VARINT_BYTES = 10 };

// Unsigned LEB128. Returns the number of bytes written.
static inline size_t encode_varint(uint8_t out[MAX_VARINT_BYTES], uint64_t value) {
  size_t length = 0;
  for (; value >= 0x80; value >>= 7) out[length++] = (uint8_t)(value | 0x80);
  out[length++] = (uint8_t)value;
  return length;
}

// Zigzag coding keeps numbers short on both sides of zero.
static inline uint64_t zigzag(int64_t value) {
  return ((uint64_t)value << 1) ^ -(uint64_t)(value < 0);
}
static inline int64_t unzigzag(uint64_t value) { return (int64_t)((value >> 1) ^ -(value & 1)); }

#define HASH_SEED 0xcbf29ce484222325ull

// 64-bit FNV-1a.
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3ull;
  return hash;
}

#endif
