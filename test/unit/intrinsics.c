// Every llvm.nvvm.* intrinsic of the LLVM in use must have a cost. A new one fails this test until
// lib/ptx/intrinsics.c spells it as an instruction of pass/ptx/cost.c.
#include "ptx/intrinsics.h"
#include "ptx/cost.h"
#include "unit.h"
#include <string.h>

typedef enum { COSTED, UNKNOWABLE, UNCLASSIFIED } Class;

static Class classify(PtxSpellings *spellings, const char *name, Metric *last) {
  // The list lacks the suffixes of overloaded intrinsics, and all types.
  g_autofree char *whole = g_strconcat(name, g_str_has_prefix(name, "flo.") ? ".i32" : "", NULL);
  g_autofree char *error = NULL;
  bool is_integer = g_regex_match_simple("^(mulhi|sad)", name, 0, 0);
  g_autoptr(PtxProgram) program =
      ptx_read(ptx_spell_intrinsic(spellings, whole, is_integer ? "s32" : "f32", 1, 8),
               (PtxConstant[]){[3] = {true}}, 4, &error);
  Class class = program ? COSTED : UNCLASSIFIED;
  if (program) {
    FOR_EACH (PtxStatement, statement, program->statements) {
      PtxCost cost = ptx_cost(program, statement);
      if (statement->kind == PTX_INSTRUCTION && !ptx_is_classified(statement))
        return UNCLASSIFIED;
      if (cost.count > 0)
        *last = cost.charges[cost.count - 1].metric;
      if (cost.count > 0 && *last == METRIC_UNKNOWN_OPS)
        class = UNKNOWABLE;
    }
  }
  return class;
}

TEST(all_have_a_cost) {
  g_autofree char *header = NULL;
  assert_true(g_file_get_contents(INTRINSIC_LIST, &header, NULL, NULL));
  PtxSpellings *spellings = ptx_spellings_new();
  unsigned seen = 0;
  unsigned wrong = 0;
  for (const char *at = header; (at = strstr(at, "// llvm.nvvm.")); seen++) {
    at += strlen("// llvm.nvvm.");
    g_autofree char *name = g_strndup(at, strcspn(at, " \n"));
    Metric metric = METRIC_COUNT;
    // These have their kind in a flag, which is no constant here; pass/blackwell.ll gives it.
    bool needs_flag = g_str_has_prefix(name, "tcgen05.mma") && !strstr(name, "block_scale");
    bool is_right = classify(spellings, name, &metric) == (needs_flag ? UNKNOWABLE : COSTED);
    if (g_regex_match_simple("^(wmma\\..*\\.)?mma\\.", name, 0, 0)) {
      is_right &= g_regex_match_simple("\\.([su][48]|b1)\\b", name, 0, 0)
                      ? metric == METRIC_INT_OPS
                      : metric != METRIC_COUNT && metric_has(metric, IS_TENSOR);
    }
    if (!is_right) {
      print_error("llvm.nvvm.%s has no proper cost\n", name);
      wrong++;
    }
  }
  assert_in_range(seen, 1000, 100000);
  assert_int_equal(wrong, 0);
  assert_int_equal(classify(spellings, "frobnicate.f", &(Metric){0}), UNCLASSIFIED);
  ptx_spellings_free(spellings);
}

RUN_TESTS(cmocka_unit_test(all_have_a_cost))
