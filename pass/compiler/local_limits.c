// A kernel's .maxnreg is no help: it does not reach callees in other objects, and nvlink refuses
// the kernel if one of them needs more.
#include "compiler/local_limits.h"
#include "compiler/target.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The directive came with PTX 8.8, in CUDA 12.9.
#define LEAST_VERSION ".version 8.8"
#define OLDER_VERSIONS "^\\.version ([0-7]\\.\\d|8\\.[0-7])$"
#define OLDER_RELEASES "release (\\d|1[01]|12(?=\\.[0-8],))\\."

// From the start of a definition up to its body.
#define FUNCTION_HEAD                                                                              \
  "^(?:\\.\\w+ )?\\.(?:entry|func)\\s+(?:\\([^)]*\\)\\s*)?([\\w$]+)\\([^;{]*^(?=\\{$)"

bool can_limit_locally(const Settings *settings) {
  g_autofree char *printed = NULL;
  g_spawn_sync(NULL, (char *[]){settings->ptxas, "--version", NULL}, NULL, G_SPAWN_DEFAULT, NULL,
               NULL, &printed, NULL, NULL, NULL);
  return printed && !g_regex_match_simple(OLDER_RELEASES, printed, G_REGEX_RAW, 0);
}

GHashTable *gather_local_limits(LLVMModuleRef module) {
  GHashTable *limits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  FOR_EACH_FUNCTION (function, module) {
    unsigned limit = ir_number_attribute(function, LOCAL_LIMIT_ATTRIBUTE, 0);
    if (limit)
      g_hash_table_insert(limits, ir_name_in_ptx(function), GUINT_TO_POINTER(limit));
  }
  return limits;
}

static gboolean append_limited_head(const GMatchInfo *match, GString *out, void *limits) {
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  unsigned limit = GPOINTER_TO_UINT(g_hash_table_lookup(limits, parts[1]));
  g_string_append(out, parts[0]);
  if (limit)
    g_string_append_printf(out, ".local_maxnreg %u\n", limit);
  return FALSE;
}

char *with_local_limits(const char *ptx, GHashTable *limits) {
  if (g_hash_table_size(limits) == 0)
    return g_strdup(ptx);
  g_autoptr(GRegex) version = g_regex_new(OLDER_VERSIONS, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) head = g_regex_new(FUNCTION_HEAD, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autofree char *newer = g_regex_replace_literal(version, ptx, -1, 0, LEAST_VERSION, 0, NULL);
  return g_regex_replace_eval(head, newer, -1, 0, 0, append_limited_head, limits, NULL);
}

typedef struct {
  char *path;
  GHashTable *limits;
} Edit;

static void edit_output(int status, void *argument) {
  g_autofree Edit *edit = argument;
  g_autofree char *path = edit->path;
  g_autoptr(GHashTable) limits = edit->limits;
  if (status != 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return;
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  if (g_file_get_contents(path, &text, NULL, &error)) {
    g_autofree char *limited = with_local_limits(text, limits);
    g_file_set_contents_full(path, limited, -1, G_FILE_SET_CONTENTS_NONE, 0666, &error);
  }
  if (error) {
    fprintf(stderr, "flopmeter: error: cannot limit registers: %s\n", error->message);
    _exit(EXIT_FAILURE);
  }
}

void limit_output_locally(const Pass *pass) {
  if (!pass->settings.ptx_output)
    return;
  Edit edit = {g_strdup(pass->settings.ptx_output), gather_local_limits(pass->ir.module)};
  on_exit(edit_output, g_memdup2(&edit, sizeof edit));
}
