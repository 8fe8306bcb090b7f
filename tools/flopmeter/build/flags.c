// nvcc's flags are translated through one table. Anything that it does not list goes to clang as it
// is, and clang names what it does not know.
#include "build/flags.h"
#include "build/macros.h"
#include "build/word_lists.h"
#include <string.h>

typedef enum {
  SWITCH,  // No value: becomes the words in `clang`.
  VALUE,   // A list: each item follows `clang` as a word of its own,
  JOINED,  // or joined to it.
  PATHS,   // A list of files or folders, each of which follows `clang`.
  MACROS,  // A list of definitions.
  HOST,    // A list of flags for host code, each joined to `clang`.
  MATHS,   // True or false, for the setting of the same name.
  DROPPED, // A value that makes no difference here.
  CHOICE,  // A value, which is looked up again as name=value.
  LANGUAGE,
  ARCHITECTURE,
  OPTIONS_FILE,
  REFUSED // `clang` says why.
} Kind;

#define FORWARDS_TO_HOST "forward-unknown-to-host-compiler"
#define NO_SUCH_STEP "clang has no such step"

// clang-format off
static const struct {
  const char *brief, *full; // nvcc accepts either after one dash or two.
  Kind kind;
  const char *clang;
} translations[] = {
    {"arch", "gpu-architecture", ARCHITECTURE}, {"code", "gpu-code", ARCHITECTURE},
    {"gencode", "generate-code", ARCHITECTURE}, {"cuda-gpu-arch", "offload-arch", ARCHITECTURE},
    {"Xcompiler", "compiler-options", HOST, ""}, {"Xptxas", "ptxas-options", VALUE, "-Xcuda-ptxas"},
    {"Xlinker", "linker-options", VALUE, "-Xlinker"},
    {"maxrregcount", NULL, JOINED, "-Xcuda-ptxas --maxrregcount="},
    {"std", NULL, JOINED, "-std="}, {"optimize", NULL, HOST, "-O"},
    {"D", "define-macro", MACROS}, {"U", "undefine-macro", JOINED, "-U"}, {"l", "library", JOINED, "-l"},
    {"I", "include-path", PATHS, "-I"}, {"isystem", "system-include", PATHS, "-isystem"},
    {"L", "library-path", PATHS, "-L"}, {"include", "pre-include", PATHS, "-include"},
    {"optf", "options-file", OPTIONS_FILE},
    {"rdc", "relocatable-device-code", CHOICE}, {"rdc=true", NULL, SWITCH, "-fgpu-rdc"},
    {"rdc=false", NULL, SWITCH, ""},
    {"dc", "device-c", SWITCH, "-fgpu-rdc -c"}, {"dw", "device-w", SWITCH, "-c"},
    {"compile", NULL, SWITCH, "-c"}, {"ptx", NULL, SWITCH, "--cuda-device-only -S"},
    {"cubin", NULL, SWITCH, "--cuda-device-only -c"},
    {"use_fast_math", NULL, MATHS}, {"ftz", NULL, MATHS}, {"fmad", NULL, MATHS},
    {"prec-div", NULL, MATHS}, {"prec-sqrt", NULL, MATHS},
    {"default-stream", NULL, CHOICE}, {"default-stream=legacy", NULL, SWITCH, ""},
    {"default-stream=per-thread", NULL, SWITCH, "-fgpu-default-stream=per-thread -DCUDA_API_PER_THREAD_DEFAULT_STREAM"},
    {"cudart", NULL, CHOICE}, {"cudart=shared", NULL, SWITCH, ""}, {"cudart=static", NULL, SWITCH, ""},
    {"cudart=none", NULL, SWITCH, ""},
    {"x", NULL, LANGUAGE},
    {"Werror=all-warnings", NULL, SWITCH, "-Werror"},
    {"lineinfo", "generate-line-info", SWITCH, ""}, // Always on.
    {"G", "device-debug", SWITCH, "-g -Xarch_device -O0 -D__CUDACC_DEBUG__"}, {"debug", NULL, SWITCH, "-g"},
    {"res-usage", "resource-usage", SWITCH, "-Xcuda-ptxas -v"}, {"keep", NULL, SWITCH, "-save-temps"},
    {"disable-warnings", NULL, SWITCH, "-w"},
    // Clang always allows these two.
    {"expt-relaxed-constexpr", NULL, SWITCH, "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"extended-lambda", "expt-extended-lambda", SWITCH, "-D__CUDACC_EXTENDED_LAMBDA__"},
    {FORWARDS_TO_HOST, "forward-unknown-opts", SWITCH, ""},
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
    "-I", "-L", "-MF", "-MQ", "-MT", "-Xarch_device", "-Xarch_host", "-Xclang", "-Xcuda-ptxas", "-Xlinker",
    "-Xpreprocessor", "-idirafter", "-include", "-iquote", "-isystem", "-mllvm", "-z", NULL};
// clang-format on

bool is_source(const char *word) {
  return word[0] != '-' && g_regex_match_simple("\\.(cu|cpp|cc|cxx|c)$", word, G_REGEX_RAW, 0);
}

static void read_words(Flags *flags, char **words, unsigned depth);

static void add_input(Flags *flags, char *path) {
  g_ptr_array_add(flags->inputs, path);
  if (is_source(path) && !g_str_has_suffix(path, ".cu") && !flags->forces_language)
    g_ptr_array_add(flags->host_files, path);
}

static void add_word(Flags *flags, const char *word) {
  static const char *const stops_early[] = {
      "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--cuda-device-only", NULL};
  if (!*word)
    return;
  const char *before = flags->words->len > 0 ? flags->words->pdata[flags->words->len - 1] : "";
  char *copy = g_strdup(word);
  g_ptr_array_add(flags->words, copy);
  if (g_strv_contains(takes_next, before))
    return;
  flags->links &= !g_strv_contains(stops_early, word);
  flags->has_optimisation |= g_str_has_prefix(word, "-O");
  flags->has_debug_info |= g_regex_match_simple("^-g([0-3]|gdb.*|dwarf.*|line-.*)?$", word, 0, 0);
  flags->has_cudart |= g_str_has_prefix(word, "-lcudart");
  flags->has_clang_fast_maths |= !strcmp(word, "-ffast-math") || !strcmp(word, "-Ofast");
  flags->checks_control_flow |= g_str_has_prefix(word, "-fsanitize=") && strstr(word, "cfi");
  flags->relocatable |= !strcmp(word, "-fgpu-rdc");
  flags->forces_language |= g_str_has_prefix(word, "-x");
  if (g_str_has_prefix(word, "--cuda-path="))
    flags->toolkit = strchr(copy, '=') + 1;
  if (word[0] != '-' || !word[1])
    add_input(flags, copy);
}

static void add_words(Flags *flags, const char *spaced) {
  g_auto(GStrv) words = g_strsplit(spaced, " ", 0);
  for (char **word = words; *word; word++)
    add_word(flags, *word);
}

// Whether a flag says how code is to be generated. Both sides need those that say what the source
// means, since they must agree on types and macros.
static bool shapes_code(const char *word) {
  return g_regex_match_simple("^-[fgO]", word, G_REGEX_RAW, 0) &&
         !g_regex_match_simple(
             "^-f(no-)?(openmp|(un)?signed-char|short-|pack-struct|char8_t|rtti|"
             "exceptions|permissive|ms-|declspec|template-|constexpr-|bracket-|"
             "coroutines|operator-names|access-control|aligned-|sized-|"
             "diagnostics-|color-|error-limit|.*prefix-map|gpu-|cuda-|syntax-only)",
             word, G_REGEX_RAW, 0);
}

static void add_host_word(Flags *flags, const char *word) {
  if (shapes_code(word))
    add_word(flags, "-Xarch_host");
  add_word(flags, word);
}

static void add_paths(Flags *flags, const char *flag, const char *list) {
  g_auto(GStrv) paths = g_strsplit(list, ",", g_file_test(list, G_FILE_TEST_EXISTS) ? 1 : 0);
  for (char **path = paths; *path; path++) {
    if (!**path)
      continue;
    add_word(flags, flag);
    add_word(flags, *path);
  }
}

static void add_macros(Flags *flags, const char *list) {
  g_autoptr(GPtrArray) definitions = split_definitions(list);
  for (unsigned i = 0; i < definitions->len; i++) {
    g_autofree char *word = definition_flag(definitions->pdata[i]);
    add_word(flags, word);
  }
}

static void set_maths(Maths *maths, const char *name, const char *flag, const char *value) {
  if (strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
    die("%s cannot be '%s'", flag, value);
  Setting setting = !strcmp(value, "true") ? SETTING_ON : SETTING_OFF;
  if (!strcmp(name, "ftz"))
    maths->flushes_denormals = setting;
  if (!strcmp(name, "fmad"))
    maths->fuses = setting;
  if (!strcmp(name, "prec-div"))
    maths->divides_precisely = setting;
  if (!strcmp(name, "prec-sqrt"))
    maths->roots_precisely = setting;
}

static void read_architectures(Flags *flags, const char *flag, const char *value) {
  // As with nvcc, -arch asks for PTX too, and -gencode and -code do if they name it as code.
  bool is_arch =
      g_str_has_suffix(flag, "-architecture") || !strcmp(flag + strspn(flag, "-"), "arch");
  const char *code = strstr(value, "code=") ? strstr(value, "code=") : value;
  flags->wants_later_gpus |=
      is_arch ? strcmp(value, "native") != 0 : strstr(code, "compute_") != NULL;
  flags->names_gpus = true;
  if (!strcmp(value, "native") || g_str_has_prefix(value, "all"))
    return;
  if (strstr(value, "lto_")) {
    die("cannot honour %s %s: counters cannot follow link-time optimisation of device code", flag,
        value);
  }
  g_autofree char *raised = raise_old_architectures(value);
  if (!add_named_architectures(flags->architectures, raised))
    die("%s %s names no GPU; write it as in -arch=sm_80", flag, value);
}

static void add_options_file(Flags *flags, const char *path, unsigned depth) {
  g_auto(GStrv) words = read_word_file(path, depth);
  if (words)
    read_words(flags, words, depth + 1);
}

static size_t find_translation(const char *name) {
  size_t row = 0;
  while (row < G_N_ELEMENTS(translations) && strcmp(translations[row].brief, name) != 0 &&
         g_strcmp0(translations[row].full, name) != 0) {
    row++;
  }
  return row;
}

static void translate_list(Flags *flags, size_t row, const char *list) {
  const char *clang = translations[row].clang;
  g_auto(GStrv) items = split_flags(list);
  for (char **item = items; *item; item++) {
    if (!**item)
      continue;
    g_autofree char *joined = g_strconcat(clang, *item, NULL);
    if (translations[row].kind == VALUE) {
      add_word(flags, clang);
      add_word(flags, *item);
    } else if (translations[row].kind == HOST) {
      add_host_word(flags, joined);
    } else {
      add_words(flags, joined);
    }
  }
}

static void translate_value(Flags *flags, size_t row, const char *flag, const char *value,
                            unsigned depth) {
  g_autofree char *chosen = g_strconcat(translations[row].brief, "=", value, NULL);
  g_autofree char *language = g_strconcat("-x", value, NULL);
  switch (translations[row].kind) {
  case ARCHITECTURE:
    read_architectures(flags, flag, value);
    break;
  case OPTIONS_FILE:
    add_options_file(flags, value, depth);
    break;
  case PATHS:
    add_paths(flags, translations[row].clang, value);
    break;
  case MACROS:
    add_macros(flags, value);
    break;
  case MATHS:
    set_maths(&flags->maths, translations[row].brief, flag, value);
    break;
  case LANGUAGE:
    if (!strcmp(value, "cu"))
      flags->all_is_cuda = true;
    else
      add_word(flags, language);
    break;
  case CHOICE:
    if (find_translation(chosen) == G_N_ELEMENTS(translations))
      die("%s cannot be '%s'", flag, value);
    add_words(flags, translations[find_translation(chosen)].clang);
    break;
  case VALUE:
  case JOINED:
  case HOST:
    translate_list(flags, row, value);
    break;
  default:
    break;
  }
}

// Returns the last word that it used.
static char **read_unlisted_flag(Flags *flags, char **word, unsigned depth) {
  const char letter[] = {(*word)[1], '\0'};
  bool keeps_optimising = !strcmp(*word, "-O2") || !strcmp(*word, "-O3");
  if (*letter && strchr("DUIlL", *letter)) // As in -DN=4.
    translate_value(flags, find_translation(letter), *word, *word + 2, depth);
  else if (flags->forwards_to_host && !keeps_optimising)
    add_host_word(flags, *word);
  else
    add_word(flags, *word);
  if (g_strv_contains(takes_next, *word) && word[1])
    add_word(flags, *++word);
  return word;
}

// Returns the last word that it used.
static char **read_flag(Flags *flags, char **word, unsigned depth) {
  const char *bare = *word + strspn(*word, "-");
  g_autofree char *name = g_strndup(bare, strcspn(bare, "="));
  size_t row = find_translation(!strcmp(name, "Werror") ? bare : name);
  bool has_value = bare[strlen(name)] == '=';
  if (row == G_N_ELEMENTS(translations))
    return read_unlisted_flag(flags, word, depth);
  if (translations[row].kind == REFUSED)
    die("cannot honour nvcc's %s: %s", *word, translations[row].clang);
  if (!strcmp(name, "use_fast_math")) {
    flags->maths.is_fast = true;
  } else if (translations[row].kind == SWITCH) {
    flags->forwards_to_host |= !strcmp(translations[row].brief, FORWARDS_TO_HOST);
    add_words(flags, translations[row].clang);
  } else {
    if (!has_value && !word[1])
      die("%s needs a value", *word);
    g_autofree char *flag = g_strndup(*word, strcspn(*word, "="));
    translate_value(flags, row, flag, has_value ? bare + strlen(name) + 1 : *++word, depth);
  }
  return word;
}

static void read_words(Flags *flags, char **words, unsigned depth) {
  for (char **word = words; *word; word++)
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

// nvcc's -x is for all sources, wherever it stands. Clang's is for the files after it.
static void mark_sources_as_cuda(Flags *flags) {
  for (unsigned i = 0; i < flags->inputs->len; i++) {
    const char *path = flags->inputs->pdata[i];
    unsigned position;
    bool is_binary = g_regex_match_simple("\\.(o|a|so[.0-9]*)$", path, G_REGEX_RAW, 0);
    if (g_ptr_array_find(flags->words, path, &position))
      g_ptr_array_insert(flags->words, (int)position, is_binary ? "-xnone" : "-xcuda");
  }
  g_ptr_array_set_size(flags->host_files, 0);
}

Flags read_flags(char **words) {
  Flags flags = {.words = g_ptr_array_new(),
                 .architectures = g_ptr_array_new(),
                 .inputs = g_ptr_array_new(),
                 .host_files = g_ptr_array_new(),
                 .links = true};
  read_words(&flags, words, 0);
  if (flags.all_is_cuda)
    mark_sources_as_cuda(&flags);
  return flags;
}
