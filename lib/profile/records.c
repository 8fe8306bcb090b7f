// Each reader follows its writer, field for field.
#include "profile/records.h"
#include "profile/encoding.h"
#include <string.h>

void put_record(Buffer *file, RecordType type, Buffer *payload) {
  size_t start = file->size;
  put_number(file, type);
  put_number(file, payload->size);
  put_bytes(file, payload->data, payload->size);
  file->failed |= payload->failed;
  uint64_t check = file->failed ? 0 : hash_bytes(HASH_SEED, file->data + start, file->size - start);
  put_bytes(file, &check, RECORD_CHECK_BYTES);
  payload->size = 0;
}

FrameState get_record(Cursor *file, uint64_t *type, Cursor *payload) {
  const uint8_t *start = file->at;
  *type = get_number(file);
  size_t size = get_length(file);
  if (file->failed || (size_t)(file->end - file->at) - size < RECORD_CHECK_BYTES)
    return FRAME_CUT_SHORT;
  *payload = (Cursor){file->at, file->at + size};
  file->at = payload->end + RECORD_CHECK_BYTES;
  uint64_t check = hash_bytes(HASH_SEED, start, payload->end - start);
  bool is_whole = size <= UINT32_MAX && memcmp(&check, payload->end, RECORD_CHECK_BYTES) == 0;
  return is_whole ? FRAME_WHOLE : FRAME_DAMAGED;
}

void put_device(Buffer *payload, const DeviceRecord *device) {
  put_number(payload, device->ordinal);
  put_text(payload, device->name);
  put_number(payload, device->is_cpu);
  put_number(payload, DEVICE_PROPERTY_COUNT);
  for (size_t i = 0; i < DEVICE_PROPERTY_COUNT; i++)
    put_number(payload, device->properties[i]);
}

DeviceRecord get_device(Cursor *payload) {
  DeviceRecord device = {.ordinal = get_number(payload)};
  device.name = get_text(payload);
  device.is_cpu = get_number(payload);
  size_t count = get_length(payload);
  for (size_t i = 0; i < count && i < DEVICE_PROPERTY_COUNT; i++)
    device.properties[i] = get_below(payload, INT32_MAX);
  return device;
}

void put_group_header(Buffer *payload, const GroupHeader *header) {
  put_number(payload, header->sequence);
  put_number(payload, header->device);
  put_number(payload, header->region);
  put_number(payload, (header->overlapped ? LAUNCHES_OVERLAPPED : 0) |
                          (header->is_mixed ? LAUNCHES_OF_MIXED_REGIONS : 0));
  put_number(payload, header->launches);
  put_number(payload, header->parts);
}

GroupHeader get_group_header(Cursor *payload, size_t region_count) {
  GroupHeader header = {.sequence = get_number(payload)};
  header.device = get_number(payload);
  header.region = get_below(payload, region_count);
  uint64_t flags = get_number(payload);
  header.overlapped = flags & LAUNCHES_OVERLAPPED;
  header.is_mixed = flags & LAUNCHES_OF_MIXED_REGIONS;
  header.launches = get_below(payload, INT64_MAX);
  header.parts = get_length(payload);
  return header;
}

void put_part(Buffer *payload, unsigned table_number, const Tally *part) {
  put_number(payload, table_number);
  put_number(payload, part->unit - part->unit->table->units);
  for (unsigned i = 0; i < part->unit->layout.counters; i++)
    put_number(payload, zigzag(part->counters[i]));
}

Tally *get_part(Cursor *payload, const Table *const *tables, size_t table_count) {
  size_t table_number = get_below(payload, table_count);
  if (payload->failed)
    return NULL;
  const Table *table = tables[table_number];
  const TableUnit *unit = &table->units[get_below(payload, table->unit_count)];
  if (payload->failed || unit->layout.counters > (size_t)(payload->end - payload->at))
    return NULL;
  Tally *part = tally_new(unit);
  for (unsigned i = 0; part && i < unit->layout.counters; i++)
    part->counters[i] = unzigzag(get_number(payload));
  return part;
}

void put_launch(Buffer *payload, const Launch *launch, unsigned argument_count) {
  put_number(payload, launch->grid_id);
  for (int axis = 0; axis < 3; axis++)
    put_number(payload, launch->blocks[axis]);
  for (int axis = 0; axis < 3; axis++)
    put_number(payload, launch->threads[axis]);
  for (unsigned i = 0; i < argument_count; i++)
    put_number(payload, zigzag(launch->arguments[i]));
}

Launch get_launch(Cursor *payload, unsigned argument_count) {
  Launch launch;
  launch.grid_id = get_number(payload);
  for (int axis = 0; axis < 3; axis++)
    launch.blocks[axis] = get_below(payload, UINT32_MAX + 1ull);
  for (int axis = 0; axis < 3; axis++)
    launch.threads[axis] = get_below(payload, UINT16_MAX + 1ull);
  for (unsigned i = 0; i < argument_count; i++)
    launch.arguments[i] = unzigzag(get_number(payload));
  return launch;
}

void put_timing(Buffer *payload, const TimingRecord *timing) {
  put_number(payload, timing->device);
  put_number(payload, timing->symbol);
  put_number(payload, timing->grid_id);
  put_number(payload, timing->start);
  put_number(payload, timing->nanoseconds);
  put_number(payload, timing->registers);
  put_number(payload, timing->shared_bytes);
}

TimingRecord get_timing(Cursor *payload, size_t symbol_count) {
  TimingRecord timing = {.device = get_number(payload)};
  timing.symbol = get_below(payload, symbol_count);
  timing.grid_id = get_number(payload);
  timing.start = get_number(payload);
  timing.nanoseconds = get_number(payload);
  timing.registers = get_number(payload);
  timing.shared_bytes = get_number(payload);
  return timing;
}

void put_copy(Buffer *payload, const CopyRecord *copy) {
  put_number(payload, copy->kind);
  put_number(payload, copy->bytes);
  put_number(payload, copy->nanoseconds);
}

CopyRecord get_copy(Cursor *payload) {
  CopyRecord copy = {.kind = get_below(payload, COPY_KIND_COUNT)};
  copy.bytes = get_number(payload);
  copy.nanoseconds = get_number(payload);
  return copy;
}

void put_note(Buffer *payload, NoteRecord note) {
  put_number(payload, note.kind);
  put_text(payload, note.text);
}

NoteRecord get_note(Cursor *payload) {
  NoteRecord note = {.kind = get_below(payload, NOTE_KIND_COUNT)};
  note.text = get_text(payload);
  return note;
}
