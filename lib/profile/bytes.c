// Numbers are unsigned LEB128, and texts end in a zero byte.
#include "profile/bytes.h"
#include "profile/encoding.h"
#include <stdlib.h>
#include <string.h>

void put_bytes(Buffer *buffer, const void *data, size_t size) {
  if (buffer->failed || size == 0)
    return;
  if (size > buffer->capacity - buffer->size) {
    size_t capacity = 2 * (buffer->size + size);
    uint8_t *grown = realloc(buffer->data, capacity);
    buffer->failed = !grown;
    if (!grown)
      return;
    buffer->data = grown;
    buffer->capacity = capacity;
  }
  memcpy(buffer->data + buffer->size, data, size);
  buffer->size += size;
}

void put_number(Buffer *buffer, uint64_t value) {
  uint8_t bytes[MAX_VARINT_BYTES];
  put_bytes(buffer, bytes, encode_varint(bytes, value));
}

void put_text(Buffer *buffer, const char *text) {
  put_bytes(buffer, text, strlen(text) + 1);
}

void buffer_clear(Buffer *buffer) {
  free(buffer->data);
  *buffer = (Buffer){0};
}

static uint64_t fail(Cursor *cursor) {
  cursor->failed = true;
  cursor->at = cursor->end;
  return 0;
}

uint64_t get_number(Cursor *cursor) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += VARINT_BITS) {
    uint8_t byte = *cursor->at++;
    value |= (uint64_t)(byte & ~VARINT_MORE) << shift;
    if (byte < VARINT_MORE)
      return value;
  }
  return fail(cursor);
}

uint64_t get_below(Cursor *cursor, uint64_t limit) {
  uint64_t value = get_number(cursor);
  return value < limit ? value : fail(cursor);
}

size_t get_length(Cursor *cursor) {
  uint64_t length = get_number(cursor);
  return length <= (uint64_t)(cursor->end - cursor->at) ? length : fail(cursor);
}

const char *get_text(Cursor *cursor) {
  const char *text = (const char *)cursor->at;
  const uint8_t *end = cursor->at < cursor->end ? memchr(text, 0, cursor->end - cursor->at) : NULL;
  if (!end) {
    fail(cursor);
    return "";
  }
  cursor->at = end + 1;
  return text;
}
