// Traits are found by their spelling. A false match costs some speed, but never a count.
#include "units/traits.h"
#include "units/calls.h"
#include <string.h>

static const struct {
  const char *text; // In inline PTX, or in the name of an intrinsic.
  Traits trait;
} spellings[] = {
    {".sync", WAITS_FOR_OTHERS},      {"bar.", WAITS_FOR_OTHERS},     {"barrier", WAITS_FOR_OTHERS},
    {"smem_size", READS_SHARED_SIZE}, {"try_cancel", CANCELS_BLOCKS}, {"setmaxnreg", FORBIDS_CALLS},
    {"wgmma", FORBIDS_CALLS},
};

// The runtime knows for itself whether an indirect callee reads the size of shared memory.
static Traits traits_of_unknown_code(const Pass *pass) {
  return WAITS_FOR_OTHERS |
         (pass->architecture >= FIRST_WITH_BLOCK_CANCELLING ? CANCELS_BLOCKS : 0);
}

Traits instruction_traits(Pass *pass, LLVMValueRef instruction) {
  CallKind kind = call_kind(pass, instruction);
  if (kind == CALL_OPEN)
    return traits_of_unknown_code(pass);
  if (kind == CALL_DIRECT) {
    const Member *callee = g_hash_table_lookup(pass->members, ir_callee(instruction));
    return callee->is_indirect_callee ? traits_of_unknown_code(pass) : callee->traits;
  }
  Traits traits = 0;
  for (size_t i = 0; kind == CALL_PTX && i < G_N_ELEMENTS(spellings); i++)
    if (strstr(ir_asm_or_intrinsic(instruction), spellings[i].text))
      traits |= spellings[i].trait;
  return traits;
}

// Callees come last, so without recursion the second round changes nothing.
void find_traits(Pass *pass, Unit *unit) {
  for (bool changed = true; changed;) {
    changed = false;
    for (unsigned i = unit->members->len; i-- > 0;) {
      Member *member = unit->members->pdata[i];
      Traits before = member->traits;
      FOR_EACH_BLOCK (block, member->function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
          member->traits |= instruction_traits(pass, instruction);
          if (!(member->traits & MAY_EXIT) && call_may_exit(pass, unit, instruction))
            member->traits |= MAY_EXIT;
        }
      }
      changed |= member->traits != before;
    }
  }
}
