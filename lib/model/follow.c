// Counts how often each block runs, without running the kernel. It follows threads through the
// graph, and works out only the integers that branches depend on. At a branch that depends on
// anything else, a thread skips to where the ways join again, and bounds.c gives a range for the
// part that it skipped.
//
//     if (threadIdx.x < n)        with n = 100 and 4 blocks of 128 threads
//       if (x[threadIdx.x] > 0)
//         y += 1;
//
// No branch uses blockIdx, so 128 threads are followed, and each stands for 4. Of those, 100 reach
// the second branch, which depends on memory. That makes 400 unknown turns, and so 0 to 400
// additions.
//
// If following every thread would take too long, it tries again with blockIdx unknown, and then
// with threadIdx unknown too. The ranges then widen, but still hold.
#include "model/routine.h"
#include "ptx/execute/describe.h"
#include <string.h>

// Work is measured in steps, each about as long as following one instruction.
enum {
  MAX_STEPS = 100000000,
  REGISTERS_FORGOTTEN_A_STEP = 16,
  REGISTERS_CLEARED_A_STEP = 64,
  SAMPLE_THREADS = 1024
};

#define HOPELESS_STEPS (4.0 * MAX_STEPS) // As forecast from the first SAMPLE_THREADS.

enum { AXES = 3, INDICES = 2 * AXES }; // Those of threadIdx, and then those of blockIdx.

typedef struct {
  const Instruction *instruction;
  Operation operation;
  Execute *execute; // NULL if its results cannot be known.
  const int64_t *argument;
} Step;

typedef struct {
  uint64_t value;
  bool is_known;
} Value;

typedef struct {
  const Routine *routine;
  Course course;
  bool *matters;      // For each register.
  GArray **steps;     // For each block.
  GArray **clobbered; // For each block, the registers that its region sets. Made on demand.
  Value *values;
  unsigned special[SPECIAL_COUNT]; // Their register numbers.
  int64_t steps_left;
} Follower;

static Execute *integer_operation(const PtxStatement *statement, Operation *operation) {
#define OPERATION_ROW(name) {#name, ptx_##name},

  static const struct {
    const char *opcode;
    Execute *execute;
  } operations[] = {PURE_OPERATIONS(OPERATION_ROW)};

  if (!ptx_describe(statement, operation) || operation->types[0].kind == TYPE_NONE ||
      HAS(operation, cc) || g_str_has_suffix(statement->words[0], "dc") ||
      ptx_is(statement, "subc")) {
    return NULL;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(operation->types); i++)
    if (operation->types[i].kind == TYPE_FLOAT)
      return NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
    if (ptx_is(statement, operations[i].opcode) && operation->operands > operation->results)
      return operations[i].execute;
  return NULL;
}

static void find_what_matters(Follower *follower) {
  const Routine *routine = follower->routine;
  g_autoptr(GArray) pending = NEW_ARRAY(unsigned);
  FOR_EACH (Block, block, routine->blocks) {
    if (block->test)
      g_array_append_val(pending, block->test->guard);
  }
  for (unsigned next = 0; next < pending->len; next++) {
    unsigned number = *AT(unsigned, pending, next);
    if (follower->matters[number])
      continue;
    follower->matters[number] = true;
    const GPtrArray *writers = routine->writers->pdata[number];
    for (unsigned i = 0; i < writers->len; i++) {
      const Instruction *writer = writers->pdata[i];
      Operation operation;
      if (integer_operation(writer->statement, &operation)) {
        g_array_append_vals(pending, writer->registers + operation.results,
                            operation.operands - operation.results);
      }
    }
  }
}

// The position of the whole scalar parameter that an instruction loads, or -1.
static int loaded_parameter(const PtxStatement *statement) {
  const PtxOperand *address = ptx_operand(statement, 1);
  if (!ptx_is(statement, "ld") || ptx_space(statement, 0) != SPACE_PARAMETER ||
      ptx_result_count(statement) != 1 || !address || address->value) {
    return -1;
  }
  const PtxSymbol *symbol = address->symbol;
  if (!symbol || symbol->kind != SYMBOL_PARAMETER)
    return -1;
  bool is_array = ptx_operand(symbol->declaration, 0)->is_array;
  return is_array ? -1 : (int)symbol->position;
}

static void prepare_block(Follower *follower, const Scenario *scenario, unsigned vertex) {
  const Routine *routine = follower->routine;
  follower->steps[vertex] = NEW_ARRAY(Step);
  for (unsigned i = block_at(routine, vertex)->first; i < block_at(routine, vertex)->end; i++) {
    Step step = {instruction_at(routine, i)};
    const PtxStatement *statement = step.instruction->statement;
    bool matters = false;
    for (unsigned j = 0; j < ptx_result_count(statement); j++)
      matters |= follower->matters[step.instruction->registers[j]];
    if (!matters)
      continue;
    step.execute = integer_operation(statement, &step.operation);
    int position = loaded_parameter(statement);
    step.argument =
        position < 0 ? NULL : g_hash_table_lookup(scenario->arguments, GINT_TO_POINTER(position));
    g_autofree char *name = g_strdup_printf(" arg%d,", position);
    if (position >= 0 && !step.argument && !strstr(follower->course.wanted->str, name))
      g_string_append(follower->course.wanted, name);
    g_array_append_val(follower->steps[vertex], step);
  }
}

static Value read_value(const Follower *follower, const PtxOperand *operand, unsigned number) {
  Value value = number == NO_REGISTER ? (Value){0, true} : follower->values[number];
  return (Value){(value.value ^ operand->negated) + operand->value, value.is_known};
}

static void take_step(Follower *follower, const Step *step) {
  const Instruction *instruction = step->instruction;
  unsigned results =
      step->execute ? step->operation.results : ptx_result_count(instruction->statement);
  uint64_t words[MAX_OPERANDS + 2];
  bool is_known = step->execute != NULL;
  for (unsigned i = results; is_known && i < step->operation.operands; i++) {
    Value value = read_value(follower, AT(PtxOperand, instruction->statement->operands, i),
                             instruction->registers[i]);
    words[i] = value.value;
    is_known = value.is_known;
  }
  if (is_known)
    step->execute(&(Registers){0}, &step->operation, words, words + results);
  for (unsigned i = 0; i < results; i++) {
    follower->values[instruction->registers[i]] = step->argument
                                                      ? (Value){*step->argument, true}
                                                      : (Value){is_known ? words[i] : 0, is_known};
  }
}

static void forget_region(Follower *follower, unsigned vertex) {
  if (!follower->clobbered[vertex]) {
    g_autoptr(GArray) region = region_of(follower->routine, vertex);
    follower->clobbered[vertex] = NEW_ARRAY(unsigned);
    FOR_EACH (unsigned, inside, region) {
      FOR_EACH (Step, step, follower->steps[*inside]) {
        g_array_append_vals(follower->clobbered[vertex], step->instruction->registers,
                            ptx_result_count(step->instruction->statement));
      }
    }
  }
  FOR_EACH (unsigned, number, follower->clobbered[vertex]) {
    follower->values[*number].is_known = false;
  }
  follower->steps_left -= follower->clobbered[vertex]->len / REGISTERS_FORGOTTEN_A_STEP;
}

static void follow_thread(Follower *follower, int64_t copies) {
  const Routine *routine = follower->routine;
  const Graph *graph = &routine->graph;
  unsigned at = OUTSIDE;
  do {
    const Vertex *vertex = &graph->vertices[at];
    const Instruction *test = block_at(routine, at)->test;
    FOR_EACH (Step, step, follower->steps[at]) {
      take_step(follower, step);
    }
    follower->steps_left -= 1 + follower->steps[at]->len;
    bool overflows =
        __builtin_add_overflow(follower->course.runs[at], copies, &follower->course.runs[at]);
    if (overflows)
      follower->steps_left = 0;
    Value guard = test && vertex->out_count == 2
                      ? read_value(follower, &test->statement->guard, test->guard)
                      : (Value){1, vertex->out_count == 1};
    if (guard.is_known) {
      at = graph_edge(graph, vertex->out[!(guard.value & 1)]).to;
    } else {
      follower->course.unknown_turns[at] += copies;
      forget_region(follower, at);
      at = block_at(routine, at)->join;
    }
  } while (at != OUTSIDE && follower->steps_left > 0);
}

static void set_special(Follower *follower, SpecialRegister which, uint64_t value, bool is_known) {
  if (follower->special[which])
    follower->values[follower->special[which]] = (Value){value, is_known};
}

// Only the first `known_indices` are given values.
static bool follow_all(Follower *follower, const Scenario *scenario, unsigned known_indices) {
  const uint32_t *threads = scenario->threads;
  const uint32_t sizes[] = {threads[0],          threads[1],          threads[2],
                            scenario->blocks[0], scenario->blocks[1], scenario->blocks[2]};
  uint32_t limits[INDICES];
  uint32_t at[INDICES] = {0};
  int64_t copies = 1;
  int64_t followed = 1;
  for (unsigned i = 0; i < INDICES; i++) {
    SpecialRegister index = i < AXES ? SPECIAL_TID_X + i : SPECIAL_CTAID_X + i - AXES;
    bool matters = follower->matters[follower->special[index]] ||
                   (i < AXES && follower->matters[follower->special[SPECIAL_LANEID]]);
    limits[i] = matters && i < known_indices ? sizes[i] : 1;
    g_assert(sizes[i] > 0);
    copies *= sizes[i] / limits[i];
    followed *= limits[i];
  }
  size_t block_count = follower->routine->blocks->len;
  size_t register_count = follower->routine->register_count;
  memset(follower->course.runs, 0, block_count * sizeof(int64_t));
  memset(follower->course.unknown_turns, 0, block_count * sizeof(int64_t));
  follower->steps_left = MAX_STEPS;
  for (int64_t done = 0; done < followed; done++) {
    memset(follower->values, 0, register_count * sizeof(Value));
    for (unsigned i = 0; i < AXES; i++) {
      set_special(follower, SPECIAL_TID_X + i, at[i], i < known_indices);
      set_special(follower, SPECIAL_CTAID_X + i, at[AXES + i], AXES + i < known_indices);
      set_special(follower, SPECIAL_NTID_X + i, sizes[i], scenario->has_geometry);
      set_special(follower, SPECIAL_NCTAID_X + i, sizes[AXES + i], scenario->has_geometry);
    }
    set_special(follower, SPECIAL_LANEID,
                (at[0] + threads[0] * (at[1] + threads[1] * at[2])) % WARP_SIZE, known_indices > 0);
    set_special(follower, SPECIAL_WARPSIZE, WARP_SIZE, true);
    follow_thread(follower, copies);
    follower->steps_left -= (int64_t)register_count / REGISTERS_CLEARED_A_STEP;
    // Gives up early if the first threads show that the rest will not fit.
    if (follower->steps_left <= 0 ||
        (done == SAMPLE_THREADS &&
         (double)(MAX_STEPS - follower->steps_left) / SAMPLE_THREADS * (double)followed >
             HOPELESS_STEPS)) {
      return false;
    }
    for (unsigned i = 0; i < INDICES && ++at[i] == limits[i]; i++)
      at[i] = 0;
  }
  return true;
}

Course follow_threads(const Routine *routine, const Scenario *scenario) {
  size_t blocks = routine->blocks->len;
  size_t registers = routine->register_count;
  Follower follower = {
      .routine = routine,
      .course = {g_new0(int64_t, blocks), g_new0(int64_t, blocks), 1, g_string_new(NULL)},
      .matters = g_new0(bool, registers),
      .steps = g_new0(GArray *, blocks),
      .clobbered = g_new0(GArray *, blocks),
      .values = g_new0(Value, registers)};
  for (unsigned i = 0; i < AXES; i++)
    follower.course.threads *= (int64_t)scenario->blocks[i] * scenario->threads[i];
  for (unsigned i = 0; i < routine->function->symbols->len; i++) {
    const PtxSymbol *symbol = routine->function->symbols->pdata[i];
    SpecialRegister which =
        !strcmp(symbol->name, "WARP_SZ") ? SPECIAL_WARPSIZE : ptx_special_register(symbol->name);
    if (symbol->kind == SYMBOL_OUTSIDE && which < SPECIAL_COUNT)
      follower.special[which] = symbol_register(symbol);
  }
  find_what_matters(&follower);
  follower.matters[NO_REGISTER] = false;
  for (unsigned vertex = 0; vertex < blocks; vertex++)
    prepare_block(&follower, scenario, vertex);

  for (int known = scenario->has_geometry ? INDICES : 0; known >= 0; known -= AXES) {
    if (follow_all(&follower, scenario, known))
      return follower.course;
    follower.course.gave_up = true;
  }
  memset(follower.course.runs, 0, blocks * sizeof(int64_t));
  memset(follower.course.unknown_turns, 0, blocks * sizeof(int64_t));
  follower.course.unknown_turns[OUTSIDE] = follower.course.threads;
  return follower.course;
}
