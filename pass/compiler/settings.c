// Settings start from their defaults. The compiler's command line overrides those, and options
// that.
#include "compiler/settings.h"
#include "compiler/command_line.h"
#include <llvm/Config/llvm-config.h>
#include <stddef.h>
#include <string.h>

static void replace_text(char **text, const char *value) {
  g_free(*text);
  *text = g_strdup(value);
}

static void add_system_folder(Settings *settings, const char *path) {
  g_autofree char *folder = g_canonicalize_filename(path, NULL);
  g_ptr_array_add(settings->system_folders, g_strconcat(folder, "/", NULL));
}

// Such as "3", "fast" or "s".
static char optimisation_level(const char *name) {
  if (g_ascii_isdigit(name[0]))
    return MIN(name[0], '3');
  return name[0] == 'f' ? '3' : '2';
}

// ---- From options ----

typedef enum {
  RDC,
  OPTIMISATION,
  FUSION,
  UNIT_ID,
  FLAGS,
  SYSTEM_FOLDER,
  PTXAS,
  PTXAS_FLAG,
  NO_SETTING
} SettingName;

static SettingName setting_named_in(const char *option) {
  static const char *const prefixes[] = {[RDC] = "rdc=",       [OPTIMISATION] = "optimisation=",
                                         [FUSION] = "fusion=", [UNIT_ID] = "id=",
                                         [FLAGS] = "flags=",   [SYSTEM_FOLDER] = "system-folder=",
                                         [PTXAS] = "ptxas=",   [PTXAS_FLAG] = "ptxas-flag="};
  SettingName name = 0;
  while (name < NO_SETTING && strncmp(option, prefixes[name], strlen(prefixes[name])) != 0)
    name++;
  return name;
}

static void apply_setting(Settings *settings, SettingName name, const char *value) {
  switch (name) {
  case RDC:
    settings->open_world = !strcmp(value, "1");
    break;
  case OPTIMISATION:
    settings->optimisation = optimisation_level(value);
    break;
  case FUSION:
    settings->fuses = !strcmp(value, "1");
    break;
  case UNIT_ID:
    replace_text(&settings->unit_id, value);
    break;
  case FLAGS:
    replace_text(&settings->flags, value);
    break;
  case SYSTEM_FOLDER:
    add_system_folder(settings, value);
    break;
  case PTXAS:
    replace_text(&settings->ptxas, value);
    break;
  case PTXAS_FLAG:
    g_ptr_array_add(settings->ptxas_flags, g_strdup(value));
    break;
  case NO_SETTING:
    g_assert_not_reached();
  }
}

static bool set_option(Options *options, const char *word) {
  static const struct {
    const char *name;
    size_t offset;
  } known[] = {{"detail", offsetof(Options, detail)}, {"source", offsetof(Options, source_level)},
               {"ptx", offsetof(Options, ptx_level)}, {"cpu", offsetof(Options, cpu)},
               {"oracle", offsetof(Options, oracle)}, {"audit", offsetof(Options, audit)},
               {"blocks", offsetof(Options, blocks)}, {"uncounted", offsetof(Options, uncounted)}};

  for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
    if (strcmp(known[i].name, word) != 0)
      continue;
    *(bool *)((char *)options + known[i].offset) = true;
    return true;
  }
  return false;
}

char *read_options(Options *options, const char *const *given) {
  for (; *given; given++) {
    if (setting_named_in(*given) != NO_SETTING)
      continue;
    g_auto(GStrv) words = g_strsplit(*given, ",", 0);
    for (char **word = words; *word; word++)
      if (**word && !set_option(options, *word))
        return g_strdup(*word);
  }
  return NULL;
}

// ---- From the command line ----

static bool bears_on_counts(const char *word) {
  static const char *const flags[] = {"-ffast-math", "-fgpu-approx-transcendentals", "-fgpu-rdc",
                                      "-fno-unroll-loops", NULL};
  return g_strv_contains(flags, word) || g_str_has_prefix(word, "-O") ||
         g_str_has_prefix(word, "-ffp-contract=") ||
         g_str_has_prefix(word, "-fdenormal-fp-math-f32=");
}

// The front end links libdevice, whose path shows where the toolkit is.
static void find_toolkit(Settings *settings, const char *bitcode) {
  const char *libdevice = g_strrstr(bitcode, "/nvvm/libdevice/");
  if (!libdevice || settings->ptxas)
    return;
  g_autofree char *toolkit = g_strndup(bitcode, libdevice - bitcode);
  settings->ptxas = g_strconcat(toolkit, "/bin/ptxas", NULL);
  g_ptr_array_add(settings->system_folders, g_strconcat(toolkit, "/include/", NULL));
}

static void read_front_end(Settings *settings, const char *const *words) {
  if (!g_strv_contains(words, "-cc1"))
    return;
  settings->open_world = g_strv_contains(words, "-fgpu-rdc");
  settings->relocatable_cuda = settings->open_world && g_strv_contains(words, "-aux-triple");
  bool writes_ptx = g_strv_contains(words, "-S") && !g_strv_contains(words, "-emit-llvm");
  g_autoptr(GString) flags = g_string_new(NULL);
  for (; *words; words++) {
    const char *word = words[0];
    const char *next = words[1] ? words[1] : "";
    if (bears_on_counts(word))
      g_string_append_printf(flags, flags->len ? " %s" : "%s", word);
    if (g_str_has_prefix(word, "-O"))
      settings->optimisation = optimisation_level(word + strlen("-O"));
    else if (g_str_has_prefix(word, "-ffp-contract="))
      settings->fuses = !strcmp(word, "-ffp-contract=fast");
    else if (!strcmp(word, "-flto=full") || !strcmp(word, "-flto=thin"))
      settings->link_time_optimised = true;
    else if (g_str_has_prefix(word, "-cuid=") && !settings->unit_id)
      settings->unit_id = g_strdup(word);
    else if (word[0] == '-' && g_str_has_suffix(word, "isystem"))
      add_system_folder(settings, next);
    else if (!strcmp(word, "-mlink-builtin-bitcode"))
      find_toolkit(settings, next);
    else if (!strcmp(word, "-o") && writes_ptx && strcmp(next, "-") != 0)
      replace_text(&settings->ptx_output, next);
  }
  replace_text(&settings->flags, flags->str);
}

static void read_driver(Settings *settings, char **words) {
  for (; *words; words++) {
    if (!strcmp(*words, "-Xcuda-ptxas") && words[1]) {
      words++;
      g_ptr_array_add(settings->ptxas_flags, g_strdup(*words));
    } else if (g_str_has_prefix(*words, "--ptxas-path=")) {
      replace_text(&settings->ptxas, *words + strlen("--ptxas-path="));
    }
  }
}

Settings settings_new(void) {
  return (Settings){.open_world = true,
                    .fuses = true,
                    .optimisation = '0',
                    .compiler = "clang " LLVM_VERSION_STRING,
                    .flags = g_strdup(""),
                    .system_folders = g_ptr_array_new_with_free_func(g_free),
                    .ptxas_flags = g_ptr_array_new_with_free_func(g_free)};
}

void settings_apply(Settings *settings, const char *const *given) {
  for (; *given; given++) {
    SettingName name = setting_named_in(*given);
    if (name != NO_SETTING)
      apply_setting(settings, name, strchr(*given, '=') + 1);
  }
}

Settings settings_read(const char *const *given, bool is_device) {
  Settings settings = settings_new();
  bool is_ptxas_given = false;
  for (const char *const *option = given; *option; option++)
    is_ptxas_given |= setting_named_in(*option) == PTXAS;

  CommandLines lines = read_command_lines(is_device);
  read_front_end(&settings, (const char *const *)lines.front_end);
  if (settings.ptxas && !is_ptxas_given)
    read_driver(&settings, lines.driver);
  g_strfreev(lines.front_end);
  g_strfreev(lines.driver);
  settings_apply(&settings, given);
  return settings;
}

void settings_clear(Settings *settings) {
  g_free(settings->unit_id);
  g_free(settings->flags);
  g_free(settings->ptxas);
  g_free(settings->ptx_output);
  g_ptr_array_unref(settings->system_folders);
  g_ptr_array_unref(settings->ptxas_flags);
}
