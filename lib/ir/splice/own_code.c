// What the pass has added to the module as a whole is compiled by LLVM's backend, and goes before all
// of the program's declarations.
#include "ptx/types.h"
#include "splice/splicer.h"
#include <limits.h>
#include <string.h>

// Returns whether anything remains.
static bool remove_lifted_parts(const Lifted *lifted, LLVMModuleRef module) {
  bool has_more = false;
  FOR_EACH_FUNCTION (function, module) {
    if (lifted_header(lifted, function))
      ir_delete_global(function);
    else
      has_more |= !LLVMIsDeclaration(function);
  }
  FOR_EACH_GLOBAL (variable, module) {
    if (!g_strcmp0(LLVMGetSection(variable), LIFTED_SECTION))
      ir_delete_global(variable);
  }
  return has_more;
}

typedef struct {
  const char *text;
  const PtxProgram *program;
} OwnCode;

// The parameter is a 64-bit register now.
static void append_parameter_load(GString *out, const PtxStatement *load) {
  const PtxOperand *address = ptx_operand(load, 1);
  PtxType type = ptx_last_type(load);
  g_assert(ptx_result_count(load) == 1);
  g_string_append_printf(out, "{ .reg .b64 part; shr.u64 part, %s, %u; cvt.%c%u.u64 %s, part; }",
                         address->name, (unsigned)address->value * CHAR_BIT,
                         type.kind == TYPE_SIGNED ? 's' : 'u', type.bits,
                         ptx_operand(load, 0)->name);
}

static void append_body(GString *out, const char *text, const PtxFunction *function) {
  unsigned copied = function->body->offset;
  for (const PtxStatement *at = function->body; at < function->end; at++) {
    bool loads_parameter = ptx_is(at, "ld") && ptx_space(at, 0) == SPACE_PARAMETER;
    if (!ptx_is(at, "ret") && !loads_parameter)
      continue;
    g_string_append_len(out, text + copied, at->words_offset - copied);
    if (loads_parameter)
      append_parameter_load(out, at);
    else
      g_string_append(out, "bra $L__flopmeter_return;");
    copied = at->end;
  }
  g_string_append_len(out, text + copied, function->end[-1].offset - copied);
  g_string_append(out, "$L__flopmeter_return: }");
}

static gboolean inline_call(const GMatchInfo *match, GString *out, void *data) {
  const OwnCode *own = data;
  g_autofree char *name = g_match_info_fetch(match, 1);
  for (unsigned i = 1; i < own->program->functions->len; i++) {
    const PtxFunction *function = own->program->functions->pdata[i];
    if (!strcmp(ptx_operand(function->header, 0)->name, name))
      append_body(out, own->text, function);
  }
  return FALSE;
}

char *with_own_code(const Lifted *lifted, const GString *spliced, LLVMModuleRef module,
                    LLVMTargetMachineRef machine) {
  if (!remove_lifted_parts(lifted, module))
    return g_strdup(spliced->str);
  g_autofree char *text = ir_emit_text(module, machine);
  g_autofree char *error = NULL;
  g_autoptr(PtxProgram) program = ptx_read(text, NULL, 0, &error);
  g_assert(program != NULL);

  unsigned head = lifted->program->contents_offset;
  g_autoptr(GRegex) call = g_regex_new(INLINE_MARKER "(\\S+)", G_REGEX_RAW, 0, NULL);
  g_autofree char *start = g_strndup(spliced->str, head);
  g_autofree char *rest = g_regex_replace_eval(call, spliced->str + head, -1, 0, 0, inline_call,
                                               &(OwnCode){text, program}, NULL);
  return g_strconcat(start, text + program->contents_offset, rest, NULL);
}
