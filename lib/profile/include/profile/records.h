// The records of a profile, each with its writer and its reader. docs/profile-format.md describes
// the bytes. A reader that meets a bad value marks its cursor as failed.
#ifndef FLOPMETER_PROFILE_RECORDS_H
#define FLOPMETER_PROFILE_RECORDS_H

#include "profile/format.h"
#include "profile/tally.h"

// Appends a record's type, length, payload and check, and empties `payload` for reuse.
void put_record(Buffer *file, RecordType type, Buffer *payload);

typedef enum { FRAME_WHOLE, FRAME_CUT_SHORT, FRAME_DAMAGED } FrameState;

FrameState get_record(Cursor *file, uint64_t *type, Cursor *payload);

typedef struct {
  uint64_t ordinal;
  const char *name;
  bool is_cpu;
  uint64_t properties[DEVICE_PROPERTY_COUNT];
} DeviceRecord;

void put_device(Buffer *payload, const DeviceRecord *device);
DeviceRecord get_device(Cursor *payload);

// A RECORD_LAUNCHES is this, then its parts, and then a list of Launch.
typedef struct {
  uint64_t sequence, device, region;
  bool overlapped, is_mixed;
  uint64_t launches;
  size_t parts;
} GroupHeader;

void put_group_header(Buffer *payload, const GroupHeader *header);
GroupHeader get_group_header(Cursor *payload, size_t region_count);

// The counters of one unit, whose table has this number in the profile.
void put_part(Buffer *payload, unsigned table_number, const Tally *part);
// NULL on failure.
Tally *get_part(Cursor *payload, const Table *const *tables, size_t table_count);

typedef struct {
  uint64_t grid_id, blocks[3], threads[3];
  int64_t arguments[MAX_ARGUMENTS];
} Launch;

void put_launch(Buffer *payload, const Launch *launch, unsigned argument_count);
Launch get_launch(Cursor *payload, unsigned argument_count);

typedef struct {
  uint64_t device, symbol, grid_id, start, nanoseconds, registers, shared_bytes;
} TimingRecord;

void put_timing(Buffer *payload, const TimingRecord *timing);
TimingRecord get_timing(Cursor *payload, size_t symbol_count);

typedef struct {
  CopyKind kind;
  uint64_t bytes, nanoseconds;
} CopyRecord;

void put_copy(Buffer *payload, const CopyRecord *copy);
CopyRecord get_copy(Cursor *payload);

typedef struct {
  NoteKind kind;
  const char *text;
} NoteRecord;

void put_note(Buffer *payload, NoteRecord note);
NoteRecord get_note(Cursor *payload);

#endif
