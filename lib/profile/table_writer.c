// Writes what table_reader.c reads, in the encoding of docs/profile-format.md.
#include "profile/table_writer.h"
#include "profile/encoding.h"

// Sums are numbered after the counters.
static uint64_t count_number(const UnitDraft *unit, Count count) {
  return count.index + (count.is_sum ? unit->layout.counters : 0);
}

static void write_sums(Buffer *out, const UnitDraft *unit) {
  put_number(out, unit->sum_count);
  size_t next_term = 0;
  for (size_t sum = 0; sum < unit->sum_count; sum++) {
    put_number(out, unit->sum_lengths[sum]);
    for (unsigned i = 0; i < unit->sum_lengths[sum]; i++) {
      Term term = unit->terms[next_term++];
      put_number(out, count_number(unit, term.count) << 1 | term.negative);
    }
  }
}

static void write_unit(Buffer *out, const UnitDraft *unit) {
  put_number(out, unit->flags);
  put_number(out, unit->symbol);
  put_number(out, unit->name);
  put_number(out, unit->id);
  put_number(out, unit->state_offset);
  put_number(out, unit->layout.counters);
  put_number(out, unit->layout.shards);
  put_number(out, unit->layout.has_indirect_calls);

  put_number(out, unit->layout.arguments);
  for (unsigned i = 0; i < unit->layout.arguments; i++) {
    put_number(out, unit->arguments[i].position);
    put_number(out, unit->arguments[i].kind);
    put_number(out, unit->arguments[i].name);
  }

  write_sums(out, unit);
  put_number(out, unit->cost_count);
  for (size_t i = 0; i < unit->cost_count; i++) {
    const Cost *cost = &unit->costs[i];
    put_number(out, count_number(unit, cost->count));
    put_number(out, cost->metric);
    put_number(out, zigzag(cost->amount));
    put_number(out, cost->place);
    put_number(out, cost->label);
  }
}

void table_write(Buffer *out, const TableDraft *table) {
  put_number(out, table->string_count);
  for (size_t i = 0; i < table->string_count; i++)
    put_text(out, table->strings[i]);
  put_number(out, table->build);
  put_number(out, table->architecture);
  put_number(out, table->source);
  put_number(out, table->compiler);
  put_number(out, table->flags);

  put_number(out, table->place_count);
  for (size_t i = 0; i < table->place_count; i++) {
    put_number(out, table->places[i].file);
    put_number(out, table->places[i].line);
    put_number(out, table->places[i].function);
    put_number(out, table->places[i].library_function);
  }

  put_number(out, table->unit_count);
  for (size_t i = 0; i < table->unit_count; i++)
    write_unit(out, &table->units[i]);
}
