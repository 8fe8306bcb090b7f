// The merged profile as a whole: making it, checking that its parts fit, and freeing it.
#include "results/profile.h"
#include "cli.h"
#include <string.h>

static void free_process(void *data) {
  Process *process = data;
  g_free(process->path);
  g_bytes_unref(process->bytes);
  g_array_unref(process->devices);
  g_ptr_array_unref(process->tables);
  g_ptr_array_unref(process->regions);
  g_free(process);
}

static void free_kernel(void *kernel) {
  g_free(((Kernel *)kernel)->label);
  g_free(kernel);
}

Profile *profile_new(void) {
  Profile *profile = g_new(Profile, 1);
  *profile = (Profile){
      .processes = g_ptr_array_new_with_free_func(free_process),
      .kernels = g_ptr_array_new_with_free_func(free_kernel),
      .groups = NEW_ARRAY(GroupEntry),
      .problems = g_ptr_array_new_with_free_func(g_free),
      .time_notes = g_ptr_array_new_with_free_func(g_free),
      .mixed_regions = g_ptr_array_new_with_free_func(g_free),
      .uncounted = NEW_ARRAY(Uncounted),
      .tables = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                      (GDestroyNotify)table_free),
      .kernels_by_name =
          g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
      .kernels_by_unit = g_hash_table_new(NULL, NULL)};
  return profile;
}

void profile_free(Profile *profile) {
  FOR_EACH (Uncounted, kernel, profile->uncounted) {
    g_free(kernel->name);
  }
  GPtrArray *lists[] = {profile->processes, profile->kernels, profile->problems,
                        profile->time_notes, profile->mixed_regions};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    g_ptr_array_unref(lists[i]);
  g_array_unref(profile->groups);
  g_array_unref(profile->uncounted);
  g_hash_table_unref(profile->kernels_by_name);
  g_hash_table_unref(profile->kernels_by_unit);
  g_hash_table_unref(profile->tables);
  g_free(profile);
}

static char *label_of(const Profile *profile, const Kernel *kernel) {
  const GPtrArray *namesakes = g_hash_table_lookup(profile->kernels_by_name, kernel->unit->name);
  if (namesakes->len == 1)
    return g_utf8_make_valid(kernel->unit->name, -1);
  const char *source = kernel->unit->table->source;
  const char *brief = strrchr(source, '/') ? strrchr(source, '/') : source;
  bool is_enough = true;
  for (unsigned i = 0; i < namesakes->len; i++) {
    is_enough &= namesakes->pdata[i] == kernel ||
                 !g_str_has_suffix(((Kernel *)namesakes->pdata[i])->unit->table->source, brief);
  }
  g_autofree char *label =
      g_strdup_printf("%s [%s]", kernel->unit->name, is_enough ? brief + (*brief == '/') : source);
  return g_utf8_make_valid(label, -1);
}

static int slower_first(const void *left, const void *right) {
  uint64_t a = ((const Uncounted *)left)->nanoseconds;
  uint64_t b = ((const Uncounted *)right)->nanoseconds;
  return (a < b) - (a > b);
}

void profile_finish(Profile *profile) {
  for (unsigned i = 0; i < profile->kernels->len; i++)
    ((Kernel *)profile->kernels->pdata[i])->label = label_of(profile, profile->kernels->pdata[i]);
  g_array_sort(profile->uncounted, slower_first);
}

Profile *profile_open(char **paths) {
  if (!*paths)
    die("no profile was given; 'flopmeter run' makes one, and prints its name");
  Profile *profile = profile_new();
  for (; *paths; paths++) {
    g_autoptr(GError) error = NULL;
    char *contents;
    size_t size;
    if (!g_file_get_contents(*paths, &contents, &size, &error)) {
      die("%s. Give the path of a profile that 'flopmeter run' or a counted program wrote",
          error->message);
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(contents, size);
    const char *problem = profile_add(profile, *paths, bytes);
    if (problem)
      die("%s", problem);
  }
  check_one_job(profile);
  profile_finish(profile);
  return profile;
}

// Demanglers and people differ in where they put blanks.
static bool same_but_for_blanks(const char *a, const char *b) {
  for (;; a++, b++) {
    a += strspn(a, " ");
    b += strspn(b, " ");
    if (*a != *b || !*a)
      return *a == *b;
  }
}

bool kernel_matches(const Kernel *kernel, const char *name) {
  bool is_pattern = !strchr(name, '(') && !strchr(name, '<');
  return same_but_for_blanks(kernel->label, name) || !strcmp(kernel->unit->symbol, name) ||
         kernel_is_named(kernel->unit->name, name) ||
         (is_pattern && g_pattern_match_simple(name, kernel->label));
}

char *no_such_kernel(const Profile *profile, const char *name) {
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  for (unsigned i = 0; i < profile->kernels->len; i++)
    g_ptr_array_add(labels, ((Kernel *)profile->kernels->pdata[i])->label);
  if (labels->len == 0)
    return g_strdup_printf("no kernel is named '%s': the profile has no counted kernels", name);
  g_autofree char *nearest = nearest_names(name, labels);
  return g_strdup_printf("no kernel is named '%s'; the nearest are %s", name, nearest);
}
