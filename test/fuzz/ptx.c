// Reads any text as PTX, and asks all that the pass, the CPU device and 'flopmeter static' ask of
// it.
#include "model/routine.h"
#include "ptx/execute/describe.h"
#include <string.h>

// Whether a label's scope is still open at a statement, going by the braces between the two.
static bool is_in_scope(const PtxStatement *label, const PtxStatement *use) {
  int step = label < use ? 1 : -1;
  int depth = 0;
  for (const PtxStatement *at = label; at != use && depth >= 0; at += step)
    depth += step * ((at->kind == PTX_OPEN) - (at->kind == PTX_CLOSE));
  return depth >= 0;
}

static void check_statement(const PtxProgram *program, const PtxStatement *statement) {
  g_assert(ptx_result_count(statement) <= statement->operands->len);
  PtxCost cost = ptx_cost(program, statement);
  ptx_describe(statement, &(Operation){0});
  if (statement->kind != PTX_INSTRUCTION)
    return;
  g_assert(ptx_is_classified(statement) || cost.charges[0].metric == METRIC_UNKNOWN_OPS);
  FOR_EACH (PtxOperand, operand, statement->operands) {
    g_assert(!operand->name || operand->selects || !strcmp(operand->name, operand->symbol->name));
  }
  unsigned count;
  const PtxOperand *targets = ptx_branch_targets(statement, &count);
  for (unsigned i = 0; i < count; i++) {
    const PtxStatement *label = targets[i].symbol->declaration;
    g_assert(label->kind == PTX_LABEL);
    g_assert(ptx_is(statement, "brx") || is_in_scope(label, statement));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  g_autofree char *error = NULL;
  g_autoptr(PtxProgram) program = ptx_read(text, (PtxConstant[]){{false}, {true, 16}}, 2, &error);
  g_assert(!program != !error);
  if (!program)
    return 0;
  FOR_EACH (PtxStatement, statement, program->statements) {
    g_assert(statement->offset <= size);
    check_statement(program, statement);
  }
  g_autoptr(GPtrArray) routines = read_routines(program);
  for (unsigned i = 0; i < routines->len; i++) {
    Range flops = region_bounds(routines->pdata[i], find_column("flops"), OUTSIDE);
    g_assert(flops.least >= 0 && flops.least <= flops.most);
  }
  return 0;
}
