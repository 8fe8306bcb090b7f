// Inlined code names the place that it was inlined at, which an earlier .loc has described:
//
//     .loc 1 12 80
//     .loc 1 5 38, function_name $L__info_string0, inlined_at 1 12 80
#include "read/locations.h"
#include <string.h>

typedef struct {
  uint64_t file, line, column;
} Position;

typedef struct {
  PtxLocation location; // First, so that freeing it frees the record.
  Position position;
  PtxOperand function; // A label in .debug_str, and an offset.
} Record;

struct LineRecords {
  GHashTable *latest; // Position to Record.
  GHashTable *files;  // Number to path.
  GHashTable *labels; // To offsets in `names`.
  GString *names;
};

static unsigned hash_position(const void *key) {
  const Position *position = key;
  return (position->file * 65599 + position->line) * 251 + position->column;
}

static int same_position(const void *left, const void *right) {
  return !memcmp(left, right, sizeof(Position));
}

static LineRecords *records_of(Reader *reader) {
  if (reader->records)
    return reader->records;
  reader->records = g_new(LineRecords, 1);
  *reader->records =
      (LineRecords){g_hash_table_new(hash_position, same_position), g_hash_table_new(NULL, NULL),
                    g_hash_table_new(g_str_hash, g_str_equal), g_string_new(NULL)};
  return reader->records;
}

static Record *read_position(Reader *reader) {
  Record *record = g_new0(Record, 1);
  g_ptr_array_add(reader->program->locations, record);
  record->position.file = scan_unary(reader).value;
  record->position.line = scan_unary(reader).value;
  if (g_ascii_isdigit(scan_peek(reader)))
    record->position.column = scan_number(reader).value;
  record->location.line = record->position.line;
  return record;
}

static void read_location(Reader *reader) {
  GHashTable *latest = records_of(reader)->latest;
  Record *record = read_position(reader);
  while (scan_accept(reader, ",")) {
    if (scan_accept(reader, "function_name")) {
      scan_accept(reader, ".");
      record->function = scan_expression(reader, 0);
    } else if (scan_accept(reader, "inlined_at")) {
      Record *caller = read_position(reader);
      Record *described = g_hash_table_lookup(latest, &caller->position);
      record->location.inlined_at = described ? &described->location : &caller->location;
      record->location.depth = record->location.inlined_at->depth + 1;
    } else {
      scan_fail(reader, "function_name or inlined_at");
    }
  }
  // Each recursion that was inlined seems to lengthen the chain, and would for ever.
  if (record->location.depth > PTX_MAX_NESTING) {
    record->location.inlined_at = record->location.inlined_at->inlined_at;
    record->location.depth--;
  }
  g_hash_table_insert(latest, &record->position, record);
  reader->location = &record->location;
}

static char *read_string(Reader *reader) {
  scan_expect(reader, '"');
  const char *start = reader->at;
  while (*reader->at && *reader->at != '"' && *reader->at != '\n')
    reader->at += reader->at[0] == '\\' && g_ascii_isprint(reader->at[1]) ? 2 : 1;
  g_autofree char *escaped = g_strndup(start, reader->at - start);
  if (*reader->at != '"') {
    scan_fail(reader, "the end of the string");
    return g_strdup("");
  }
  reader->at++;
  return g_strcompress(escaped);
}

// The path may come as a folder and a name.
static void read_file(Reader *reader) {
  unsigned number = scan_unary(reader).value;
  g_autofree char *first = read_string(reader);
  g_autofree char *second = scan_peek(reader) == '"' ? read_string(reader) : NULL;
  g_autofree char *path = second && g_path_is_absolute(second)
                              ? g_strdup(second)
                              : g_build_filename(first, second, NULL);
  while (scan_accept(reader, ","))
    scan_unary(reader); // Its time and size.
  g_hash_table_insert(records_of(reader)->files, GUINT_TO_POINTER(number),
                      g_string_chunk_insert(reader->program->strings, path));
}

static void read_names(Reader *reader) {
  LineRecords *records = records_of(reader);
  while (scan_peek(reader) && scan_peek(reader) != '}') {
    if (!SCAN_DIRECTIVE(reader, ".b8")) {
      const char *label = scan_word(reader, false);
      g_hash_table_insert(records->labels, (char *)label, GSIZE_TO_POINTER(records->names->len));
      scan_expect(reader, ':');
      continue;
    }
    do {
      g_string_append_c(records->names, (char)scan_unary(reader).value);
    } while (scan_accept(reader, ","));
  }
}

static void read_section(Reader *reader) {
  bool has_names = scan_accept(reader, ".debug_str") && scan_peek(reader) == '{';
  scan_skip_until(reader, "{");
  scan_expect(reader, '{');
  if (has_names)
    read_names(reader);
  scan_skip_until(reader, "}");
  scan_expect(reader, '}');
}

bool read_line_record(Reader *reader) {
  if (SCAN_DIRECTIVE(reader, ".loc"))
    read_location(reader);
  else if (SCAN_DIRECTIVE(reader, ".file"))
    read_file(reader);
  else if (SCAN_DIRECTIVE(reader, ".section"))
    read_section(reader);
  else
    return false;
  return true;
}

void finish_line_records(Reader *reader) {
  g_autofree LineRecords *records = reader->records;
  if (!records)
    return;
  PtxProgram *program = reader->program;
  const char *names =
      g_string_chunk_insert_len(program->strings, records->names->str, (gssize)records->names->len);
  for (unsigned i = 0; i < program->locations->len; i++) {
    Record *record = program->locations->pdata[i];
    record->location.file =
        g_hash_table_lookup(records->files, GUINT_TO_POINTER(record->position.file));
    if (!record->function.name)
      continue;
    size_t offset = GPOINTER_TO_SIZE(g_hash_table_lookup(records->labels, record->function.name));
    offset += record->function.value;
    record->location.function = offset < records->names->len ? names + offset : NULL;
  }
  g_hash_table_unref(records->latest);
  g_hash_table_unref(records->files);
  g_hash_table_unref(records->labels);
  g_string_free(records->names, TRUE);
}
