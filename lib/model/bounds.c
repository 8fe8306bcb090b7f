// The least and the most that code can add to a column: the shortest and the longest way through
// its graph, where a block is as long as its cost. For `if (c) a *= b; else a = a * b + d;` that is
// 1 to 2 FLOPs. A loop that costs something makes the longest way unbounded.
#include "abi/hardware.h"
#include "model/routine.h"
#include <string.h>

static int64_t add_times(int64_t sum, int64_t term, int64_t times) {
  int64_t product;
  if (term == 0 || times == 0)
    return sum;
  return term == UNBOUNDED || __builtin_mul_overflow(term, times, &product) ||
                 __builtin_add_overflow(sum, product, &sum)
             ? UNBOUNDED
             : sum;
}

Range range_add(Range sum, Range term, int64_t times) {
  return (Range){add_times(sum.least, term.least, times), add_times(sum.most, term.most, times)};
}

// The spaces that a generic address in a register may be in, going by all that is ever put there.
static unsigned trace_spaces(const Routine *routine, unsigned number, GHashTable *seen) {
  enum { ANY = (1u << SPACE_PARAMETER) - 1, MAX_REGISTERS = 256 };

  const GPtrArray *writers = routine->writers->pdata[number];
  if (!g_hash_table_add(seen, GUINT_TO_POINTER(number)) || number == NO_REGISTER)
    return 0;
  if (g_hash_table_size(seen) > MAX_REGISTERS)
    return ANY;
  unsigned spaces = 0;
  for (unsigned i = 0; i < writers->len; i++) {
    const Instruction *writer = writers->pdata[i];
    const PtxStatement *statement = writer->statement;
    bool is_pointer_sized = ptx_last_type(statement).bits == 64;
    if (ptx_is(statement, "cvta")) {
      spaces |= 1u << ptx_space(statement, 0);
    } else if (ptx_is(statement, "ld") && is_pointer_sized) {
      spaces |= routine->is_kernel && ptx_space(statement, 0) == SPACE_PARAMETER
                    ? 1u << SPACE_GLOBAL
                    : ANY;
    } else if (is_pointer_sized || ptx_has(statement, "wide")) {
      for (unsigned j = 1; j < statement->operands->len; j++)
        spaces |= trace_spaces(routine, writer->registers[j], seen);
    }
  }
  return spaces & ANY;
}

static unsigned register_of(const Instruction *instruction, const PtxOperand *operand) {
  return instruction->registers[operand - AT(PtxOperand, instruction->statement->operands, 0)];
}

// The only value that is ever put in a register, or NULL.
static const PtxOperand *constant_in(const Routine *routine, unsigned number) {
  const GPtrArray *writers = routine->writers->pdata[number];
  if (number == NO_REGISTER || writers->len != 1)
    return NULL;
  const PtxStatement *writer = ((const Instruction *)writers->pdata[0])->statement;
  const PtxOperand *source = ptx_operand(writer, 1);
  return ptx_is(writer, "mov") && writer->operands->len == 2 && source && !source->name ? source
                                                                                        : NULL;
}

static Range scaled_range(const Routine *routine, const Instruction *instruction,
                          const PtxCharge *charge) {
  Range range = range_add((Range){0}, (Range){1, 1}, (int64_t)MIN(charge->amount, UNBOUNDED));
  for (unsigned i = 0; i < charge->factor_count; i++) {
    const PtxFactor *factor = &charge->factors[i];
    const PtxOperand *known = constant_in(routine, register_of(instruction, factor->operand));
    if (known)
      range = range_add((Range){0}, range, (uint32_t)ptx_factor_value(factor, known->value));
    else if (factor->scale == SCALE_UNLESS)
      range.least = 0;
    else
      range = (Range){0, charge->layout == LAYOUT_PER_THREAD ? WIDEST_ACCESS_BYTES : UNBOUNDED};
  }
  return range;
}

static Range charge_range(const Routine *routine, const Instruction *instruction,
                          const PtxCharge *charge, const Column *column) {
  Range range = scaled_range(routine, instruction, charge);
  if (!charge->is_access)
    return column_covers(column, charge->metric) ? range : (Range){0};
  unsigned spaces = 1u << charge->space;
  unsigned counted = 0;
  if (charge->space == SPACE_GENERIC && column->traits & IS_BYTES) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    spaces = trace_spaces(routine, register_of(instruction, charge->address), seen);
    if (!spaces)
      spaces = (1u << SPACE_PARAMETER) - 1;
  }
  for (Space space = 0; space < SPACE_PARAMETER; space++)
    if (spaces >> space & 1 && column_covers(column, byte_metric(space, charge->access)))
      counted |= 1u << space;
  return (Range){counted == spaces ? range.least : 0, counted ? range.most : 0};
}

static Range instruction_range(const Routine *routine, const Instruction *instruction,
                               const Column *column) {
  const char *called = called_name(instruction->statement);
  if (instruction->callee && !instruction->callee->is_being_costed)
    return region_bounds(instruction->callee, column, OUTSIDE);
  if (called && ptx_is_system_call(called))
    return column_covers(column, METRIC_SYSTEM_CALLS) ? (Range){1, 1} : (Range){0};
  if (called)
    return (Range){0, UNBOUNDED}; // Recursive, indirect or elsewhere.
  Range sum = {0};
  PtxCost cost = ptx_cost(routine->program, instruction->statement);
  for (unsigned i = 0; i < cost.count; i++)
    sum = range_add(sum, charge_range(routine, instruction, &cost.charges[i], column), 1);
  return sum;
}

const Range *block_costs(Routine *routine, const Column *column) {
  if (routine->costed == column)
    return routine->costs;
  routine->costs = g_renew(Range, routine->costs, routine->blocks->len);
  routine->is_being_costed = true;
  for (unsigned vertex = 0; vertex < routine->blocks->len; vertex++) {
    routine->costs[vertex] = (Range){0};
    for (unsigned i = block_at(routine, vertex)->first; i < block_at(routine, vertex)->end; i++) {
      routine->costs[vertex] =
          range_add(routine->costs[vertex],
                    instruction_range(routine, instruction_at(routine, i), column), 1);
    }
  }
  routine->is_being_costed = false;
  routine->costed = column;
  return routine->costs;
}

static int by_rank(const void *left, const void *right, void *graph) {
  const Vertex *vertices = ((const Graph *)graph)->vertices;
  return (int)vertices[*(const unsigned *)left].rank - (int)vertices[*(const unsigned *)right].rank;
}

// All that can be reached from `start` inside `loop` without passing `stop`.
static GArray *reach(const Graph *graph, unsigned start, unsigned stop, unsigned loop) {
  GArray *found = NEW_ARRAY(unsigned);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (unsigned next = 0, at = start;; at = *AT(unsigned, found, next++)) {
    for (unsigned i = 0; i < graph->vertices[at].out_count; i++) {
      unsigned to = graph_edge(graph, graph->vertices[at].out[i]).to;
      if (to != stop && to != OUTSIDE && graph_loop_contains(graph, loop, to) &&
          g_hash_table_add(seen, GUINT_TO_POINTER(to))) {
        g_array_append_val(found, to);
      }
    }
    if (next == found->len)
      break;
  }
  g_array_sort_with_data(found, by_rank, (void *)graph);
  return found;
}

GArray *region_of(const Routine *routine, unsigned vertex) {
  return reach(&routine->graph, vertex, block_at(routine, vertex)->join, NO_LOOP);
}

static Range best_way_on(const Graph *graph, unsigned from, unsigned stop, GHashTable *onward) {
  Range best = {UNBOUNDED, -1};
  for (unsigned i = 0; i < graph->vertices[from].out_count; i++) {
    unsigned to = graph_edge(graph, graph->vertices[from].out[i]).to;
    const Range *way = to == stop ? &(Range){0} : g_hash_table_lookup(onward, GUINT_TO_POINTER(to));
    if (way)
      best = (Range){MIN(best.least, way->least), MAX(best.most, way->most)};
  }
  return best;
}

// Works back from `stop`. Without a cycle that costs something, a round for each level of loops
// settles all; what still grows after that has no bound.
static Range ways_between(const Graph *graph, const Range *costs, unsigned start, unsigned stop,
                          unsigned loop, bool skips_inner_loops) {
  g_autoptr(GArray) region = reach(graph, start, stop, loop);
  g_autoptr(GHashTable) onward = g_hash_table_new(NULL, NULL);
  g_autofree Range *ranges = g_new0(Range, region->len + 1);
  unsigned rounds = 3;
  FOR_EACH (unsigned, at, region) {
    rounds = MAX(rounds, 3 + graph->vertices[graph->vertices[*at].loop].depth);
  }
  for (unsigned round = 0, changed = true; changed; round++) {
    changed = false;
    for (unsigned i = region->len; i-- > 0;) {
      unsigned at = *AT(unsigned, region, i);
      Range range = best_way_on(graph, at, stop, onward);
      if (range.most < 0)
        continue;
      if (!skips_inner_loops || graph->vertices[at].loop == loop)
        range = range_add(range, costs[at], 1);
      bool is_new = g_hash_table_insert(onward, GUINT_TO_POINTER(at), &ranges[i]);
      if (!is_new && range.most > ranges[i].most && round >= rounds)
        range.most = UNBOUNDED;
      range.most = MAX(range.most, ranges[i].most);
      changed |= is_new || range.least != ranges[i].least || range.most != ranges[i].most;
      ranges[i] = range;
    }
  }
  Range whole = best_way_on(graph, start, stop, onward);
  return whole.most < 0 ? (Range){0, UNBOUNDED} : whole;
}

Range region_bounds(Routine *routine, const Column *column, unsigned vertex) {
  return ways_between(&routine->graph, block_costs(routine, column), vertex,
                      block_at(routine, vertex)->join, NO_LOOP, false);
}

Range body_bounds(Routine *routine, const Column *column, unsigned loop) {
  const Range *costs = block_costs(routine, column);
  return range_add(costs[loop], ways_between(&routine->graph, costs, loop, loop, loop, true), 1);
}

Range course_bounds(Routine *routine, const Course *course, const Column *column) {
  Range sum = {0};
  for (unsigned vertex = 0; vertex < routine->blocks->len; vertex++) {
    sum = range_add(sum, block_costs(routine, column)[vertex], course->runs[vertex]);
    if (course->unknown_turns[vertex])
      sum = range_add(sum, region_bounds(routine, column, vertex), course->unknown_turns[vertex]);
  }
  if (routine->cancels_blocks) // Those never start.
    sum.least = 0;
  return sum;
}
