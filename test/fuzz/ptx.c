// Reads any text as PTX, and asks all that the pass and the CPU device ask of its statements.
#include "ptx/cost.h"
#include "ptx/execute/describe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size), *error = NULL;
  g_autoptr(PtxProgram) program = ptx_read(text, (PtxConstant[]){{false}, {true, 16}}, 2, &error);
  g_assert(!program != !error);
  if (!program) return 0;
  FOR_EACH (PtxStatement, statement, program->statements) {
    g_assert(statement->offset <= size && ptx_result_count(statement) <= statement->operands->len);
    g_assert(ptx_cost(program, statement).count <= 3);
    ptx_describe(statement, &(Operation){0});
  }
  return 0;
}
