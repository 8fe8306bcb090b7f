// The stub ends in a constructor, which gives cudart a function that registers all in the object:
//
//     static void __sti____cudaRegisterAll(void) { __cudaRegisterBinary(__nv_cudaEntityRegisterCallback); }
//
// It gets one of ours instead, which calls that one.
#include "cicc.h"
#include <string.h>

#define CALLBACK "__nv_cudaEntityRegisterCallback"

static char *c_string(const char *text) {
  if (!text)
    return g_strdup("0");
  g_autofree char *escaped = g_strescape(text, NULL);
  return g_strconcat("\"", escaped, "\"", NULL);
}

char *extend_stub(const char *stub, const CountedPtx *counted, const char *cpu_ptx) {
  const char *argument = g_strrstr(stub, "Binary(" CALLBACK ")");
  const char *line = argument ? g_strrstr_len(stub, argument - stub, "\nstatic void ") : NULL;
  if (!line)
    return NULL;
  argument += strlen("Binary(");
  g_autofree char *header = c_string(counted->header);
  g_autofree char *drain = c_string(counted->drain);
  g_autofree char *ptx = c_string(cpu_ptx);

  GString *out = g_string_new_len(stub, line - stub);
  g_string_append(out, "\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                       "#pragma GCC visibility push(default)\n"
                       "extern \"C\" void flopmeter_cpu_add_ptx(void **, const char *);\n"
                       "#pragma GCC visibility pop\n"
                       "extern \"C\" void flopmeter_register_object(void **, void (*)(void **), "
                       "const char *, const char *);\n"
                       "static void flopmeter_register_all(void **flopmeter_binary) {\n");
  if (cpu_ptx)
    g_string_append_printf(out, "  flopmeter_cpu_add_ptx(flopmeter_binary, %s);\n", ptx);
  g_string_append_printf(out,
                         "  flopmeter_register_object(flopmeter_binary, " CALLBACK ", %s, %s);\n}",
                         header, drain);
  g_string_append_len(out, line, argument - line);
  g_string_append(out, "flopmeter_register_all");
  g_string_append(out, argument + strlen(CALLBACK));
  return g_string_free(out, FALSE);
}
