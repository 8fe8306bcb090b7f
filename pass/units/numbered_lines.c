// The numbers start far above any real line, such as that which the backend gives a function's start.
#include "units/numbered_lines.h"
#include <llvm-c/DebugInfo.h>

enum { FIRST_NUMBER = 1000000000 };

static LLVMMetadataRef add_location(LLVMContextRef context, GPtrArray *locations,
                                    LLVMMetadataRef real) {
  g_ptr_array_add(locations, real);
  return LLVMDIBuilderCreateDebugLocation(
      context, FIRST_NUMBER + locations->len - 1, LLVMDILocationGetColumn(real),
      LLVMDILocationGetScope(real), LLVMDILocationGetInlinedAt(real));
}

GPtrArray *number_locations(LLVMModuleRef module) {
  GPtrArray *locations = g_ptr_array_new();
  g_autoptr(GHashTable) numbered = g_hash_table_new(NULL, NULL);
  FOR_EACH_FUNCTION (function, module) {
    FOR_EACH_BLOCK (block, function) {
      FOR_EACH_INSTRUCTION (instruction, block) {
        LLVMMetadataRef real = LLVMInstructionGetDebugLoc(instruction);
        if (!real || LLVMDILocationGetLine(real) == 0)
          continue;
        if (!g_hash_table_contains(numbered, real))
          g_hash_table_insert(numbered, real,
                              add_location(LLVMGetModuleContext(module), locations, real));
        LLVMInstructionSetDebugLoc(instruction, g_hash_table_lookup(numbered, real));
      }
    }
  }
  return locations;
}

LLVMMetadataRef numbered_location(const GPtrArray *locations, unsigned line) {
  bool is_numbered = locations && line >= FIRST_NUMBER && line - FIRST_NUMBER < locations->len;
  return is_numbered ? locations->pdata[line - FIRST_NUMBER] : NULL;
}

static gboolean append_real_line(const GMatchInfo *match, GString *out, void *locations) {
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  unsigned line = g_ascii_strtoull(parts[2], NULL, 10);
  LLVMMetadataRef real = numbered_location(locations, line);
  g_string_append_printf(out, "%s%u", parts[1], real ? LLVMDILocationGetLine(real) : line);
  return FALSE;
}

char *with_real_lines(const char *ptx, const GPtrArray *locations) {
  g_autoptr(GRegex) record = g_regex_new("(\\.loc\\s+\\d+ )(\\d+)", G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval(record, ptx, -1, 0, 0, append_real_line, (void *)locations, NULL);
}
