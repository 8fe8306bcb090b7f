// A folder holds the profiles of many runs, and a pattern easily takes in too many. Their sum would
// be a wrong total that looks right, so it is refused.
#include "cli.h"
#include "results/profile.h"
#include <string.h>

static bool is_previous(const Process *process) {
  return g_str_has_suffix(process->path, PREVIOUS_SUFFIX);
}

// A rank may lack a mark that another has, so only two values of one name show a difference.
static bool marks_differ(const char *first, const char *second) {
  if (!strcmp(first, second))
    return false;
  g_auto(GStrv) marks = g_strsplit(first, "\n", 0);
  g_auto(GStrv) others = g_strsplit(second, "\n", 0);
  for (char **mark = marks; *mark; mark++) {
    for (char **other = others; **mark && *other; other++)
      if (!strncmp(*mark, *other, strcspn(*mark, "=") + 1) && strcmp(*mark, *other) != 0)
        return true;
  }
  return false;
}

// Where the launcher names no job: a rank that had ended before another began, and whose file has
// been replaced less often, was left behind by an earlier job.
static bool was_left_behind(const Process *stale, const Process *fresh) {
  return !*stale->identity.job && stale->end && stale->end < fresh->identity.start &&
         stale->identity.generation < fresh->identity.generation;
}

// Returns NULL, or how it shows that they are of different jobs. Programs that ran by themselves
// are summed if the user says so.
static const char *find_difference(const Process *a, const Process *b) {
  if (is_previous(a) != is_previous(b))
    return "one of them is a previous run's";
  if (a->identity.ranks != b->identity.ranks)
    return "their numbers of ranks differ";
  if (a->identity.ranks <= 1)
    return NULL;
  if (marks_differ(a->identity.job, b->identity.job))
    return "their launcher gave them different ids";
  if (a->identity.rank == b->identity.rank)
    return *a->identity.job && *b->identity.job ? NULL : "they have the same rank";
  return was_left_behind(a, b) || was_left_behind(b, a) ? "one is left from an earlier run" : NULL;
}

static void require_one_job(const Process *a, const Process *b) {
  const char *difference = a && a != b ? find_difference(a, b) : NULL;
  if (difference) {
    die("%s and %s are of different jobs: %s. Give the profiles of one job only", a->path, b->path,
        difference);
  }
}

static void refuse_copies(const Profile *profile) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (unsigned i = 0; i < profile->processes->len; i++) {
    Process *process = profile->processes->pdata[i];
    const Identity *identity = &process->identity;
    char *key = g_strdup_printf("%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, identity->host,
                                identity->pid, identity->start);
    const Process *earlier = g_hash_table_lookup(seen, key);
    if (earlier) {
      die("%s and %s are profiles of the same process; give only one", earlier->path,
          process->path);
    }
    g_hash_table_insert(seen, key, process);
  }
}

void check_one_job(Profile *profile) {
  refuse_copies(profile);
  const GPtrArray *processes = profile->processes;
  const Process *newest = processes->pdata[0];
  for (unsigned i = 0; i < processes->len; i++)
    if (((Process *)processes->pdata[i])->identity.start > newest->identity.start)
      newest = processes->pdata[i];

  g_autoptr(GHashTable) by_rank = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (unsigned i = 0; i < processes->len; i++) {
    Process *process = processes->pdata[i];
    require_one_job(newest, process);
    require_one_job(g_hash_table_lookup(by_rank, &process->identity.rank), process);
    g_hash_table_insert(by_rank, &process->identity.rank, process);
  }
  uint64_t present = g_hash_table_size(by_rank);
  profile->missing_ranks = MAX(newest->identity.ranks, present) - present;
}
