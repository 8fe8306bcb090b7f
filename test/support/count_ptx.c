// Usage: count-ptx FILE.ptx [OPTION...], with the pass's options and settings. Prints the counted PTX.
#include "ptx_level.h"
#include <stdio.h>

int main(int count G_GNUC_UNUSED, char **words) {
  g_autofree char *text = NULL;
  if (!words[1] || !g_file_get_contents(words[1], &text, NULL, NULL))
    return 2;
  start_nvptx_backend();
  PtxJob job = {.settings = settings_new(), .source = words[1]};
  job.settings.open_world = false;
  job.settings.optimisation = '3';
  const char *const *given = (const char *const *)words + 2;
  g_free(read_options(&job.options, given));
  settings_apply(&job.settings, given);
  g_auto(CountedPtx) counted = count_ptx(text, &job);
  settings_clear(&job.settings);
  if (counted.error)
    fprintf(stderr, "%s\n", counted.error);
  else
    fputs(counted.text, stdout);
  return counted.error != NULL;
}
