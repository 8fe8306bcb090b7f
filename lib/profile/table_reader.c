// Reads what table_writer.c writes. Every index in a table is checked here, so that its users need
// not.
#include "profile/encoding.h"
#include "profile/table.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_COUNTERS = 1 << 24 };

typedef struct {
  Cursor cursor;
  Table *table;
  const char **strings;
  TablePlace *places;
  size_t string_count, place_count;
  const Metric *metrics;
  size_t metric_count;
} Reader;

// Sets *count to 0 on failure, so that loops over the result do not run.
static void *allocate(Reader *reader, size_t *count, size_t size) {
  void *block = calloc(*count + 1, size);
  put_bytes(&reader->table->blocks, (void *)&block, sizeof block);
  if (block && !reader->table->blocks.failed)
    return block;
  free(block);
  reader->cursor.failed = true;
  *count = 0;
  return NULL;
}

static const char *get_string(Reader *reader) {
  size_t index = get_below(&reader->cursor, reader->string_count);
  return reader->string_count ? reader->strings[index] : "";
}

static void read_sums(Reader *reader, TableUnit *unit) {
  Cursor *cursor = &reader->cursor;
  size_t count = get_length(cursor);
  size_t words = count;
  Cursor ahead = *cursor;
  for (size_t i = 0; i < count; i++) {
    for (size_t terms = get_length(&ahead); terms > 0; terms--) {
      get_number(&ahead);
      words++;
    }
  }
  unit->sums = allocate(reader, &words, sizeof *unit->sums);
  unsigned *out = unit->sums;
  for (; out && unit->sum_count < count && !cursor->failed; unit->sum_count++) {
    size_t terms = get_length(cursor);
    *out++ = terms;
    for (; terms > 0; terms--)
      *out++ = get_below(cursor, 2 * ((uint64_t)unit->layout.counters + unit->sum_count));
  }
}

static void read_unit(Reader *reader, TableUnit *unit) {
  Cursor *cursor = &reader->cursor;
  unit->table = reader->table;
  unit->flags = get_number(cursor);
  unit->symbol = get_string(reader);
  unit->name = get_string(reader);
  unit->id = get_number(cursor);
  unit->state_offset = get_number(cursor);
  unit->layout.counters = get_below(cursor, MAX_COUNTERS);
  unit->layout.shards = get_below(cursor, MAX_SHARDS + 1);
  unit->layout.has_indirect_calls = get_below(cursor, 2);
  cursor->failed |= unit->layout.counters == 0;

  size_t count = get_below(cursor, MAX_ARGUMENTS + 1);
  unit->arguments = allocate(reader, &count, sizeof *unit->arguments);
  unit->layout.arguments = count;
  for (TableArgument *argument = unit->arguments; count > 0; count--, argument++) {
    argument->position = get_number(cursor);
    argument->kind = get_below(cursor, ARGUMENT_KIND_COUNT);
    argument->name = get_string(reader);
  }

  read_sums(reader, unit);
  count = get_length(cursor);
  unit->costs = allocate(reader, &count, sizeof *unit->costs);
  for (; unit->cost_count < count && !cursor->failed; unit->cost_count++) {
    TableCost *cost = &unit->costs[unit->cost_count];
    cost->count = get_below(cursor, (uint64_t)unit->layout.counters + unit->sum_count);
    size_t metric = get_below(cursor, reader->metric_count);
    cost->metric = reader->metrics && !cursor->failed ? reader->metrics[metric] : (Metric)metric;
    cost->amount = unzigzag(get_number(cursor));
    cost->place = &reader->places[get_below(cursor, reader->place_count)];
    cost->label = get_string(reader);
  }
}

static void read_contents(Reader *reader) {
  Cursor *cursor = &reader->cursor;
  Table *table = reader->table;
  reader->string_count = get_length(cursor);
  reader->strings = (const char **)allocate(reader, &reader->string_count, sizeof *reader->strings);
  for (size_t i = 0; i < reader->string_count; i++)
    reader->strings[i] = get_text(cursor);
  table->build = get_number(cursor);
  table->architecture = get_number(cursor);
  table->source = get_string(reader);
  table->compiler = get_string(reader);
  table->flags = get_string(reader);

  reader->place_count = get_length(cursor);
  reader->places = allocate(reader, &reader->place_count, sizeof *reader->places);
  for (size_t i = 0; i < reader->place_count; i++) {
    TablePlace *place = &reader->places[i];
    place->file = get_string(reader);
    place->line = get_number(cursor);
    place->function = get_string(reader);
    place->library_function = get_string(reader);
  }

  size_t count = get_length(cursor);
  table->units = allocate(reader, &count, sizeof *table->units);
  for (; table->unit_count < count && !cursor->failed; table->unit_count++)
    read_unit(reader, &table->units[table->unit_count]);
}

Table *table_read(const void *bytes, size_t size, const Metric *metrics, size_t metric_count) {
  Table *table = calloc(1, sizeof *table);
  if (!table)
    return NULL;
  Reader reader = {
      .table = table, .metrics = metrics, .metric_count = metrics ? metric_count : METRIC_COUNT};
  table->size = size;
  table->bytes = allocate(&reader, &table->size, 1);
  if (table->bytes) {
    memcpy(table->bytes, bytes, size);
    reader.cursor = (Cursor){.at = table->bytes, .end = table->bytes + size};
    read_contents(&reader);
  }
  if (!reader.cursor.failed)
    return table;
  table_free(table);
  return NULL;
}

void table_free(Table *table) {
  for (size_t i = 0; i < BUFFER_COUNT(void *, table->blocks); i++)
    free(BUFFER_ITEMS(void *, table->blocks)[i]);
  buffer_clear(&table->blocks);
  free(table);
}

bool same_kernel(const TableUnit *a, const TableUnit *b) {
  return !strcmp(a->name, b->name) && (a->flags & b->flags & UNIT_SHARED_DEFINITION ||
                                       !strcmp(a->table->source, b->table->source));
}

bool kernel_is_named(const char *name, const char *wanted) {
  static const char unnamed[] = "(anonymous namespace)";
  size_t length = strlen(wanted);
  for (const char *at = name;; at += strlen("::")) {
    if (!strncmp(at, wanted, length) && strchr("(<", at[length]))
      return true;
    at += strncmp(at, unnamed, strlen(unnamed)) ? strcspn(at, ":(<") : strlen(unnamed);
    if (strncmp(at, "::", 2) != 0)
      return false;
  }
}
