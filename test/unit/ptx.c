// Costs as the PTX ISA implies them, for one thread, and the reader's errors.
#include "profile/columns.h"
#include "ptx/cost.h"
#include "unit.h"
#include <string.h>

// A generic access is shown as "generic", and what an operand multiplies with a star.
static char *describe(const char *text) {
  char *error = NULL;
  g_autoptr(PtxProgram) program = ptx_read(text, NULL, 0, &error);
  if (!program)
    return error;
  GString *out = g_string_new(NULL);
  FOR_EACH (PtxStatement, statement, program->statements) {
    PtxCost cost = ptx_cost(program, statement);
    for (const PtxCharge *charge = cost.charges; charge < cost.charges + cost.count; charge++) {
      if (charge->amount == 0)
        continue;
      const char *name = !charge->is_access ? metric_names[charge->metric]
                         : charge->space == SPACE_GENERIC
                             ? "generic"
                             : metric_names[byte_metric(charge->space, charge->access)];
      g_string_append_printf(out, "%s%s=%" G_GUINT64_FORMAT "%s", out->len ? " " : "", name,
                             charge->amount, charge->factor_count ? "*" : "");
    }
  }
  return g_string_free(out, FALSE);
}

static void check_all(const char *const (*cases)[2], size_t count) {
  for (size_t i = 0; i < count; i++) {
    g_autofree char *got = describe(cases[i][0]);
    if (strcmp(got, cases[i][1]) != 0)
      fail_msg("%s\n  gives %s\n  and not %s", cases[i][0], got, cases[i][1]);
  }
}

// clang-format off
static const char *const costs[][2] = {
    {"fma.rn.f16x2 a, b, c, d;", "flops_fp16_fma=4"},
    {"sub.rz.ftz.f32 a, b, 0f3F800000;", "flops_fp32_add=1"},
    {"add.f32x2 a, b, c;", "flops_fp32_add=2"},
    {"rsqrt.approx.f64 a, b; tanh.approx.bf16x2 a, b;", "flops_fp64_rsqrt=1 flops_bf16_tanh=2"},
    {"neg.f32 a, b; max.f16x2 a, b, c; setp.lt.f64 p|q, a, 1.5e3; and.pred p, p, !q;", ""},
    {"mad.lo.s32 a, b, c, -(1 << 4); dp4a.s32.s32 a, b, c, d;", "int_ops=2 int_ops=8"},
    {"cvt.rn.f16x2.f32 a, b, c; cvt.rni.f32.f32 a, a; cvt.u64.u32 a, b;", "conversions=2"},
    {"{ .reg .b32 c; mov.b32 c, 0xbf80bf80U; fma.rn.bf16x2 a, b, c, d; }", "flops_bf16_add=2"},
    {"{ .reg .b16 c; mov.b16 c, 0x8000U; fma.rn.bf16 a, b, d, c; }", "flops_bf16_mul=1"},
    {"{ .reg .b16 c; mov.b16 c, 0x3f80U; @p mov.b16 c, 0; fma.rn.bf16 a, b, c, d; }", "flops_bf16_fma=2"},
    {"ld.global.nc.L2::128B.v4.f32 {a, b, c, d}, [p + 16];", "global_load_bytes=16"},
    {"ld.const.u8 a, [p]; ld.param.u64 a, [q]; st.local.v2.b64 [p], {a, b};", "constant_load_bytes=1 local_store_bytes=16"},
    {"ld.acquire.gpu.b128 a, [p];", "generic=16"},
    {"atom.shared::cta.cas.b64 a, [p], b, c;", "shared_atomic_bytes=8"},
    {"red.global.add.noftz.v2.bf16x2 [p], {a, b};", "global_atomic_bytes=8 flops_bf16_atomic=4"},
    {"atom.global.max.f16 a, [p], b;", "global_atomic_bytes=2"},
    {"cp.async.cg.shared.global.L2::cache_hint [a], [b], 16, policy;", "shared_store_bytes=16 global_load_bytes=16"},
    {"cp.async.ca.shared.global [a], [b], 8, 3; cp.async.wait_all;", "shared_store_bytes=8 global_load_bytes=3"},
    {"cp.async.ca.shared.global [a], [b], 8, n;", "shared_store_bytes=8 global_load_bytes=1*"},
    {".reg .pred skip; cp.async.ca.shared.global [a], [b], 8, skip;", "shared_store_bytes=8 global_load_bytes=8*"},
    {".reg .pred n<2>; { .reg .b32 n1; cp.async.ca.shared.global [a], [b], 8, n1; }", "shared_store_bytes=8 global_load_bytes=1*"},
    {"{ .reg .b16 c; { .reg .b16 c; mov.b16 c, 0x3f80U; } fma.rn.bf16 a, b, c, d; }", "flops_bf16_fma=2"},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [a], [b], 4096, [m];", "global_load_bytes=4096 shared_store_bytes=4096"},
    {"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [a], [b], 64;", "shared_load_bytes=64 global_atomic_bytes=64 flops_fp32_atomic=16"},
    {"cp.async.bulk.tensor.2d.shared::cluster.global.tile [a], [map, {x, y}], [m];", "unsized_transfers=1"},
    {"tex.2d.v4.f32.f32 {a, b, c, d}|p, [t, {x, y}]; suld.b.1d.v2.b16.trap {a, b}, [s, {x}];", "texture_fetches=1 surface_load_bytes=4"},
    {"mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {d}, {a}, {b}, {c};", "flops_tensor_tf32=64"},
    {"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {d}, {a}, {b}, {c};", "flops_tensor_fp64=16"},
    {"mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {d}, {a}, {b}, {c};", "flops_tensor_fp16=64"},
    {"mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 {d}, {a}, {b}, {c};", "flops_tensor_fp8=256"},
    {"mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.xor.popc {d}, {a}, {b}, {c};", "int_ops=2048"},
    {"mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f16.f16.f16.f16 {d}, {a}, {b}, {c}, e, 0;", "flops_tensor_fp16=256"},
    {"wmma.mma.sync.aligned.row.col.m32n8k16.f32.f32 {d}, {a}, {b}, {c};", "flops_tensor_fp16=256"},
    {"wmma.load.b.sync.aligned.col.m32n8k16.shared.f16 {b}, [p], s;", "shared_load_bytes=8"},
    {"wmma.load.a.sync.aligned.row.m8n8k32.global.s4 {a}, [p];", "global_load_bytes=4"},
    {"ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {a, b, c, d}, [p];", "shared_load_bytes=16"},
    {"stmatrix.sync.aligned.m8n8.x2.shared.b16 [p], {a, b};", "shared_store_bytes=8"},
    {"wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {d}, a, b, p, 1, 1, 0, 0;", "shared_load_bytes=48 flops_tensor_bf16=2048"},
    {"wgmma.mma_async.sync.aligned.m64n8k32.f16.e4m3.e4m3 {d}, {a0, a1, a2, a3}, b, p, 1, 1;", "shared_load_bytes=2 flops_tensor_fp8=256"},
    {"again: /* wait */ mbarrier.try_wait.parity.shared::cta.b64 p, [m], 0; // then\n @!p bra again;", "branches=1"},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [a], [b], 64, [m], 0x0b;", "global_load_bytes=64 shared_store_bytes=192"},
    {"multimem.ld_reduce.global.add.v4.f32 {a, b, c, d}, [p]; multimem.ld_reduce.global.max.s32 a, [p];", "global_load_bytes=16 unknown_ops=1 global_load_bytes=4"},
    // M = 128 and N = 256 in the first descriptor, and M = 256 and N = 16 in the others.
    {"tcgen05.mma.cta_group::1.kind::f16 [d], a, b, 0x08400010, p;", "shared_load_bytes=8192 shared_load_bytes=4096 flops_tensor_fp16=1048576"},
    {"tcgen05.mma.cta_group::2.kind::f16 [d], [a], b, 0x10040490, {w, x, y, z}, p;", "shared_load_bytes=512 flops_tensor_bf16=131072"},
    {"tcgen05.mma.sp.cta_group::2.kind::tf32 [d], a, b, [m], 0x10040914, p;", "shared_load_bytes=1024 shared_load_bytes=8192 flops_tensor_tf32=131072"},
    {"tcgen05.mma.cta_group::2.kind::i8 [d], [a], b, 0x100404a0, p;", "shared_load_bytes=512 int_ops=262144"},
    {"tcgen05.mma.cta_group::2.kind::f8f6f4 [d], [a], b, 0x10040690, p;", "shared_load_bytes=512 flops_tensor_fp8=262144"},
    {"tcgen05.mma.cta_group::2.kind::f8f6f4 [d], [a], b, 0x10041590, p;", "shared_load_bytes=512 flops_tensor_fp6=262144"},
    {"tcgen05.mma.cta_group::2.kind::mxf8f6f4.block_scale [d], [a], b, 0x10841680, [s], [t], p;", "shared_load_bytes=512 flops_tensor_fp4=262144"},
    {"tcgen05.mma.cta_group::2.kind::mxf4.block_scale [d], [a], b, 0x10840480, [s], [t], p;", "shared_load_bytes=512 flops_tensor_fp4=524288"},
    {"tcgen05.mma.cta_group::2.kind::mxf4nvf4.block_scale [d], [a], b, 0x90840480, [s], [t], p;", "shared_load_bytes=512 flops_tensor_fp4=524288 shared_load_bytes=256 flops_tensor_fp4=262144"},
    {"frobnicate.f32 a, b; tcgen05.mma.cta_group::1.kind::f99 [d], a, b, i, p; add a, b, c;", "unknown_ops=1 unknown_ops=1 unknown_ops=1"},
};

static const char *const errors[][2] = {
    {"mov.b32 a, b;\nadd.f32 a b;", "line 2: expected ';' at 'b;'"},
    {"{ mov.b32 a, b;", "line 1: expected '}' at the end"},
    {"ld.u32 a, [b + c];", "line 1: expected a constant at '];'"},
    {"{ L: ret; }\nbra L;", "line 2: no label in scope has the name L"},
    {"L: ret;\nL: ret;", "line 2: this scope already has the label L"},
    {"brx.idx i, L; L: ret;", "line 1: this branch has no table of targets"},
    {"call (a), (b);", "line 1: this call names no function"},
    {"/* mov", "line 1: expected the end of the comment at the end"},
};
// clang-format on

TEST(instructions_cost_what_the_rules_say) {
  check_all(costs, G_N_ELEMENTS(costs));
}

TEST(errors_name_the_line) {
  check_all(errors, G_N_ELEMENTS(errors));
}

TEST(nesting_is_limited) {
  g_autofree char *braces = g_strnfill(100000, '{');
  g_autofree char *parentheses = g_strnfill(100000, '(');
  g_autofree char *move = g_strconcat("mov.b32 a, ", parentheses, NULL);
  g_autofree char *first = describe(braces);
  g_autofree char *second = describe(move);
  assert_non_null(strstr(first, "at most 256 levels"));
  assert_non_null(strstr(second, "at most 256 levels"));
}

RUN_TESTS(cmocka_unit_test(instructions_cost_what_the_rules_say),
          cmocka_unit_test(errors_name_the_line), cmocka_unit_test(nesting_is_limited))
