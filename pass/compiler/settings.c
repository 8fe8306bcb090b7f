// A pass plugin has no access to the compiler's options, so they are read from /proc: the front
// end's from this process, and those for ptxas from the driver that started it.
#include "compiler/settings.h"
#include <string.h>
#include <unistd.h>

static void append_words(GPtrArray *words, const char *word) {
  g_autofree char *contents = NULL;
  g_auto(GStrv) listed = NULL;
  if (word[0] == '@' && g_file_get_contents(word + 1, &contents, NULL, NULL) &&
      g_shell_parse_argv(contents, NULL, &listed, NULL))
    for (char **each = listed; *each; each++) g_ptr_array_add(words, g_strdup(*each));
  else
    g_ptr_array_add(words, g_strdup(word));
}

static char **command_line(pid_t process) {
  g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", process), *contents = NULL;
  size_t size = 0;
  g_file_get_contents(path, &contents, &size, NULL);
  GPtrArray *words = g_ptr_array_new();
  for (size_t at = 0; at < size; at += strlen(contents + at) + 1)
    append_words(words, contents + at);
  g_ptr_array_add(words, NULL);
  return (char **)g_ptr_array_free(words, FALSE);
}

static bool bears_on_counts(const char *word) {
  static const char *const flags[] = {"-ffast-math", "-fgpu-approx-transcendentals", "-fgpu-rdc",
                                      "-fno-unroll-loops", NULL};
  return g_strv_contains(flags, word) || g_str_has_prefix(word, "-O") ||
         g_str_has_prefix(word, "-ffp-contract=") ||
         g_str_has_prefix(word, "-fdenormal-fp-math-f32=");
}

// A driver with only one job runs the front end in its own process. It tells that job's command
// line if it is asked again with -###.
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
  char *job = printed ? strstr(printed, "\"-cc1\"") : NULL, **words = NULL;
  if (job) job[strcspn(job, "\n")] = '\0';
  return job && g_shell_parse_argv(job, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

static void read_driver(Invocation *invocation, char **words) {
  GPtrArray *ptxas = invocation->ptxas;
  for (char **word = words; *word && ptxas->len > 0; word++) {
    if (!strcmp(*word, "-Xcuda-ptxas") && word[1]) {
      g_ptr_array_add(ptxas, g_strdup(*++word));
    } else if (g_str_has_prefix(*word, "--ptxas-path=")) {
      g_free(ptxas->pdata[0]);
      ptxas->pdata[0] = g_strdup(strchr(*word, '=') + 1);
    }
  }
}

Invocation invocation_read(bool is_device) {
  Invocation invocation = {.fuses = true,
                           .optimisation = '0',
                           .system_folders = g_ptr_array_new_with_free_func(g_free),
                           .ptxas = g_ptr_array_new_with_free_func(g_free)};
  g_auto(GStrv) own = command_line(getpid());
  bool is_driver = is_device && own[0] && strstr(own[0], "clang") &&
                   !g_strv_contains((const char *const *)own, "-cc1");
  g_auto(GStrv) words = is_driver ? front_end_of(own) : g_strdupv(own);
  g_auto(GStrv) driver = command_line(is_driver ? getpid() : getppid());
  g_autoptr(GString) flags = g_string_new(NULL);
  const char *const *all = (const char *const *)words;
  bool is_clang = g_strv_contains(all, "-cc1");
  invocation.open_world = !is_clang || g_strv_contains(all, "-fgpu-rdc");
  invocation.relocatable_cuda =
      g_strv_contains(all, "-fgpu-rdc") && g_strv_contains(all, "-aux-triple");
  for (char **word = words; *word && is_clang; word++) {
    const char *next = word[1] ? word[1] : "";
    const char *libdevice = g_strrstr(next, "/nvvm/libdevice/");
    if (bears_on_counts(*word)) g_string_append_printf(flags, flags->len ? " %s" : "%s", *word);
    if (g_str_has_prefix(*word, "-O")) {
      invocation.optimisation = (char)(g_ascii_isdigit((*word)[2]) ? MIN((*word)[2], '3')
                                       : (*word)[2] == 'f'         ? '3'
                                                                   : '2');
    } else if (g_str_has_prefix(*word, "-ffp-contract=")) {
      invocation.fuses = !strcmp(*word, "-ffp-contract=fast");
    } else if (!strcmp(*word, "-flto=full") || !strcmp(*word, "-flto=thin")) {
      invocation.link_time_optimised = true;
    } else if (g_str_has_prefix(*word, "-cuid=") && !invocation.unit_id) {
      invocation.unit_id = g_strdup(*word);
    } else if (g_str_has_prefix(*word, "-") && g_str_has_suffix(*word, "isystem")) {
      g_autofree char *folder = g_canonicalize_filename(next, NULL);
      g_ptr_array_add(invocation.system_folders, g_strconcat(folder, "/", NULL));
    } else if (!strcmp(*word, "-mlink-builtin-bitcode") && libdevice &&
               invocation.ptxas->len == 0) {
      g_ptr_array_add(invocation.ptxas,
                      g_strdup_printf("%.*s/bin/ptxas", (int)(libdevice - next), next));
      g_ptr_array_add(invocation.system_folders,
                      g_strdup_printf("%.*s/include/", (int)(libdevice - next), next));
    }
  }
  if (invocation.ptxas->len > 0)
    g_ptr_array_add(invocation.ptxas, g_strdup_printf("-O%c", invocation.optimisation));
  read_driver(&invocation, driver);
  invocation.flags = g_strdup(flags->str);
  return invocation;
}

void invocation_clear(Invocation *invocation) {
  g_free(invocation->unit_id);
  g_free(invocation->flags);
  g_ptr_array_unref(invocation->system_folders);
  g_ptr_array_unref(invocation->ptxas);
}
