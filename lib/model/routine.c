// Builds routines from statements. Ways that end in a trap are left out, since a launch that takes
// one has no counts.
#include "model/routine.h"
#include <string.h>

typedef struct {
  Routine *routine;
  unsigned *labels; // For each symbol that is a label, the index of the instruction that it marks.
  GArray *starts;   // For each instruction, the vertex that starts there, or 0.
} Builder;

const char *called_name(const PtxStatement *statement) {
  const PtxOperand *callee = ptx_callee(statement);
  if (!callee)
    return NULL;
  return callee->symbol->kind == SYMBOL_OUTSIDE ? callee->name : "";
}

static unsigned register_of(const PtxOperand *operand) {
  return operand->symbol ? symbol_register(operand->symbol) : NO_REGISTER;
}

static void add_instruction(Routine *routine, const PtxStatement *statement) {
  unsigned *registers = g_new(unsigned, statement->operands->len + 1);
  for (unsigned i = 0; i < statement->operands->len; i++)
    registers[i] = register_of(AT(PtxOperand, statement->operands, i));
  PUSH(Instruction, routine->instructions, statement, registers, register_of(&statement->guard));
}

static bool traps(const Instruction *instruction) {
  return ptx_is(instruction->statement, "trap") ||
         !g_strcmp0(called_name(instruction->statement), "__assertfail");
}

static bool callee_may_exit(const Instruction *instruction) {
  const char *name = called_name(instruction->statement);
  return instruction->callee ? instruction->callee->may_exit : name && !ptx_is_system_call(name);
}

static bool ends_block(const Instruction *instruction) {
  const PtxStatement *statement = instruction->statement;
  return statement->guarded || ptx_is(statement, "bra") || ptx_is(statement, "brx") ||
         ptx_leaves(statement) || traps(instruction) || callee_may_exit(instruction);
}

static unsigned add_block(Routine *routine, Block block) {
  g_array_append_val(routine->blocks, block);
  return graph_add_vertex(&routine->graph);
}

static void link_blocks(const Builder *builder, unsigned from, unsigned to) {
  const Block *target = block_at(builder->routine, to);
  if (target->first == target->end || !traps(instruction_at(builder->routine, target->end - 1)))
    graph_add_edge(&builder->routine->graph, from, to);
}

static void link_block(const Builder *builder, unsigned vertex) {
  Routine *routine = builder->routine;
  Block *block = block_at(routine, vertex);
  unsigned next = *AT(unsigned, builder->starts, block->end);
  if (block->first == block->end) { // It tests the guard of the next block.
    link_blocks(builder, vertex, vertex + 1);
    link_blocks(builder, vertex, *AT(unsigned, builder->starts, block->end + 1));
    return;
  }
  const Instruction *last = instruction_at(routine, block->end - 1);
  unsigned count;
  const PtxOperand *targets = ptx_branch_targets(last->statement, &count);
  for (unsigned i = 0; i < count; i++) {
    unsigned target = builder->labels[targets[i].symbol->number];
    link_blocks(builder, vertex, *AT(unsigned, builder->starts, target));
  }
  if (ptx_is(last->statement, "bra") && last->statement->guarded) {
    block->test = last;
    link_blocks(builder, vertex, next);
  } else if (count == 0) {
    link_blocks(builder, vertex, ptx_leaves(last->statement) ? OUTSIDE : next);
    if (callee_may_exit(last))
      link_blocks(builder, vertex, OUTSIDE);
  }
}

// Finds the instruction that each label marks, and flags it in `starts`.
static void mark_labels(Builder *builder) {
  const PtxFunction *function = builder->routine->function;
  unsigned next = 0;
  for (const PtxStatement *statement = function->body; statement < function->end; statement++) {
    next += statement->kind == PTX_INSTRUCTION;
    if (statement->kind != PTX_LABEL)
      continue;
    builder->labels[statement->label->number] = next;
    *AT(unsigned, builder->starts, next) = true;
  }
}

static void build_graph(Routine *routine) {
  unsigned count = routine->instructions->len;
  g_autofree unsigned *labels = g_new0(unsigned, routine->function->symbols->len);
  g_autoptr(GArray) starts = g_array_set_size(NEW_ARRAY(unsigned), count + 1);
  Builder *builder = &(Builder){routine, labels, starts};
  mark_labels(builder);
  for (unsigned i = 0; i < count; i++) {
    const Instruction *instruction = instruction_at(routine, i);
    unsigned *start = AT(unsigned, builder->starts, i);
    bool is_labelled = *start,
         needs_test = instruction->statement->guarded && !ptx_is(instruction->statement, "bra");
    if (i == 0 || is_labelled || needs_test || ends_block(instruction - 1))
      *start = add_block(routine, (Block){i, i, needs_test ? instruction : NULL});
    if (needs_test)
      add_block(routine, (Block){i, i});
    block_at(routine, routine->blocks->len - 1)->end = i + 1;
    for (unsigned j = 0; j < ptx_result_count(instruction->statement); j++)
      g_ptr_array_add(routine->writers->pdata[instruction->registers[j]], (void *)instruction);
  }
  *AT(unsigned, builder->starts, count) = OUTSIDE;
  graph_add_edge(&routine->graph, OUTSIDE, *AT(unsigned, builder->starts, 0));
  for (unsigned vertex = 1; vertex < routine->blocks->len; vertex++)
    link_block(builder, vertex);
  graph_analyse(&routine->graph);
}

// Post-dominators, by Cooper, Harvey and Kennedy's iteration on the reversed graph.
static void find_joins(Routine *routine) {
  g_auto(Graph) reversed = graph_new();
  reversed.vertex_count = routine->graph.vertex_count;
  FOR_EACH (Edge, edge, routine->graph.edges) {
    graph_add_edge(&reversed, edge->to, edge->from);
  }
  graph_analyse(&reversed);
  g_autofree bool *is_done = g_new0(bool, reversed.vertex_count);
  is_done[OUTSIDE] = true;
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH (unsigned, at, reversed.order) {
      unsigned join = G_MAXUINT;
      for (unsigned i = 0; *at != OUTSIDE && i < reversed.vertices[*at].in_count; i++) {
        unsigned other = graph_edge(&reversed, reversed.vertices[*at].in[i]).from;
        if (!is_done[other])
          continue;
        if (join == G_MAXUINT)
          join = other;
        while (join != other) {
          unsigned *later =
              reversed.vertices[join].rank > reversed.vertices[other].rank ? &join : &other;
          *later = block_at(routine, *later)->join;
        }
      }
      if (join == G_MAXUINT)
        continue;
      changed |= !is_done[*at] || block_at(routine, *at)->join != join;
      block_at(routine, *at)->join = join;
      is_done[*at] = true;
    }
  }
}

static Routine *new_routine(const PtxProgram *program, const PtxFunction *function) {
  Routine *routine = g_new(Routine, 1);
  *routine =
      (Routine){.program = program,
                .function = function,
                .is_kernel = ptx_declares(function->header, "entry"),
                .instructions = NEW_ARRAY(Instruction),
                .register_count = function->symbols->len + 1,
                .blocks = g_array_set_size(NEW_ARRAY(Block), 1),
                .graph = graph_new(),
                .writers = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
  for (unsigned i = 0; i < routine->register_count; i++)
    g_ptr_array_add(routine->writers, g_ptr_array_new());
  for (const PtxStatement *statement = function->body; statement < function->end; statement++)
    if (statement->kind == PTX_INSTRUCTION)
      add_instruction(routine, statement);
  return routine;
}

static void free_routine(void *data) {
  Routine *routine = data;
  FOR_EACH (Instruction, instruction, routine->instructions) {
    g_free(instruction->registers);
  }
  g_array_unref(routine->instructions);
  g_array_unref(routine->blocks);
  graph_clear(&routine->graph);
  g_ptr_array_unref(routine->writers);
  g_free(routine->costs);
  g_free(routine);
}

static void link_calls(const GPtrArray *routines) {
  for (bool changed = true; changed;) {
    changed = false;
    for (unsigned i = 0; i < routines->len; i++) {
      Routine *routine = routines->pdata[i];
      FOR_EACH (Instruction, instruction, routine->instructions) {
        const PtxOperand *callee = ptx_callee(instruction->statement);
        if (callee && callee->symbol->function)
          instruction->callee = routines->pdata[callee->symbol->function->index - 1];
        bool cancels = ptx_has(instruction->statement, "try_cancel") ||
                       (instruction->callee && instruction->callee->cancels_blocks);
        changed |= cancels && !routine->cancels_blocks;
        routine->cancels_blocks |= cancels;
        bool follows_trap = instruction > instruction_at(routine, 0) && traps(instruction - 1);
        if (!routine->may_exit && ((ptx_is(instruction->statement, "exit") && !follows_trap) ||
                                   callee_may_exit(instruction))) {
          routine->may_exit = true;
          changed = true;
        }
      }
    }
  }
}

GPtrArray *read_routines(const PtxProgram *program) {
  GPtrArray *routines = g_ptr_array_new_with_free_func(free_routine);
  for (unsigned i = 1; i < program->functions->len; i++)
    g_ptr_array_add(routines, new_routine(program, program->functions->pdata[i]));
  link_calls(routines);
  for (unsigned i = 0; i < routines->len; i++) {
    build_graph(routines->pdata[i]);
    find_joins(routines->pdata[i]);
  }
  return routines;
}
