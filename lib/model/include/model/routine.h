// A PTX function as a flow graph, for counting without running it.
#ifndef FLOPMETER_MODEL_ROUTINE_H
#define FLOPMETER_MODEL_ROUTINE_H

#include "graph/graph.h"
#include "profile/columns.h"
#include "ptx/cost.h"

typedef struct Routine Routine;

// Every symbol counts as a register here: parameters, variables and special registers too.
enum { NO_REGISTER = 0 };

static inline unsigned symbol_register(const PtxSymbol *symbol) {
  return symbol->number + 1;
}

typedef struct {
  const PtxStatement *statement;
  unsigned *registers; // For each operand, or NO_REGISTER.
  unsigned guard;
  Routine *callee; // NULL unless it calls a function in the same file.
} Instruction;

// A vertex of the graph. One with two edges and a guard takes the first if the guard holds. An
// instruction with a guard is a block of its own, after one that only tests the guard.
typedef struct {
  unsigned first, end; // Its instructions.
  const Instruction *test;
  unsigned join; // The first vertex that all ways from it reach; OUTSIDE if that is the end.
} Block;

struct Routine {
  const PtxProgram *program;
  const PtxFunction *function;
  bool is_kernel, may_exit, cancels_blocks;
  GArray *instructions;
  unsigned register_count;
  GArray *blocks;
  Graph graph;
  GPtrArray *writers; // For each register, a GPtrArray of the instructions that set it.

  // For one column at a time; see bounds.c.
  const Column *costed;
  bool is_being_costed;
  struct Range *costs;
};

// All the functions that a program defines.
GPtrArray *read_routines(const PtxProgram *program);
// The name of the function that an instruction calls, "" for a pointer, or NULL if it is no call.
const char *called_name(const PtxStatement *statement);

static inline const char *routine_symbol(const Routine *routine) {
  return ptx_operand(routine->function->header, 0)->name;
}

static inline Block *block_at(const Routine *routine, unsigned vertex) {
  return AT(Block, routine->blocks, vertex);
}

static inline Instruction *instruction_at(const Routine *routine, unsigned index) {
  return AT(Instruction, routine->instructions, index);
}

// ---- bounds.c ----

#define UNBOUNDED INT64_MAX

typedef struct Range {
  int64_t least, most;
} Range;

Range range_add(Range sum, Range term, int64_t times);
// What one run of each block adds to a column.
const Range *block_costs(Routine *routine, const Column *column);
// Over all ways from the end of a block to its join.
Range region_bounds(Routine *routine, const Column *column, unsigned vertex);
// One iteration of a loop without its inner loops, or for NO_LOOP the code outside all loops.
Range body_bounds(Routine *routine, const Column *column, unsigned loop);
// The vertices between a block and its join, in order.
GArray *region_of(const Routine *routine, unsigned vertex);

// ---- follow.c ----

typedef struct {
  uint32_t blocks[3], threads[3];
  bool has_geometry;
  GHashTable *arguments; // A position to a pointer to its value.
} Scenario;

// How often threads run each block, and how often they go on from it by a way that is not known.
typedef struct {
  int64_t *runs, *unknown_turns;
  int64_t threads;
  GString *wanted; // The arguments that would settle more branches.
  bool gave_up;    // It would have taken too long to follow every thread.
} Course;

Course follow_threads(const Routine *routine, const Scenario *scenario);
// The least is UNBOUNDED if it exceeds 2^63 - 1.
Range course_bounds(Routine *routine, const Course *course, const Column *column);

#endif
