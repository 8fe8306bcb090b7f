// What every step may ask of the run that it is part of.
#include "pass.h"
#include "profile/encoding.h"
#include <string.h>

PtxCall *pass_read_ptx(Pass *pass, LLVMValueRef instruction) {
  const PtxStatement *statement = pass->lifted ? lifted_statement(pass->lifted, instruction) : NULL;
  return statement ? ptx_call_of_anchor(pass->lifted->program, statement, instruction)
                   : ptx_call_read(pass->spellings, instruction);
}

void pass_fail(Pass *pass, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autoptr(GString) message = g_string_new(ERROR_PREFIX);
  g_string_append_vprintf(message, format, arguments);
  va_end(arguments);
  llvm_report_error(pass->ir.context, message->str);
  pass->failed = true;
}

char *pass_symbol(const Pass *pass, const char *role) {
  if (!pass->settings.open_world)
    return g_strconcat("flopmeter_", role, NULL);
  size_t length;
  const char *file = LLVMGetSourceFileName(pass->ir.module, &length);
  const char *id = pass->settings.unit_id;
  uint64_t hash = hash_bytes(hash_bytes(HASH_SEED, file, length), id, id ? strlen(id) : 0);
  return g_strdup_printf("flopmeter_%s_%016" G_GINT64_MODIFIER "x", role, hash);
}
