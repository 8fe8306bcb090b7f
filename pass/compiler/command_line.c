// A file that cannot be read gives no words, and so the settings that opt has.
#include "compiler/command_line.h"
#include <string.h>
#include <unistd.h>

static void append_words(GPtrArray *words, const char *word) {
  g_autofree char *contents = NULL;
  g_auto(GStrv) listed = NULL;
  if (word[0] == '@' && g_file_get_contents(word + 1, &contents, NULL, NULL) &&
      g_shell_parse_argv(contents, NULL, &listed, NULL)) {
    for (char **each = listed; *each; each++)
      g_ptr_array_add(words, g_strdup(*each));
  } else {
    g_ptr_array_add(words, g_strdup(word));
  }
}

static char **command_line(pid_t process) {
  g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", process);
  g_autofree char *contents = NULL;
  size_t size = 0;
  g_file_get_contents(path, &contents, &size, NULL);
  GPtrArray *words = g_ptr_array_new();
  for (size_t at = 0; at < size; at += strlen(contents + at) + 1)
    append_words(words, contents + at);
  g_ptr_array_add(words, NULL);
  return (char **)g_ptr_array_free(words, FALSE);
}

// The driver prints its jobs if it is run with -###.
static char **front_end_of(char **driver) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_strv_builder_add(builder, program);
  g_strv_builder_addv(builder, (const char **)driver);
  g_strv_builder_add(builder, "-###");
  g_auto(GStrv) command = g_strv_builder_end(builder);
  g_autofree char *printed = NULL;
  g_spawn_sync(NULL, command, NULL, G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
               NULL, NULL, &printed, NULL, NULL);
  char *job = printed ? strstr(printed, "\"-cc1\"") : NULL;
  char **words = NULL;
  if (job)
    job[strcspn(job, "\n")] = '\0';
  return job && g_shell_parse_argv(job, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

CommandLines read_command_lines(bool may_ask_driver) {
  char **own = command_line(getpid());
  bool is_driver =
      own[0] && strstr(own[0], "clang") && !g_strv_contains((const char *const *)own, "-cc1");
  if (is_driver && may_ask_driver)
    return (CommandLines){front_end_of(own), own};
  return (CommandLines){own, command_line(getppid())};
}
