// Every other word is left as it is. So is a file of options, unless something in it has to change.
#include "build/nvcc_flags.h"
#include "build/word_lists.h"
#include <string.h>

typedef enum {
  OTHER,
  ARCHITECTURE,
  CUDART,
  LIBRARY,
  OPTIONS_FILE,
  PTXAS_FLAGS,
  FOREIGN_VALUE, // The next word may look like one of these flags.
  LINES,         // This and the rest take no value.
  LINK_TIME_OPTIMISATION,
  NO_PROFILE, // The profile is what puts the counters in.
  DEVICE_ONLY
} Kind;

// clang-format off
static const struct {
  const char *brief, *full;
  Kind kind;
} known[] = {
    {"arch", "gpu-architecture", ARCHITECTURE}, {"code", "gpu-code", ARCHITECTURE},
    {"gencode", "generate-code", ARCHITECTURE},
    {"cudart", "cudart", CUDART}, {"l", "library", LIBRARY}, {"optf", "options-file", OPTIONS_FILE},
    {"Xptxas", "ptxas-options", PTXAS_FLAGS},
    {"Xcompiler", "compiler-options", FOREIGN_VALUE}, {"Xlinker", "linker-options", FOREIGN_VALUE},
    {"Xnvlink", "nvlink-options", FOREIGN_VALUE}, {"o", "output-file", FOREIGN_VALUE},
    {"G", "device-debug", LINES}, {"lineinfo", "generate-line-info", LINES},
    {"dlto", "dlink-time-opt", LINK_TIME_OPTIMISATION},
    {"noprof", "dont-use-profile", NO_PROFILE},
    {"ptx", "ptx", DEVICE_ONLY}, {"cubin", "cubin", DEVICE_ONLY}, {"fatbin", "fatbin", DEVICE_ONLY},
};

// clang-format on

static Kind kind_of(const char *word) {
  const char *bare = word + strspn(word, "-");
  g_autofree char *name = g_strndup(bare, strcspn(bare, "="));
  for (size_t i = 0; word[0] == '-' && i < G_N_ELEMENTS(known); i++)
    if (!strcmp(name, known[i].brief) || !strcmp(name, known[i].full))
      return known[i].kind;
  return OTHER;
}

static bool read_words(NvccFlags *flags, char **words, unsigned depth);

// Returns whether they changed. If not, they are left for nvcc to find where they are.
static bool read_stored_words(NvccFlags *flags, char **words, unsigned depth) {
  unsigned before = flags->words->len;
  bool has_changed = words && read_words(flags, words, depth);
  if (!has_changed)
    g_ptr_array_set_size(flags->words, (int)before);
  return has_changed;
}

static bool read_options_files(NvccFlags *flags, const char *list, unsigned depth) {
  bool has_changed = false;
  for (char **path = g_strsplit(list, ",", 0); *path; path++) {
    if (read_stored_words(flags, read_word_file(*path, depth), depth + 1))
      has_changed = true;
    else
      g_ptr_array_add(flags->words, g_strconcat("--options-file=", *path, NULL));
  }
  return has_changed;
}

// What the flag's value becomes. NULL drops the flag.
static const char *read_value(NvccFlags *flags, Kind kind, const char *value) {
  if (kind == PTXAS_FLAGS) {
    for (char **flag = split_flags(value); *flag; flag++)
      if (**flag)
        g_ptr_array_add(flags->ptxas_flags, *flag);
  }
  if (kind == ARCHITECTURE) {
    flags->names_gpus = true;
    value = raise_old_architectures(value);
    add_named_architectures(flags->architectures, value);
  }
  bool is_for_gpu = kind == ARCHITECTURE || kind == CUDART ||
                    (kind == LIBRARY && links_cudart(g_strconcat("-l", value, NULL)));
  return flags->is_for_cpu && is_for_gpu ? NULL : value;
}

static bool read_plain_word(NvccFlags *flags, char *word, Kind kind) {
  flags->has_lines |= kind == LINES;
  flags->makes_no_host_code |= kind == DEVICE_ONLY;
  if (g_regex_match_simple("^[^-].*\\.(ptx|cubin|fatbin)$", word, G_REGEX_RAW, 0))
    g_ptr_array_add(flags->device_inputs, word);
  if (flags->is_for_cpu && kind == LINK_TIME_OPTIMISATION)
    tell("warning: the CPU device needs PTX, so this builds and counts the code without %s", word);
  if (kind == NO_PROFILE)
    return true;
  if (flags->is_for_cpu && (kind == LINK_TIME_OPTIMISATION || links_cudart(word)))
    return true;
  g_ptr_array_add(flags->words, word);
  return false;
}

// Returns whether any changed.
static bool read_words(NvccFlags *flags, char **words, unsigned depth) {
  bool has_changed = false;
  for (; *words; words++) {
    Kind kind = kind_of(*words);
    const char *equals = strchr(*words, '=');
    if (kind == OTHER || kind >= LINES || (!equals && !words[1])) {
      has_changed |= read_plain_word(flags, *words, kind);
      continue;
    }
    char *flag = g_strndup(*words, strcspn(*words, "="));
    const char *value = equals ? equals + 1 : *++words;
    if (kind == OPTIONS_FILE) {
      has_changed |= read_options_files(flags, value, depth);
      continue;
    }
    const char *kept = read_value(flags, kind, value);
    has_changed |= g_strcmp0(kept, value) != 0;
    if (kept && !equals)
      g_ptr_array_add(flags->words, flag);
    if (kept)
      g_ptr_array_add(flags->words, equals ? g_strconcat(flag, "=", kept, NULL) : (char *)kept);
  }
  return has_changed;
}

static void read_variable(NvccFlags *flags, const char *name) {
  if (g_getenv(name) && read_stored_words(flags, split_words(g_getenv(name), name), 0))
    g_unsetenv(name);
}

NvccFlags read_nvcc_flags(char **words, bool is_for_cpu) {
  NvccFlags flags = {is_for_cpu, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                     g_ptr_array_new()};
  read_variable(&flags, "NVCC_PREPEND_FLAGS");
  read_words(&flags, words, 0);
  read_variable(&flags, "NVCC_APPEND_FLAGS");
  return flags;
}
