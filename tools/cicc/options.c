// cicc's words tell most of what the pass must know. 'flopmeter nvcc' gives the rest.
#include "abi/nvcc_objects.h"
#include "cicc.h"
#include <string.h>

const char *option_value(char *const *words, const char *option) {
  while (*words && strcmp(*words, option) != 0)
    words++;
  return *words ? words[1] : NULL;
}

bool has_option(char *const *words, const char *option) {
  return g_strv_contains((const char *const *)words, option);
}

const char *source_of(char *const *words) {
  const char *source = option_value(words, "--orig_src_path_name");
  return source ? source : option_value(words, "-o");
}

static char *contents_of(const char *path) {
  char *text = NULL;
  if (path)
    g_file_get_contents(path, &text, NULL, NULL);
  return text;
}

// The preprocessor marks where it enters a system header: # 1 "/usr/include/stdio.h" 1 3 4
static void add_system_headers(Settings *settings, char *const *words) {
  const char *const *input = (const char *const *)words;
  while (*input && !g_str_has_suffix(*input, ".ii"))
    input++;
  g_autofree char *text = contents_of(*input);
  for (const char *at = text; at && (at = strstr(at, "\n# 1 \""));) {
    at += strlen("\n# 1 \"");
    size_t length = strcspn(at, "\"\n");
    if (strncmp(at + length, "\" 1 3", strlen("\" 1 3")) != 0)
      continue;
    g_autofree char *path = g_strndup(at, length);
    g_ptr_array_add(settings->system_folders, g_canonicalize_filename(path, NULL));
  }
}

static void describe_code_generation(Settings *settings, char *const *words) {
  static const struct {
    const char *word, *flag; // To cicc, and to nvcc.
  } departures[] = {{"-ftz=1", "-ftz=true"},
                    {"-prec_div=0", "-prec-div=false"},
                    {"-prec_sqrt=0", "-prec-sqrt=false"},
                    {"-fmad=0", "-fmad=false"},
                    {"-fast-math", "--use_fast_math"},
                    {"--device-c", "-rdc=true"}};

  bool is_for_debugging = has_option(words, "-O0");
  GString *flags = g_string_new(is_for_debugging ? "-G" : "-O3");
  for (size_t i = 0; i < G_N_ELEMENTS(departures); i++)
    if (has_option(words, departures[i].word))
      g_string_append_printf(flags, " %s", departures[i].flag);
  settings->flags = g_string_free(flags, FALSE);
  settings->optimisation = is_for_debugging ? '0' : '3';
  settings->open_world = has_option(words, "--device-c");
  if (has_option(words, "-g"))
    g_ptr_array_add(settings->ptxas_flags, g_strdup("-g"));
  if (option_value(words, "-maxreg")) {
    g_ptr_array_add(settings->ptxas_flags,
                    g_strconcat("-maxrregcount=", option_value(words, "-maxreg"), NULL));
  }
}

// The PTX starts with a comment such as "release 13.0, V13.0.88".
static char *compiler_of(const char *ptx) {
  const char *version = strstr(ptx, ", V");
  version = version ? version + strlen(", V") : "";
  return g_strchomp(g_strdup_printf("nvcc %.*s", (int)strspn(version, "0123456789."), version));
}

void describe_build(PtxJob *job, char *const *words, const char *ptx) {
  job->source = source_of(words);
  job->settings = settings_new();
  job->settings.compiler = compiler_of(ptx);
  job->settings.unit_id = contents_of(option_value(words, "--module_id_file_name"));
  job->settings.ptx_output = g_strdup(option_value(words, "-o"));
  g_free(job->settings.flags);
  describe_code_generation(&job->settings, words);
  add_system_headers(&job->settings, words);

  const char *lines = g_getenv(PASS_OPTIONS_VARIABLE);
  g_auto(GStrv) given = g_strsplit(lines ? lines : "", "\n", 0);
  g_free(read_options(&job->options, (const char *const *)given));
  settings_apply(&job->settings, (const char *const *)given);
}
