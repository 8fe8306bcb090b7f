// Which PTX instructions the CPU device runs, and how. It refuses any other by name.
#include "engine/jit/translate.h"
#include "ptx/execute/describe.h"

#define INLINED(opcode) {#opcode, "ptx_" #opcode, NULL, false}
#define INLINED_ROW(opcode) INLINED(opcode),
#define INLINED_AS(opcode, function) {#opcode, "ptx_" #function, NULL, false}
#define TOGETHER(opcode) {#opcode, NULL, native_##opcode, true}
#define NATIVE(opcode) {#opcode, NULL, native_##opcode, false}

// clang-format off
static const Implementation implementations[] = {
    PURE_OPERATIONS(INLINED_ROW)
    INLINED(atom), INLINED(cp), INLINED(cvta), INLINED(fence), INLINED(isspacep), INLINED(ld),
    INLINED(mbarrier), INLINED(st),
    INLINED_AS(fma, mad), INLINED_AS(ldu, ld), INLINED_AS(mad24, mul24), INLINED_AS(membar, fence),
    INLINED_AS(red, atom), INLINED_AS(applypriority, nothing), INLINED_AS(createpolicy, nothing),
    INLINED_AS(discard, nothing), INLINED_AS(griddepcontrol, nothing),
    INLINED_AS(nanosleep, nothing), INLINED_AS(pmevent, nothing), INLINED_AS(prefetch, nothing),
    INLINED_AS(prefetchu, nothing),
    TOGETHER(activemask), TOGETHER(bar), {"barrier", NULL, native_bar, true}, TOGETHER(exit),
    TOGETHER(ldmatrix), TOGETHER(match), TOGETHER(mma), TOGETHER(movmatrix), TOGETHER(redux),
    TOGETHER(shfl), TOGETHER(vote), TOGETHER(wmma),
    NATIVE(suld), NATIVE(sust), NATIVE(tex), NATIVE(tld4), NATIVE(trap),
    {"brkpt", NULL, native_trap, false},
};
// clang-format on

const Implementation *describe_operation(const PtxStatement *statement, Operation *operation) {
  if (!ptx_describe(statement, operation))
    return NULL;
  bool needs_mask = ptx_is(statement, "shfl") || ptx_is(statement, "vote"),
       is_atomic = ptx_is(statement, "atom") || ptx_is(statement, "red");
  if ((needs_mask && !ptx_has(statement, "sync")) || (is_atomic && operation->vector > 1) ||
      (ptx_is(statement, "redux") && operation->types[0].kind == TYPE_FLOAT)) {
    return NULL;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(implementations); i++)
    if (ptx_is(statement, implementations[i].opcode))
      return &implementations[i];
  return NULL;
}

bool may_spin(const PtxStatement *statement, const Operation *op) {
  bool polls = HAS(op, relaxed) || HAS(op, acquire) || HAS(op, cg) || ptx_has(statement, "cv");
  return HAS(op, volatile) || HAS(op, test_wait) || (ptx_is(statement, "ld") && polls) ||
         ptx_is(statement, "atom") || ptx_is(statement, "nanosleep");
}
