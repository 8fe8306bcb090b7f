// nvcc's flags are translated through one table. Anything that it does not list goes to clang as it
// is, and clang names what it does not know.
#include "flags.h"
#include <string.h>

typedef enum {
  SWITCH,  // No value: becomes the words in `clang`.
  VALUE,   // A value: each item of its list follows `clang` as a word of its own,
  JOINED,  // or joined to it.
  DROPPED, // A value that makes no difference here.
  CHOICE,  // A value, which is looked up again as name=value.
  ARCHITECTURE,
  OPTIONS_FILE,
  REFUSED // `clang` says why.
} Kind;

#define FAST_MATH                                                                                  \
  "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero -Xarch_device -fapprox-func"
#define NO_SUCH_STEP "clang has no such step"

// clang-format off
static const struct {
  const char *brief, *full; // nvcc accepts either after one dash or two.
  Kind kind;
  const char *clang;
} translations[] = {
    {"arch", "gpu-architecture", ARCHITECTURE}, {"code", "gpu-code", ARCHITECTURE},
    {"gencode", "generate-code", ARCHITECTURE}, {"cuda-gpu-arch", "offload-arch", ARCHITECTURE},
    {"Xcompiler", "compiler-options", JOINED, ""}, {"Xptxas", "ptxas-options", VALUE, "-Xcuda-ptxas"},
    {"Xlinker", "linker-options", VALUE, "-Xlinker"},
    {"maxrregcount", NULL, JOINED, "-Xcuda-ptxas --maxrregcount="},
    {"std", NULL, JOINED, "-std="}, {"isystem", "system-include", VALUE, "-isystem"},
    {"include-path", NULL, JOINED, "-I"}, {"define-macro", NULL, JOINED, "-D"},
    {"library-path", NULL, JOINED, "-L"}, {"library", NULL, JOINED, "-l"},
    {"optimize", NULL, JOINED, "-O"}, {"pre-include", NULL, VALUE, "-include"},
    {"optf", "options-file", OPTIONS_FILE},
    {"rdc", "relocatable-device-code", CHOICE}, {"rdc=true", NULL, SWITCH, "-fgpu-rdc"},
    {"rdc=false", NULL, SWITCH, ""},
    {"dc", "device-c", SWITCH, "-fgpu-rdc -c"}, {"dw", "device-w", SWITCH, "-c"},
    {"compile", NULL, SWITCH, "-c"}, {"ptx", NULL, SWITCH, "--cuda-device-only -S"},
    {"cubin", NULL, SWITCH, "--cuda-device-only -c"},
    {"use_fast_math", NULL, SWITCH, FAST_MATH},
    {"ftz", NULL, CHOICE}, {"ftz=true", NULL, SWITCH, "-fgpu-flush-denormals-to-zero"},
    {"ftz=false", NULL, SWITCH, ""},
    {"fmad", NULL, CHOICE}, {"fmad=true", NULL, SWITCH, ""},
    {"fmad=false", NULL, SWITCH, "-ffp-contract=off -Xcuda-ptxas --fmad=false"},
    {"prec-div", NULL, CHOICE}, {"prec-div=true", NULL, SWITCH, ""},
    {"prec-div=false", NULL, SWITCH, "-Xarch_device -fapprox-func"},
    {"prec-sqrt", NULL, CHOICE}, {"prec-sqrt=true", NULL, SWITCH, "-fcuda-prec-sqrt"},
    {"prec-sqrt=false", NULL, SWITCH, ""},
    {"default-stream", NULL, CHOICE}, {"default-stream=legacy", NULL, SWITCH, ""},
    {"default-stream=per-thread", NULL, SWITCH, "-fgpu-default-stream=per-thread -DCUDA_API_PER_THREAD_DEFAULT_STREAM"},
    {"cudart", NULL, CHOICE}, {"cudart=shared", NULL, SWITCH, ""}, {"cudart=static", NULL, SWITCH, ""},
    {"cudart=none", NULL, SWITCH, ""},
    {"x", NULL, CHOICE}, {"x=cu", NULL, SWITCH, "-xcuda"},
    {"Werror=all-warnings", NULL, SWITCH, "-Werror"},
    {"lineinfo", "generate-line-info", SWITCH, ""}, // Always on.
    {"G", "device-debug", SWITCH, "-g -Xarch_device -O0"}, {"debug", NULL, SWITCH, "-g"},
    {"res-usage", "resource-usage", SWITCH, "-Xcuda-ptxas -v"}, {"keep", NULL, SWITCH, "-save-temps"},
    {"disable-warnings", NULL, SWITCH, "-w"},
    // Clang always allows these.
    {"expt-relaxed-constexpr", NULL, SWITCH, ""}, {"extended-lambda", "expt-extended-lambda", SWITCH, ""},
    {"forward-unknown-to-host-compiler", "forward-unknown-opts", SWITCH, ""},
    {"forward-unknown-to-host-linker", NULL, SWITCH, ""},
    {"allow-unsupported-compiler", NULL, SWITCH, ""}, {"Wno-deprecated-gpu-targets", NULL, SWITCH, ""},
    {"src-in-ptx", "source-in-ptx", SWITCH, ""}, {"restrict", NULL, REFUSED, "mark the pointers __restrict__ instead"},
    {"ccbin", "compiler-bindir", DROPPED}, {"t", "threads", DROPPED}, {"m", "machine", DROPPED},
    {"Xcudafe", NULL, DROPPED}, {"diag-suppress", NULL, DROPPED}, {"Xfatbin", NULL, DROPPED},
    {"Xnvlink", "nvlink-options", DROPPED}, {"keep-dir", NULL, DROPPED},
    {"dlto", "dlink-time-opt", REFUSED, "counters cannot follow link-time optimisation of device code"},
    {"lib", NULL, REFUSED, "make the archive with ar"}, {"fatbin", NULL, REFUSED, NO_SUCH_STEP},
    {"cuda", NULL, REFUSED, NO_SUCH_STEP}, {"optix-ir", NULL, REFUSED, NO_SUCH_STEP},
    {"run", NULL, REFUSED, "use 'flopmeter run'"},
};

// Clang's flags whose next word is neither a file nor a flag of its own.
static const char *const takes_next[] = {
    "-D", "-I", "-L", "-MF", "-MQ", "-MT", "-U", "-Xarch_device", "-Xarch_host", "-Xclang",
    "-Xcuda-ptxas", "-Xpreprocessor", "-idirafter", "-include", "-iquote", "-l", "-mllvm", "-z", NULL};
// clang-format on

bool is_source(const char *word) {
  return word[0] != '-' && g_regex_match_simple("\\.(cu|cpp|cc|cxx|c)$", word, G_REGEX_RAW, 0);
}

static void read_words(Flags *flags, char **words, unsigned depth);

static void add_word(Flags *flags, const char *word) {
  static const char *const stops_early[] = {
      "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--cuda-device-only", NULL};
  const char *before = flags->words->len > 0 ? flags->words->pdata[flags->words->len - 1] : "";
  char *copy = g_strdup(word);
  g_ptr_array_add(flags->words, copy);
  if (g_strv_contains(takes_next, before) || !strcmp(before, "-Xlinker") ||
      !strcmp(before, "-isystem"))
    return;
  flags->links &= !g_strv_contains(stops_early, word);
  flags->has_optimisation |= g_str_has_prefix(word, "-O");
  flags->has_debug_info |= g_regex_match_simple("^-g([0-3]|gdb.*|dwarf.*|line-.*)?$", word, 0, 0);
  flags->has_cudart |= g_str_has_prefix(word, "-lcudart");
  flags->relocatable |= !strcmp(word, "-fgpu-rdc");
  flags->forces_language |= g_str_has_prefix(word, "-x");
  if (g_str_has_prefix(word, "--cuda-path=")) flags->toolkit = strchr(copy, '=') + 1;
  if (word[0] != '-' || !word[1]) g_ptr_array_add(flags->inputs, copy);
  if (is_source(word) && !g_str_has_suffix(word, ".cu") && !flags->forces_language)
    g_ptr_array_add(flags->host_files, copy);
}

static void add_words(Flags *flags, const char *spaced) {
  g_auto(GStrv) words = g_strsplit(spaced, " ", 0);
  for (char **word = words; *word; word++) add_word(flags, *word);
}

// nvcc's lists are split at commas and blanks, and may come quoted.
static char **split_list(const char *value) {
  g_autofree char *bare = g_shell_unquote(value, NULL);
  return g_regex_split_simple(g_str_has_prefix(bare ? bare : value, "-Wl,") ? "\\s+" : "[,\\s]+",
                              bare ? bare : value, 0, 0);
}

static void add_architectures(Flags *flags, const char *flag, const char *value) {
  if (!strcmp(value, "native") || g_str_has_prefix(value, "all")) return;
  if (strstr(value, "lto_"))
    die("cannot honour %s %s: counters cannot follow link-time optimisation of device code", flag,
        value);
  g_autoptr(GRegex) pattern = g_regex_new("(?:sm|compute)_(\\d+[a-z]?)", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(pattern, value, 0, &match))
    die("%s %s names no GPU; write it as in -arch=sm_80", flag, value);
  for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *number = g_match_info_fetch(match, 1);
    bool too_old = g_ascii_strtoull(number, NULL, 10) < 75;
    char *name = g_strconcat("sm_", too_old ? "75" : number, NULL);
    if (g_ptr_array_find_with_equal_func(flags->architectures, name, g_str_equal, NULL)) continue;
    if (too_old) tell("sm_%s is too old to count; building for sm_75 instead", number);
    g_ptr_array_add(flags->architectures, name);
  }
}

static void add_options_file(Flags *flags, const char *path, unsigned depth) {
  g_autofree char *contents = NULL;
  g_auto(GStrv) words = NULL;
  g_autoptr(GError) error = NULL;
  if (depth == 16) die("option files include each other more than 16 deep at %s", path);
  if (!g_file_get_contents(path, &contents, NULL, &error)) die("%s", error->message);
  if (*g_strstrip(contents) && !g_shell_parse_argv(contents, NULL, &words, &error))
    die("%s: %s", path, error->message);
  if (words) read_words(flags, words, depth + 1);
}

static size_t find_translation(const char *name) {
  size_t row = 0;
  while (row < G_N_ELEMENTS(translations) && strcmp(translations[row].brief, name) != 0 &&
         g_strcmp0(translations[row].full, name) != 0)
    row++;
  return row;
}

static void translate_value(Flags *flags, size_t row, const char *flag, const char *value,
                            unsigned depth) {
  const char *clang = translations[row].clang;
  g_auto(GStrv) items =
      g_str_has_prefix(flag, "-isystem") ? g_strsplit(value, "\n", 1) : split_list(value);
  g_autofree char *chosen = g_strconcat(translations[row].brief, "=", value, NULL);
  switch (translations[row].kind) {
  case ARCHITECTURE: add_architectures(flags, flag, value); break;
  case OPTIONS_FILE: add_options_file(flags, value, depth); break;
  case CHOICE:
    if (find_translation(chosen) < G_N_ELEMENTS(translations))
      add_words(flags, translations[find_translation(chosen)].clang);
    else if (!strcmp(translations[row].brief, "x"))
      add_word(flags, g_strconcat("-x", value, NULL));
    else
      die("%s cannot be '%s'", flag, value);
    break;
  case VALUE:
  case JOINED:
    for (char **item = items; *item; item++) {
      g_autofree char *words = g_strconcat(clang, *item, NULL);
      if (**item && translations[row].kind == VALUE)
        add_word(flags, clang), add_word(flags, *item);
      else if (**item)
        add_words(flags, words);
    }
    break;
  default: break;
  }
}

// Returns the last word that it used.
static char **read_flag(Flags *flags, char **word, unsigned depth) {
  const char *bare = *word + strspn(*word, "-");
  g_autofree char *name = g_strndup(bare, strcspn(bare, "="));
  size_t row = find_translation(!strcmp(name, "Werror") ? bare : name);
  bool has_value = bare[strlen(name)] == '=';
  if (row == G_N_ELEMENTS(translations)) {
    add_word(flags, *word);
    if (g_strv_contains(takes_next, *word) && word[1]) add_word(flags, *++word);
  } else if (translations[row].kind == REFUSED) {
    die("cannot honour nvcc's %s: %s", *word, translations[row].clang);
  } else if (translations[row].kind == SWITCH) {
    add_words(flags, translations[row].clang);
  } else {
    if (!has_value && !word[1]) die("%s needs a value", *word);
    g_autofree char *flag = g_strndup(*word, strcspn(*word, "="));
    translate_value(flags, row, flag, has_value ? bare + strlen(name) + 1 : *++word, depth);
  }
  return word;
}

static void read_words(Flags *flags, char **words, unsigned depth) {
  for (char **word = words; *word; word++) {
    if ((!strcmp(*word, "-o") || !strcmp(*word, "--output-file")) && word[1])
      flags->output = g_strdup(*++word);
    else if (!strcmp(*word, "-dlink") || !strcmp(*word, "--device-link"))
      flags->links_device_only = true;
    else if (**word == '@')
      add_options_file(flags, *word + 1, depth);
    else if (**word == '-')
      word = read_flag(flags, word, depth);
    else
      add_word(flags, *word);
  }
}

Flags read_flags(char **words) {
  Flags flags = {.words = g_ptr_array_new(),
                 .architectures = g_ptr_array_new(),
                 .inputs = g_ptr_array_new(),
                 .host_files = g_ptr_array_new(),
                 .links = true};
  read_words(&flags, words, 0);
  return flags;
}
