// Builds routines from statements. Ways that end in a trap are left out, since a launch that takes
// one has no counts.
#include "routine.h"
#include "cli.h"
#include <string.h>

typedef struct {
  Routine *routine;
  GPtrArray *scopes;  // For each open brace, a table of names.
  GHashTable *labels; // A name to a GArray of the instruction indices that it marks.
  GHashTable *tables; // A name to the .branchtargets that it labels.
  GArray *starts;     // For each instruction, the vertex that starts there, or 0.
  const char *path;
} Builder;

const char *called_name(const PtxStatement *statement) {
  if (!ptx_is(statement, "call")) return NULL;
  const PtxOperand *first = ptx_operand(statement, 0);
  const PtxOperand *callee =
      first && first->name && strstr(first->name, "retval") ? ptx_operand(statement, 1) : first;
  return callee && callee->name ? callee->name : "";
}

static unsigned new_register(Builder *builder, GHashTable *scope, const char *name) {
  Routine *routine = builder->routine;
  g_hash_table_insert(scope, (char *)name, GUINT_TO_POINTER(routine->register_names->len));
  g_ptr_array_add(routine->register_names, (char *)name);
  g_ptr_array_add(routine->writers, g_ptr_array_new());
  return routine->register_names->len - 1;
}

// Parameters, variables and special registers get numbers too.
static unsigned register_named(Builder *builder, const char *name) {
  if (!name) return NO_REGISTER;
  for (unsigned i = builder->scopes->len; i-- > 0;)
    if (g_hash_table_contains(builder->scopes->pdata[i], name))
      return GPOINTER_TO_UINT(g_hash_table_lookup(builder->scopes->pdata[i], name));
  return new_register(builder, builder->scopes->pdata[0], name);
}

static void add_statement(Builder *builder, const PtxStatement *statement) {
  GPtrArray *scopes = builder->scopes;
  GArray *instructions = builder->routine->instructions;
  if (statement->kind == PTX_OPEN)
    g_ptr_array_add(scopes, g_hash_table_new(g_str_hash, g_str_equal));
  if (statement->kind == PTX_CLOSE) g_ptr_array_set_size(scopes, (int)scopes->len - 1);
  if (statement->kind == PTX_DECLARATION && !strcmp(statement->words[0], "reg"))
    FOR_EACH (PtxOperand, name, statement->operands)
      new_register(builder, scopes->pdata[scopes->len - 1], name->name);
  if (statement->kind == PTX_DECLARATION && !strcmp(statement->words[0], "branchtargets"))
    g_hash_table_insert(builder->tables, (char *)statement[-1].words[0], (void *)statement);
  if (statement->kind == PTX_LABEL) {
    GArray *places = g_hash_table_lookup(builder->labels, statement->words[0]);
    if (!places)
      g_hash_table_insert(builder->labels, (char *)statement->words[0],
                          places = NEW_ARRAY(unsigned));
    g_array_append_val(places, instructions->len);
  }
  if (statement->kind != PTX_INSTRUCTION) return;
  unsigned *registers = g_new(unsigned, statement->operands->len + 1);
  for (unsigned i = 0; i < statement->operands->len; i++)
    registers[i] = register_named(builder, AT(PtxOperand, statement->operands, i)->name);
  PUSH(Instruction, instructions, statement, registers,
       statement->guarded ? register_named(builder, statement->guard.name) : NO_REGISTER);
}

static bool traps(const Instruction *instruction) {
  return ptx_is(instruction->statement, "trap") ||
         !g_strcmp0(called_name(instruction->statement), "__assertfail");
}
static bool leaves(const PtxStatement *statement) {
  return ptx_is(statement, "ret") || ptx_is(statement, "exit");
}

static bool callee_may_exit(const Instruction *instruction) {
  const char *name = called_name(instruction->statement);
  return instruction->callee ? instruction->callee->may_exit : name && !ptx_is_system_call(name);
}

static bool ends_block(const Instruction *instruction) {
  const PtxStatement *statement = instruction->statement;
  return statement->guarded || ptx_is(statement, "bra") || ptx_is(statement, "brx") ||
         leaves(statement) || traps(instruction) || callee_may_exit(instruction);
}

static unsigned add_block(Routine *routine, Block block) {
  g_array_append_val(routine->blocks, block);
  return graph_add_vertex(&routine->graph);
}

// Scopes may reuse a label, so the nearest one is meant.
static unsigned branch_target(const Builder *builder, unsigned from, const PtxOperand *label) {
  const PtxStatement *branch = instruction_at(builder->routine, from)->statement;
  const GArray *places =
      label && label->name ? g_hash_table_lookup(builder->labels, label->name) : NULL;
  if (!places) die("%s:%u: this branch goes to no label", builder->path, branch->line);
  unsigned nearest = *AT(unsigned, places, 0);
  FOR_EACH (unsigned, place, places)
    if (ABS((int64_t)*place - from) < ABS((int64_t)nearest - from)) nearest = *place;
  return *AT(unsigned, builder->starts, nearest);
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
  if (ptx_is(last->statement, "bra")) {
    block->test = last->statement->guarded ? last : NULL;
    link_blocks(builder, vertex,
                branch_target(builder, block->end - 1, ptx_operand(last->statement, 0)));
    if (block->test) link_blocks(builder, vertex, next);
  } else if (ptx_is(last->statement, "brx")) {
    const PtxOperand *name = ptx_operand(last->statement, 1);
    const PtxStatement *table =
        name && name->name ? g_hash_table_lookup(builder->tables, name->name) : NULL;
    if (!table)
      die("%s:%u: this branch has no table of targets", builder->path, last->statement->line);
    FOR_EACH (PtxOperand, label, table->operands)
      link_blocks(builder, vertex, branch_target(builder, block->end - 1, label));
  } else {
    link_blocks(builder, vertex, leaves(last->statement) ? OUTSIDE : next);
    if (callee_may_exit(last)) link_blocks(builder, vertex, OUTSIDE);
  }
}

static void mark_label(void *name G_GNUC_UNUSED, void *places, void *starts) {
  FOR_EACH (unsigned, place, (GArray *)places) *AT(unsigned, (GArray *)starts, *place) = true;
}

static void build_graph(Builder *builder) {
  Routine *routine = builder->routine;
  unsigned count = routine->instructions->len;
  g_array_set_size(builder->starts, count + 1);
  g_hash_table_foreach(builder->labels, mark_label, builder->starts);
  for (unsigned i = 0; i < count; i++) {
    const Instruction *instruction = instruction_at(routine, i);
    unsigned *start = AT(unsigned, builder->starts, i);
    bool is_labelled = *start,
         needs_test = instruction->statement->guarded && !ptx_is(instruction->statement, "bra");
    if (i == 0 || is_labelled || needs_test || ends_block(instruction - 1))
      *start = add_block(routine, (Block){i, i, needs_test ? instruction : NULL});
    if (needs_test) add_block(routine, (Block){i, i});
    block_at(routine, routine->blocks->len - 1)->end = i + 1;
    for (unsigned j = 0; j < ptx_result_count(instruction->statement); j++)
      g_ptr_array_add(routine->writers->pdata[instruction->registers[j]], (void *)instruction);
  }
  *AT(unsigned, builder->starts, count) = OUTSIDE;
  graph_add_edge(&routine->graph, OUTSIDE, *AT(unsigned, builder->starts, 0));
  for (unsigned vertex = 1; vertex < routine->blocks->len; vertex++) link_block(builder, vertex);
  graph_analyse(&routine->graph);
}

// Post-dominators, by Cooper, Harvey and Kennedy's iteration on the reversed graph.
static void find_joins(Routine *routine) {
  g_auto(Graph) reversed = graph_new();
  reversed.vertex_count = routine->graph.vertex_count;
  FOR_EACH (Edge, edge, routine->graph.edges) graph_add_edge(&reversed, edge->to, edge->from);
  graph_analyse(&reversed);
  g_autofree bool *is_done = g_new0(bool, reversed.vertex_count);
  is_done[OUTSIDE] = true;
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH (unsigned, at, reversed.order) {
      unsigned join = G_MAXUINT;
      for (unsigned i = 0; *at != OUTSIDE && i < reversed.vertices[*at].in_count; i++) {
        unsigned other = graph_edge(&reversed, reversed.vertices[*at].in[i]).from;
        if (!is_done[other]) continue;
        if (join == G_MAXUINT) join = other;
        while (join != other) {
          unsigned *later =
              reversed.vertices[join].rank > reversed.vertices[other].rank ? &join : &other;
          *later = block_at(routine, *later)->join;
        }
      }
      if (join == G_MAXUINT) continue;
      changed |= !is_done[*at] || block_at(routine, *at)->join != join;
      block_at(routine, *at)->join = join;
      is_done[*at] = true;
    }
  }
}

static Builder start_routine(const PtxProgram *program, const PtxStatement *header,
                             const char *path) {
  Routine *routine = g_new(Routine, 1);
  *routine = (Routine){.program = program,
                       .header = header,
                       .is_kernel = g_strv_contains(header->words, "entry"),
                       .instructions = NEW_ARRAY(Instruction),
                       .register_names = g_ptr_array_new(),
                       .blocks = g_array_set_size(NEW_ARRAY(Block), 1),
                       .graph = graph_new(),
                       .writers = g_ptr_array_new()};
  Builder builder = {routine,
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                     g_hash_table_new(g_str_hash, g_str_equal),
                     g_hash_table_new(g_str_hash, g_str_equal),
                     NEW_ARRAY(unsigned),
                     path};
  g_ptr_array_add(builder.scopes, g_hash_table_new(g_str_hash, g_str_equal));
  new_register(&builder, builder.scopes->pdata[0], "");
  for (const PtxStatement *statement = header + 1;
       statement == header + 1 || builder.scopes->len > 1; statement++)
    add_statement(&builder, statement);
  return builder;
}

static void link_calls(const GPtrArray *routines) {
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  for (unsigned i = 0; i < routines->len; i++)
    g_hash_table_insert(by_name, (char *)routine_symbol(routines->pdata[i]), routines->pdata[i]);
  for (bool changed = true; changed;) {
    changed = false;
    for (unsigned i = 0; i < routines->len; i++) {
      Routine *routine = routines->pdata[i];
      FOR_EACH (Instruction, instruction, routine->instructions) {
        if (called_name(instruction->statement))
          instruction->callee = g_hash_table_lookup(by_name, called_name(instruction->statement));
        bool follows_trap = instruction > instruction_at(routine, 0) && traps(instruction - 1);
        if (!routine->may_exit && ((ptx_is(instruction->statement, "exit") && !follows_trap) ||
                                   callee_may_exit(instruction)))
          changed = routine->may_exit = true;
      }
    }
  }
}

GPtrArray *read_routines(const PtxProgram *program, const char *path) {
  GPtrArray *routines = g_ptr_array_new();
  g_autoptr(GArray) builders = NEW_ARRAY(Builder);
  FOR_EACH (PtxStatement, statement, program->statements) {
    if (statement->kind != PTX_FUNCTION) continue;
    Builder builder = start_routine(program, statement, path);
    g_array_append_val(builders, builder);
    g_ptr_array_add(routines, builder.routine);
  }
  link_calls(routines);
  FOR_EACH (Builder, builder, builders) build_graph(builder), find_joins(builder->routine);
  return routines;
}
