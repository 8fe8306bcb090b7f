// Lifts any text as PTX, both to run it and to count it. What is lifted must be sound IR, and what is
// counted must lift again. The same text is also read as the C that cicc writes.
#include "cicc.h"
#include <llvm-c/Analysis.h>
#include <string.h>

static bool lifts_soundly(const char *text) {
  LLVMContextRef context = LLVMContextCreate();
  g_autofree char *error = NULL;
  g_autoptr(Lifted) lifted = lift_ptx(text, context, LIFT_TO_RUN, &error);
  g_assert(!lifted != !error);
  if (lifted)
    LLVMVerifyModule(lifted->module, LLVMAbortProcessAction, NULL);
  LLVMContextDispose(context);
  return lifted != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  g_autoptr(GHashTable) signatures = read_signatures(text);
  if (!lifts_soundly(text))
    return 0;
  start_nvptx_backend();
  PtxJob job = {.options.detail = size % 4 == 1,
                .settings = settings_new(),
                .source = "fuzzed.cu",
                .signatures = signatures};
  job.settings.open_world = size % 2 == 0;
  g_auto(CountedPtx) counted = count_ptx(text, &job);
  settings_clear(&job.settings);
  g_assert(!counted.error || !strstr(counted.error, "internal error"));
  g_assert(counted.error || lifts_soundly(counted.text));
  return 0;
}
