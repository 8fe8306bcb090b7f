// The first row whose pattern matches a whole name wins. In a spelling, \1 is a captured group, %t
// the type, %u its unsigned form, %* all operands, %r the results, %| the results as a pair, %1 an
// argument, and %+2 the arguments from the second on. The text is for our reader only: it need not
// satisfy ptxas.
#include "ptx/intrinsics.h"
#include <string.h>

// clang-format off
static const struct {
  const char *pattern, *spelling;
} rows[] = {
    {"read\\.ptx\\.sreg\\.(.*)", "mov.%t %r, %%\\1"},
    {"ptr\\.gen\\.to\\.(const|global|local|param|shared).*", "cvta.to.\\1.u64 %*"},
    {"ptr\\.(const|global|local|param|shared).*", "cvta.\\1.u64 %*"},
    {"isspacep\\.(.*)", "isspacep.\\1 %*"},
    {"(move|internal\\.addrspace\\.wrap|texsurf\\.handle).*", "mov.b64 %*"},
    {"(reflect|compiler\\..*|is_explicit_cluster)", "mov.b32 %r, %%\\1"},
    {"pm\\.event\\.mask", "pmevent.mask %*"},

    // Arithmetic.
    {"(sqrt)\\.f", "sqrt.rn.f32 %*"},
    {"div\\.full(\\.ftz)?", "div.full\\1.f32 %*"},
    {"(add|sub|mul|fma|div|rcp|sqrt|rsqrt|sin|cos|ex2|lg2|tanh|neg)((?:\\.(?:r[nzmp]|approx|ftz|sat|relu|oob))*)(\\..*)?", "\\1\\2.%t %*"},
    {"f(min|max|abs)((?:\\.(?:ftz|nan|xorsign|abs))*)(\\..*)?", "\\1\\2.%t %*"},
    {"abs\\..*", "abs.%t %*"},
    {"floor(\\.ftz)?\\..", "cvt.rmi\\1.%t.%t %*"},
    {"ceil(\\.ftz)?\\..", "cvt.rpi\\1.%t.%t %*"},
    {"round(\\.ftz)?\\..", "cvt.rni\\1.%t.%t %*"},
    {"trunc(\\.ftz)?\\..", "cvt.rzi\\1.%t.%t %*"},
    {"saturate(\\.ftz)?\\..", "cvt\\1.sat.%t.%t %*"},
    {"mulhi\\.u.*", "mul.hi.%u %*"},
    {"mulhi\\..*", "mul.hi.%t %*"},
    {"mul24\\.ui", "mul24.lo.u32 %*"},
    {"mul24\\.i", "mul24.lo.s32 %*"},
    {"sad\\.u.*", "sad.%u %*"},
    {"sad\\..*", "sad.%t %*"},
    {"(prmt.*|bmsk.*|fns)", "\\1.b32 %*"},
    {"sext\\.(.*)", "szext.\\1.s32 %*"},
    {"zext\\.(.*)", "szext.\\1.u32 %*"},
    {"fsh([lr])\\.clamp.*", "shf.\\1.clamp.b32 %r, %2, %1, %3"},
    {"flo\\.([su])(?:\\.i(\\d+))?", "{ .reg .b32 a, b; bfind.\\1\\2 a, %1; bfind.shiftamt.\\1\\2 b, %1; selp.b32 %r, b, a, %2; }"},
    {"rotate\\.b32", "shf.l.wrap.b32 %r, %1, %1, %2"},
    {"rotate\\.b64", "{ .reg .b64 a, b; .reg .b32 n; shl.b64 a, %1, %2; sub.u32 n, 64, %2; shr.b64 b, %1, n; or.b64 %r, a, b; }"},
    {"rotate\\.right\\.b64", "{ .reg .b64 a, b; .reg .b32 n; shr.b64 a, %1, %2; sub.u32 n, 64, %2; shl.b64 b, %1, n; or.b64 %r, a, b; }"},
    {"swap\\.lo\\.hi\\.b64", "{ .reg .b32 a, b; mov.b64 {a, b}, %1; mov.b64 %r, {b, a}; }"},
    {"idp4a\\.(.)\\.(.)", "dp4a.\\g<1>32.\\g<2>32 %*"},
    {"idp2a\\.(.)\\.(.)", "{ .reg .b32 b; shr.b32 b, %2, %3*16; dp2a.lo.\\g<1>32.\\g<2>32 %r, %1, b, %4; }"},

    // Conversions.
    {"d2i\\.lo", "mov.b64 {%r, _}, %1"},
    {"d2i\\.hi", "mov.b64 {_, %r}, %1"},
    {"lohi\\.i2d", "mov.b64 %r, {%1, %2}"},
    {"bitcast\\..*", "mov.b64 %*"},
    {"d2f(.*)", "cvt\\1.f32.f64 %*"},
    {"f2u(?:i|ll)(\\.r.)(.*)", "cvt\\1i\\2.%u.f32 %*"},
    {"d2u(?:i|ll)(\\.r.)(.*)", "cvt\\1i\\2.%u.f64 %*"},
    {"f2(?:i|ll)(\\.r.)(.*)", "cvt\\1i\\2.%t.f32 %*"},
    {"d2(?:i|ll)(\\.r.)(.*)", "cvt\\1i\\2.%t.f64 %*"},
    {"i2[fd](.*)", "cvt\\1.%t.s32 %*"},
    {"ui2[fd](.*)", "cvt\\1.%t.u32 %*"},
    {"ll2[fd](.*)", "cvt\\1.%t.s64 %*"},
    {"ull2[fd](.*)", "cvt\\1.%t.u64 %*"},
    {"f2h(.*)", "cvt\\1.f16.f32 %*"},
    {"bf2h(.*)", "cvt\\1.f16.bf16 %*"},
    {"(?:ff?2|ff\\.to\\.|f32x4\\.to\\.)(\\w+)(.*)", "cvt\\2.\\1.f32 %*"},
    {"(\\w+x2)\\.to\\.(\\w+)(.*)", "cvt\\3.\\2.\\1 %*"},

    // Memory.
    {"ld[ug]\\.global\\..*", "ld.global.%t %r, [%1]"},
    {"atomic\\.(?:load\\.)?(inc|dec)\\..*", "atom.\\1.u32 %r, [%1], %2"},
    {"atomic\\.(\\w+)\\.gen\\..*", "atom.\\1.%t %r, [%1], %+2"},
    {"st\\.bulk.*", "st.bulk [%1], %+2"},
    {"cp\\.async\\.(c[ag])\\.shared\\.global\\.(\\d+)\\.s", "cp.async.\\1.shared.global [%1], [%2], \\2, %3"},
    {"cp\\.async\\.(c[ag])\\.shared\\.global\\.(\\d+)", "cp.async.\\1.shared.global [%1], [%2], \\2"},
    {"cp\\.async(\\.bulk)?\\.(commit|wait)\\.(.*)", "cp.async\\1.\\2_\\3 %*"},
    {"cp\\.async\\.mbarrier(.*)", "cp.async.mbarrier\\1 [%1]"},
    {"cp\\.async\\.bulk\\.global\\.to\\.shared\\.cluster", "cp.async.bulk.shared.global.flagged [%1], [%3], %4, [%2], %5, %7"},
    {"cp\\.async\\.bulk\\.global\\.to\\.shared.*", "cp.async.bulk.shared.global [%1], [%3], %4"},
    {"cp\\.async\\.bulk\\.shared\\.cta\\.to\\.cluster", "cp.async.bulk.shared.shared [%1], [%3], %4"},
    {"cp\\.async\\.bulk\\.shared\\.cta\\.to\\.global.*", "cp.async.bulk.global.shared [%1], [%2], %3"},
    {"(suld|sust)\\..*\\.(v\\d)i(\\d+)\\..*", "\\1.intrinsic.\\2.b\\3 %*"},
    {"(suld|sust)\\..*\\.i(\\d+)\\..*", "\\1.intrinsic.b\\2 %*"},
    {"(tex|tld4)\\..*", "\\1.intrinsic %*"},

    // Warps and barriers.
    {"shfl\\.sync(.*)\\.[if]32p?", "shfl.sync\\1.b32 %|, %+2, %1"},
    {"vote\\.(\\w+)\\.sync", "vote.sync.\\1.%t %r, %2, %1"},
    {"match\\.(\\w+)\\.sync\\.i(\\d+)p?", "match.\\1.sync.b\\2 %|, %2, %1"},
    {"redux\\.sync\\.u(min|max)", "redux.sync.\\1.u32 %*"},
    {"redux\\.sync\\.f?(.*)", "redux.sync.\\1.%t %*"},
    {"barrier0", "bar.sync 0"},
    {"barrier0\\.(\\w+)", "bar.red.\\1 %r, 0, %1"},
    {"barrier(?:\\.n|\\.sync|\\.sync\\.cnt)?", "bar.sync %*"},
    {"barrier\\.cta(.*)\\.(?:all|count)", "bar\\1 %*"},
    {"mbarrier\\.(init|inval)(\\.shared)?", "mbarrier.\\1 [%1], %+2"},
    {"mbarrier\\.arrive(\\.noComplete)?(\\.shared)?", "mbarrier.arrive %r, [%1], %+2"},
    {"mbarrier\\.arrive\\.drop(\\.noComplete)?(\\.shared)?", "mbarrier.arrive_drop %r, [%1], %+2"},
    {"mbarrier\\.test\\.wait(\\.shared)?", "mbarrier.test_wait %r, [%1], %2"},
    {"mbarrier\\.pending\\.count", "mbarrier.pending_count %*"},

    // Matrices. Names give the accumulators for halves, else the inputs, or all four types.
    {"(ldmatrix.*?)(?:\\.p\\d+)?", "\\1 {%r}, [%1]"},
    {"(stmatrix.*?)(?:\\.p\\d+)?", "\\1 [%1], {%+2}"},
    {"wmma\\.(\\w+\\.load\\..*?)(?:\\.p\\d+)?", "wmma.\\1 {%r}, [%1], %+2"},
    {"wmma\\.(\\w+\\.store\\..*?)(?:\\.p\\d+)?", "wmma.\\1 [%1], {%+2}"},
    {"(wmma\\..*\\.(?:row|col))\\.(f16|f32)\\.(f16|f32)(\\.satfinite)?", "\\1\\4.\\2.f16.f16.\\3 {%r}, %+1"},
    {"(w?mma\\..*\\.(?:row|col))\\.(f16|f32)\\.(f16|f32)", "\\1.\\2.f16.f16.\\3 {%r}, %+1"},
    {"(w?mma\\..*\\.(?:row|col))\\.(bf16|tf32)", "\\1.f32.\\2.\\2.f32 {%r}, %+1"},
    {"(w?mma\\..*)\\.f64", "\\1.f64.f64.f64.f64 {%r}, %+1"},
    {"(mma\\..*?)\\.([su][48])\\.([su][48])", "\\1.s32.\\2.\\3.s32 {%r}, %+1"},
    {"(w?mma\\..*?)\\.([su][48]|b1)(\\.satfinite)?", "\\1\\3.s32.\\2.\\2.s32 {%r}, %+1"},
    {"(mma\\..*)\\.scale\\.\\dx(.*)", "\\1\\2 {%r}, %+1"},

    {"(.*)", "\\1 %*"},
};

// clang-format on

struct PtxSpellings {
  GRegex *patterns[G_N_ELEMENTS(rows)]; // Compiled on first use.
  GHashTable *by_name;
};

PtxSpellings *ptx_spellings_new(void) {
  PtxSpellings *spellings = g_new0(PtxSpellings, 1);
  spellings->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return spellings;
}

void ptx_spellings_free(PtxSpellings *spellings) {
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    g_clear_pointer(&spellings->patterns[i], g_regex_unref);
  g_hash_table_unref(spellings->by_name);
  g_free(spellings);
}

static char *match_row(PtxSpellings *spellings, const char *name) {
  for (size_t i = 0;; i++) {
    if (!spellings->patterns[i]) {
      g_autofree char *whole = g_strconcat("^(?:", rows[i].pattern, ")$", NULL);
      spellings->patterns[i] = g_regex_new(whole, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    }
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(spellings->patterns[i], name, 0, &match))
      return g_match_info_expand_references(match, rows[i].spelling, NULL);
  }
}

static void append_operands(GString *text, unsigned first, unsigned end, const char *separator) {
  if (first >= end && g_str_has_suffix(text->str, ", "))
    g_string_truncate(text, text->len - 2);
  for (unsigned i = first; i < end; i++)
    g_string_append_printf(text, "%s$%u", i > first ? separator : "", i);
}

const char *ptx_spell_intrinsic(PtxSpellings *spellings, const char *name, const char *type,
                                unsigned results, unsigned arguments) {
  const char *known = g_hash_table_lookup(spellings->by_name, name);
  if (known)
    return known;
  g_autofree char *spelling = match_row(spellings, name);
  GString *text = g_string_new(NULL);
  for (const char *at = spelling; *at; at++) {
    if (*at != '%') {
      g_string_append_c(text, *at);
      continue;
    }
    switch (*++at) {
    case '%':
      g_string_append_c(text, '%');
      break;
    case 't':
      g_string_append(text, type);
      break;
    case 'u':
      g_string_append_printf(text, "u%s", type + 1);
      break;
    case '*':
      append_operands(text, 0, results + arguments, ", ");
      break;
    case 'r':
      append_operands(text, 0, results, ", ");
      break;
    case '|':
      append_operands(text, 0, results, "|");
      break;
    case '+':
      append_operands(text, results + *++at - '1', results + arguments, ", ");
      break;
    default:
      g_string_append_printf(text, "$%u", results + *at - '1');
    }
  }
  char *finished = g_string_free(g_string_append_c(text, ';'), FALSE);
  g_hash_table_insert(spellings->by_name, g_strdup(name), finished);
  return finished;
}
