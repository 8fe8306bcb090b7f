// The new results come after the old ones, so the arguments are renumbered.
#include "cost/asm_probes.h"
#include <string.h>

// Copies asm text, moving each $n that is an argument up by `shift`.
static void append_renumbered(GString *out, const char *text, size_t length, unsigned results,
                              unsigned shift) {
  for (const char *at = text, *end = text + length; at < end;) {
    bool is_escape = *at == '$' && (at[1] == '$' || at[1] == '{');
    size_t prefix = is_escape ? 2 : 1;
    bool is_operand = *at == '$' && at[1] != '$' && g_ascii_isdigit(at[prefix]);
    g_string_append_len(out, at, (ssize_t)prefix);
    at += prefix;
    if (!is_operand)
      continue;
    unsigned index = (unsigned)g_ascii_strtoull(at, (char **)&at, 10);
    g_string_append_printf(out, "%u", index < results ? index : index + shift);
  }
}

static char *operand_text(const PtxCall *call, const PtxOperand *operand, unsigned shift) {
  if (!operand->name)
    return g_strdup_printf("%" G_GUINT64_FORMAT, operand->value);
  GString *text = g_string_new(operand->negated ? "!" : "");
  append_renumbered(text, operand->name, strlen(operand->name), call->results, shift);
  return g_string_free(text, FALSE);
}

#define FACTORS_START                                                                              \
  "{ .reg .u64 flopmeter_all, flopmeter_n; .reg .b32 flopmeter_bits; mov.u64 flopmeter_all, 1; "
#define MULTIPLY "mul.lo.u64 flopmeter_all, flopmeter_all, flopmeter_n; "

static void append_field(GString *out, const char *operand, PtxField field) {
  g_string_append_printf(out, "bfe.u32 flopmeter_bits, %s, %u, %u; ", operand, field.shift,
                         field.width);
}

// PTX that multiplies flopmeter_all by what ptx_factor_value would give.
static void append_factor(GString *out, const PtxFactor *factor, const char *operand) {
  switch (factor->scale) {
  case SCALE_VALUE:
  case SCALE_SIXTEENTHS:
    g_string_append_printf(out, "cvt.u64.u32 flopmeter_n, %s; ", operand);
    if (factor->scale == SCALE_SIXTEENTHS)
      g_string_append(out, "shr.u64 flopmeter_n, flopmeter_n, 4; ");
    break;
  case SCALE_UNLESS:
    g_string_append_printf(out, "selp.u64 flopmeter_n, %s, %s; ",
                           operand[0] == '!' ? "1, 0" : "0, 1", operand + (operand[0] == '!'));
    break;
  case SCALE_SET_BITS:
    g_string_append_printf(
        out,
        "cvt.u32.u16 flopmeter_bits, %s; popc.b32 flopmeter_bits, flopmeter_bits; "
        "cvt.u64.u32 flopmeter_n, flopmeter_bits; ",
        operand);
    break;
  case SCALE_FIELDS:
    for (size_t i = 0; i < G_N_ELEMENTS(factor->fields) && factor->fields[i].width; i++) {
      append_field(out, operand, factor->fields[i]);
      g_string_append(out, "cvt.u64.u32 flopmeter_n, flopmeter_bits; " MULTIPLY);
    }
    append_field(out, operand, factor->selector);
    g_string_append_printf(out,
                           "shr.b64 flopmeter_n, 0x%" G_GINT64_MODIFIER "x, flopmeter_bits; "
                           "and.b64 flopmeter_n, flopmeter_n, 1; ",
                           factor->accepted);
    break;
  }
  g_string_append(out, MULTIPLY);
}

static void append_probe(GString *out, const PtxCall *call, const Probe *probe, unsigned result,
                         unsigned shift) {
  bool guarded = probe->statement->guarded && probe->kind != PROBE_REACHED;
  g_autofree char *condition = guarded ? operand_text(call, &probe->statement->guard, shift) : NULL;
  g_autofree char *guard = guarded ? g_strconcat("@", condition, " ", NULL) : g_strdup("");
  if (probe->kind == PROBE_ADDRESS) {
    if (!probe->charge.address->name)
      return; // It is all offset.
    g_autofree char *address = operand_text(call, probe->charge.address, shift);
    g_string_append_printf(out, "%s%s $%u, %s; ", guard,
                           probe->is_narrow ? "cvt.u64.u32" : "mov.u64", result, address);
    return;
  }
  if (probe->kind != PROBE_SCALED) {
    g_string_append_printf(out, "%sadd.u64 $%u, $%u, 1; ", guard, result, result);
    return;
  }
  g_string_append(out, FACTORS_START);
  for (unsigned i = 0; i < probe->charge.factor_count; i++) {
    const PtxFactor *factor = &probe->charge.factors[i];
    g_autofree char *operand = operand_text(call, factor->operand, shift);
    append_factor(out, factor, operand);
  }
  g_string_append_printf(out, "%sadd.u64 $%u, $%u, flopmeter_all; } ", guard, result, result);
}

static GString *extend_text(const PtxCall *call, const GArray *probes) {
  GString *text = g_string_new(NULL);
  for (unsigned i = 0; i < probes->len; i++)
    g_string_append_printf(text, "mov.u64 $%u, 0; ", call->results + i);
  size_t copied = 0;
  for (unsigned i = 0; i < probes->len; i++) {
    const Probe *probe = AT(Probe, probes, i);
    append_renumbered(text, call->text + copied, probe->statement->offset - copied, call->results,
                      probes->len);
    copied = probe->statement->offset;
    append_probe(text, call, probe, call->results + i, probes->len);
  }
  append_renumbered(text, call->text + copied, strlen(call->text + copied), call->results,
                    probes->len);
  return text;
}

static GString *extend_constraints(LLVMValueRef assembly, unsigned results, unsigned added) {
  size_t length;
  g_auto(GStrv) old = g_strsplit(LLVMGetInlineAsmConstraintString(assembly, &length), ",", 0);
  GString *constraints = g_string_new(NULL);
  for (unsigned i = 0; i < results; i++)
    g_string_append_printf(constraints, "%s,", old[i]);
  for (unsigned i = 0; i < added; i++)
    g_string_append(constraints, "=&l,");
  for (unsigned i = results; old[i]; i++)
    g_string_append_printf(constraints, "%s,", old[i]);
  return g_string_truncate(constraints, constraints->len - 1);
}

static const char *constraint_for(const Ir *ir, LLVMValueRef value) {
  if (LLVMTypeOf(value) == ir->i1)
    return ",b";
  return LLVMTypeOf(value) == ir->i32 ? ",r" : ",h";
}

LLVMValueRef build_factors_beside(const Ir *ir, const PtxCall *call, const PtxCharge *charge) {
  g_autoptr(GString) text = g_string_new(FACTORS_START);
  g_autoptr(GString) constraints = g_string_new("=l");
  LLVMValueRef arguments[G_N_ELEMENTS(charge->factors)];
  for (unsigned i = 0; i < charge->factor_count; i++) {
    arguments[i] = ptx_call_argument(call, charge->factors[i].operand);
    g_autofree char *operand =
        g_strdup_printf("%s$%u", charge->factors[i].operand->negated ? "!" : "", i + 1);
    append_factor(text, &charge->factors[i], operand);
    g_string_append(constraints, constraint_for(ir, arguments[i]));
  }
  g_string_append(text, "mov.u64 $0, flopmeter_all; }");
  LLVMPositionBuilderBefore(ir->builder, call->call);
  return ir_build_pure_asm(ir, text->str, constraints->str, ir->i64, arguments,
                           charge->factor_count);
}

static void extend_asm(const Ir *ir, PtxCall *call, GArray *probes) {
  LLVMValueRef old = call->call;
  LLVMValueRef assembly = LLVMGetCalledValue(old);
  unsigned total = call->results + probes->len;
  unsigned arguments = call->operands - call->results;
  g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, total + arguments + 1);
  for (unsigned i = 0; i < total; i++)
    types[i] = i < call->results ? ptx_call_result_type(call, i) : ir->i64;
  LLVMGetParamTypes(LLVMGetCalledFunctionType(old), types + total);
  LLVMTypeRef result =
      total == 1 ? ir->i64 : LLVMStructTypeInContext(ir->context, types, total, false);
  LLVMTypeRef type = LLVMFunctionType(result, types + total, arguments, false);

  g_autoptr(GString) text = extend_text(call, probes);
  g_autoptr(GString) constraints = extend_constraints(assembly, call->results, probes->len);
  LLVMValueRef extended = LLVMGetInlineAsm(
      type, text->str, text->len, constraints->str, constraints->len,
      LLVMGetInlineAsmHasSideEffects(assembly), false, LLVMInlineAsmDialectATT, false);
  LLVMPositionBuilderBefore(ir->builder, old);
  LLVMValueRef replacement =
      LLVMBuildCall2(ir->builder, type, extended, call->inputs + call->results, arguments, "");
  unsigned attribute_count = LLVMGetCallSiteAttributeCount(old, LLVMAttributeFunctionIndex);
  g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, attribute_count + 1);
  LLVMGetCallSiteAttributes(old, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0; i < attribute_count; i++)
    LLVMAddCallSiteAttribute(replacement, LLVMAttributeFunctionIndex, attributes[i]);

  g_autofree LLVMValueRef *values = g_new0(LLVMValueRef, total + 1);
  for (unsigned i = 0; i < total; i++)
    values[i] = total == 1 ? replacement : LLVMBuildExtractValue(ir->builder, replacement, i, "");
  for (unsigned i = 0; i < probes->len; i++)
    AT(Probe, probes, i)->value = values[call->results + i];
  if (call->results > 0)
    LLVMReplaceAllUsesWith(old, ptx_call_pack_results(ir, call, values));
  LLVMInstructionEraseFromParent(old);
  call->call = replacement;
}

void add_probes(const Ir *ir, PtxCall *call, GArray *probes) {
  if (!ir_callee(call->call)) {
    extend_asm(ir, call, probes);
    return;
  }
  // An intrinsic cannot be extended. It has no guards, so asm beside it will do.
  FOR_EACH (Probe, probe, probes) {
    g_assert(probe->kind == PROBE_SCALED);
    probe->value = build_factors_beside(ir, call, &probe->charge);
  }
}
