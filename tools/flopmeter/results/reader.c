// Reads a profile's records. A file that stops short or is damaged part-way still opens: all that
// came before is kept, and the profile is marked incomplete.
#include "results/times.h"
#include <string.h>

typedef struct {
  Profile *profile;
  Process *process;
  GArray *metrics, *timings;
  GPtrArray *symbols, *not_counted;
  uint64_t version;
  bool has_own_metrics, ended;
  const char *foreign_metric;
} Reader;

void add_once(GPtrArray *texts, char *text) {
  if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
    g_free(text);
  else
    g_ptr_array_add(texts, text);
}

static void read_process(Reader *reader, Cursor *cursor) {
  reader->process->identity = get_identity(cursor, reader->version);
  reader->has_own_metrics = true;
  for (size_t count = get_length(cursor); count > 0 && !cursor->failed; count--) {
    const char *name = get_text(cursor);
    Metric metric = 0;
    while (metric < METRIC_COUNT && strcmp(metric_names[metric], name) != 0)
      metric++;
    if (metric == METRIC_COUNT)
      reader->foreign_metric = name;
    reader->has_own_metrics &= metric == reader->metrics->len;
    g_array_append_val(reader->metrics, metric);
  }
  cursor->failed |= reader->foreign_metric || reader->metrics->len == 0;
}

static void read_device(Reader *reader, Cursor *cursor) {
  DeviceRecord device = get_device(cursor);
  g_array_append_val(reader->process->devices, device);
}

static void read_table(Reader *reader, Cursor *cursor) {
  size_t size = cursor->end - cursor->at;
  g_autoptr(GByteArray) key = g_byte_array_append(g_byte_array_new(), cursor->at, size);
  if (!reader->has_own_metrics) {
    g_byte_array_append(key, (uint8_t *)reader->metrics->data,
                        reader->metrics->len * sizeof(Metric));
  }
  g_autoptr(GBytes) bytes = g_bytes_new(key->data, key->len);
  Table *table = g_hash_table_lookup(reader->profile->tables, bytes);
  if (!table) {
    table = table_read(cursor->at, size, (Metric *)reader->metrics->data, reader->metrics->len);
    if (table)
      g_hash_table_insert(reader->profile->tables, g_bytes_ref(bytes), table);
  }
  if (table)
    g_ptr_array_add(reader->process->tables, table);
  cursor->failed = !table;
}

static void read_launches(Reader *reader, Cursor *cursor) {
  GroupEntry entry = {.payload = cursor->at,
                      .size = cursor->end - cursor->at,
                      .process = reader->profile->processes->len - 1};
  g_auto(Group) group = {0};
  cursor->failed = !group_decode(reader->profile, &entry, &group);
  for (size_t i = 0; !cursor->failed && i < group.known_launches; i++) {
    group_next_launch(&group);
    cursor->failed = group.launches.failed;
  }
  entry.sequence = group.sequence;
  if (!cursor->failed && group.is_mixed)
    add_once(reader->profile->mixed_regions, g_strdup(group.region));
  if (!cursor->failed)
    g_array_append_val(reader->profile->groups, entry);
}

static void read_timing(Reader *reader, Cursor *cursor) {
  TimingRecord record = get_timing(cursor, reader->symbols->len);
  if (cursor->failed)
    return;
  PUSH(Timing, reader->timings, .start = record.start, .nanoseconds = record.nanoseconds,
       .symbol = record.symbol, .grid_id = record.grid_id, .shared_bytes = record.shared_bytes,
       .device = record.device, .registers = record.registers);
}

static void read_copy(Reader *reader, Cursor *cursor) {
  CopyRecord copy = get_copy(cursor);
  reader->profile->copies[copy.kind].bytes += copy.bytes;
  reader->profile->copies[copy.kind].nanoseconds += copy.nanoseconds;
}

static void read_note(Reader *reader, Cursor *cursor) {
  GPtrArray *lists[] = {[NOTE_INCOMPLETE] = reader->profile->problems,
                        [NOTE_NO_TIMES] = reader->profile->time_notes,
                        [NOTE_NOT_COUNTED] = reader->not_counted};
  NoteRecord note = get_note(cursor);
  add_once(lists[note.kind], g_utf8_make_valid(note.text, -1));
}

static void read_end(Reader *reader, Cursor *cursor) {
  reader->ended = true;
  if (reader->version > 1)
    reader->process->end = get_number(cursor);
}

static void read_record(Reader *reader, uint64_t type, Cursor *cursor) {
  if ((type == RECORD_PROCESS) != (reader->metrics->len == 0) || reader->ended)
    type = 0;
  switch (type) {
  case RECORD_PROCESS:
    read_process(reader, cursor);
    break;
  case RECORD_DEVICE:
    read_device(reader, cursor);
    break;
  case RECORD_TABLE:
    read_table(reader, cursor);
    break;
  case RECORD_REGION:
    g_ptr_array_add(reader->process->regions, (char *)get_text(cursor));
    break;
  case RECORD_LAUNCHES:
    read_launches(reader, cursor);
    break;
  case RECORD_SYMBOL:
    g_ptr_array_add(reader->symbols, (char *)get_text(cursor));
    break;
  case RECORD_TIMING:
    read_timing(reader, cursor);
    break;
  case RECORD_COPY:
    read_copy(reader, cursor);
    break;
  case RECORD_NOTE:
    read_note(reader, cursor);
    break;
  case RECORD_END:
    read_end(reader, cursor);
    break;
  default:
    cursor->failed = true;
  }
}

// Returns NULL, or why the file as a whole cannot be read.
static char *read_records(Reader *reader, Cursor file, const uint8_t *start) {
  const char *path = reader->process->path;
  GPtrArray *problems = reader->profile->problems;
  while (file.at < file.end) {
    const uint8_t *record = file.at;
    uint64_t type;
    Cursor payload;
    FrameState frame = get_record(&file, &type, &payload);
    if (frame == FRAME_CUT_SHORT && !reader->ended)
      break;
    if (frame == FRAME_WHOLE)
      read_record(reader, type, &payload);
    if (reader->foreign_metric) {
      return g_strdup_printf("%s counts %s, which this flopmeter does not know; use a newer one",
                             path, reader->foreign_metric);
    }
    if (frame != FRAME_WHOLE || payload.failed) {
      add_once(problems,
               g_strdup_printf("%s is damaged at byte %td, and the rest of it was not read", path,
                               record - start));
      reader->ended = true;
      break;
    }
  }
  if (!reader->process->identity.program) {
    return g_strdup_printf("%s is damaged or cut short at its very start; run the program again",
                           path);
  }
  if (!reader->ended) {
    add_once(problems, g_strdup_printf("%s ends early: the program crashed, was killed or is still "
                                       "running, or the disk was full",
                                       path));
  }
  return NULL;
}

static char *read_start(const char *path, Cursor *file, uint64_t *version) {
  size_t size = file->end - file->at;
  size_t length = strlen(PROFILE_MAGIC);
  if (size == 0) {
    return g_strdup_printf(
        "%s is empty: the program that made it could not write to it; run that again", path);
  }
  if (size < length || memcmp(file->at, PROFILE_MAGIC, length) != 0) {
    const uint8_t *name = memmem(file->at, MIN(size, 2 * length), "flopmeter", strlen("flopmeter"));
    if (name && name > file->at && name[-1] > 0x7f) {
      return g_strdup_printf("%s is a profile that was altered or cut short, perhaps by copying it "
                             "as text; copy it again as binary",
                             path);
    }
    return g_strdup_printf(
        "%s is not a flopmeter profile; 'flopmeter run' makes one, and prints its name", path);
  }
  file->at += length;
  *version = get_number(file);
  if ((*version >= 1 && *version <= PROFILE_VERSION) || file->failed)
    return NULL;
  return g_strdup_printf("%s has format version %" G_GUINT64_FORMAT
                         ", and this flopmeter reads up to %d; use a newer one",
                         path, *version, PROFILE_VERSION);
}

static int earlier_first(const void *left, const void *right) {
  uint64_t a = ((const GroupEntry *)left)->sequence;
  uint64_t b = ((const GroupEntry *)right)->sequence;
  return (a > b) - (a < b);
}

char *profile_add(Profile *profile, const char *path, GBytes *bytes) {
  Process *process = g_new(Process, 1);
  *process = (Process){.path = g_utf8_make_valid(path, -1),
                       .bytes = g_bytes_ref(bytes),
                       .devices = NEW_ARRAY(DeviceRecord),
                       .tables = g_ptr_array_new(),
                       .regions = g_ptr_array_new()};
  g_ptr_array_add(process->regions, "");
  g_ptr_array_add(profile->processes, process);

  size_t size;
  const uint8_t *start = g_bytes_get_data(bytes, &size);
  Cursor file = {start, size ? start + size : start};
  g_autoptr(GArray) metrics = NEW_ARRAY(Metric);
  g_autoptr(GArray) timings = NEW_ARRAY(Timing);
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  g_autoptr(GPtrArray) not_counted = g_ptr_array_new_with_free_func(g_free);
  Reader reader = {profile, process, metrics, timings, symbols, not_counted};
  unsigned first = profile->groups->len;
  char *error = read_start(process->path, &file, &reader.version);
  if (!error)
    error = read_records(&reader, file, start);
  if (error)
    return error;

  match_times(profile, first, timings, symbols);
  for (unsigned i = 0; i < not_counted->len; i++)
    add_uncounted(profile, not_counted->pdata[i], 0, 0);
  if (profile->groups->len > first) {
    qsort(AT(GroupEntry, profile->groups, first), profile->groups->len - first, sizeof(GroupEntry),
          earlier_first);
  }
  return NULL;
}
