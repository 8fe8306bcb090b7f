// Growing and reading byte strings. Failure is sticky, so callers check once at the end.
#ifndef FLOPMETER_PROFILE_BYTES_H
#define FLOPMETER_PROFILE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint8_t *data;
  size_t size, capacity;
  bool failed; // Out of memory.
} Buffer;

void put_bytes(Buffer *buffer, const void *data, size_t size);
void put_number(Buffer *buffer, uint64_t value);
void put_text(Buffer *buffer, const char *text);
void buffer_clear(Buffer *buffer);

// A Buffer also serves as a growing array.
#define BUFFER_COUNT(Type, buffer) ((buffer).size / sizeof(Type))
#define BUFFER_ITEMS(Type, buffer) ((Type *)(buffer).data) // NOLINT(bugprone-macro-parentheses)

typedef struct {
  const uint8_t *at, *end;
  bool failed; // Past the end, or a value out of range. Reads then give zeros.
} Cursor;

uint64_t get_number(Cursor *cursor);
uint64_t get_below(Cursor *cursor, uint64_t limit);
// The length of a list, which cannot exceed the bytes that are left.
size_t get_length(Cursor *cursor);
// Points into the cursor's data.
const char *get_text(Cursor *cursor);

#endif
