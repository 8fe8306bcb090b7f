// Raw counters are summed first and costed once, so a million launches cost little more than
// reading.
#include "results/rows.h"
#include "cli.h"
#include "profile/levels.h"
#include <string.h>

enum { BUILD_KINDS = 2 * BUILD_PTX_LEVEL };

Row *row_new(void) {
  return g_new0(Row, 1);
}

void row_free(Row *row) {
  g_clear_pointer(&row->named, g_array_unref);
  g_clear_pointer(&row->library_functions, g_ptr_array_unref);
  g_clear_pointer(&row->tallies, g_hash_table_unref);
  g_free(row);
}

int64_t row_value(const Row *row, const Column *column) {
  bool overflowed = row->totals.overflowed;
  int64_t value = column_value(column, &row->totals, &overflowed);
  if (overflowed) {
    die("a total of %s exceeds 2^63 - 1, the largest that flopmeter reports",
        row->kernel ? row->kernel->label : "all kernels");
  }
  return value;
}

int64_t row_value_of(const Row *row, const char *column) {
  return row_value(row, find_column(column));
}

bool row_measures(const Row *row, const Column *column) {
  for (unsigned build = 0; build < BUILD_KINDS; build++)
    if (row->builds >> build & 1 && !column_is_measured(column, build))
      return false;
  return row->builds || column_is_measured(column, 0);
}

char *unmeasured_message(const Column *column) {
  const char *cure = "without --level source";
  if (column->traits & WITH_DETAIL)
    cure = "with --detail";
  else if (!(column->traits & AT_OPTIMISED_LEVEL))
    cure = "with --level source";
  return g_strdup_printf("this profile does not have %s; build %s to count it", column->name, cure);
}

static bool lacks_own_launches(const Profile *profile, const Row *row) {
  if (!row->kernel)
    return profile->uncounted->len > 0;
  if (row->process || profile->uncounted->len == 0)
    return false; // A launch is whole in itself.
  g_autofree char *name = demangled(row->kernel->unit->symbol);
  FOR_EACH (Uncounted, kernel, profile->uncounted) {
    if (!strcmp(kernel->name, name))
      return true;
  }
  return false;
}

// The row for no region holds the mixed launches that belong to others.
static bool has_wrong_launches(const Profile *profile, const Row *row) {
  for (unsigned i = 0; row->region && !row->kernel && i < profile->mixed_regions->len; i++) {
    const char *common = profile->mixed_regions->pdata[i];
    if (region_may_lack(row->region, common) || (!*row->region && !*common))
      return true;
  }
  return false;
}

Gaps row_gaps(const Profile *profile, const Row *row, const Column *column) {
  Gaps known = 0;
  if (profile->problems->len > 0)
    known |= GAP_LOST_LAUNCHES;
  if (profile->missing_ranks > 0 && !row->process)
    known |= GAP_MISSING_RANKS;
  if (lacks_own_launches(profile, row))
    known |= GAP_UNCOUNTED_KERNELS;
  if (has_wrong_launches(profile, row))
    known |= GAP_MIXED_REGIONS;
  return find_gaps(&row->totals, known, column);
}

Gaps view_gaps(const Profile *profile, const Row *total, Grouping by, const Column *column) {
  bool shows_regions = by == BY_REGION || by == BY_LAUNCH;
  Gaps mixed = shows_regions && profile->mixed_regions->len > 0 ? GAP_MIXED_REGIONS : 0;
  return row_gaps(profile, total, column) | mixed;
}

const char *row_level(const Row *row) {
  const char *level = NULL;
  for (unsigned build = 0; build < BUILD_KINDS; build++) {
    const char *name = level_names[level_of(build)];
    if (row->builds >> build & 1)
      level = level && level != name ? MIXED : name;
  }
  return level;
}

bool row_has_build(const Row *row, unsigned flag) {
  for (unsigned build = 0; build < BUILD_KINDS; build++)
    if (row->builds >> build & 1 && build & flag)
      return true;
  return false;
}

// They are kept in order; *position is where a missing one would go.
static NamedCount *find_named(const Row *row, Metric metric, const char *label,
                              unsigned *position) {
  *position = 0;
  for (unsigned end = row->named ? row->named->len : 0; *position < end;) {
    unsigned middle = (*position + end) / 2;
    NamedCount *named = AT(NamedCount, row->named, middle);
    int order =
        metric != named->metric ? (int)metric - (int)named->metric : strcmp(label, named->label);
    if (order == 0)
      return named;
    if (order < 0)
      end = middle;
    else
      *position = middle + 1;
  }
  return NULL;
}

int64_t row_named_count(const Row *row, Metric metric, const char *label) {
  const NamedCount *named = find_named(row, metric, label, &(unsigned){0});
  return named ? named->count : 0;
}

static void add_named(Row *row, Metric metric, const char *label, int64_t count) {
  unsigned position;
  NamedCount *named = find_named(row, metric, label, &position);
  if (!row->named)
    row->named = NEW_ARRAY(NamedCount);
  if (named)
    row->totals.overflowed |= __builtin_add_overflow(named->count, count, &named->count);
  else
    g_array_insert_vals(row->named, position, &(NamedCount){metric, label, count}, 1);
}

static void add_cost(void *context, const TableCost *cost, int64_t total) {
  Row *row = context;
  totals_add_cost(&row->totals, cost, total);
  if (cost->metric == METRIC_OPEN_CALLS)
    add_named(row, METRIC_UNKNOWN_OPS, UNCOUNTED_CALL_LABEL, total);
  else if (*cost->label)
    add_named(row, cost->metric, cost->label, total);
}

static void add_tally(void *unit G_GNUC_UNUSED, void *tally, void *context) {
  Row *row = context;
  totals_add_launches(&row->totals, tally, tally_visit(tally, add_cost, row));
}

static void note_group(Row *row, const GroupEntry *entry, const Group *group) {
  const Table *table = group->tally->unit->table;
  row->builds |= 1u << (table->build & ~BUILD_OPEN_WORLD) % BUILD_KINDS;
  if (row->compiler != table->compiler)
    row->compiler =
        row->compiler && strcmp(row->compiler, table->compiler) != 0 ? MIXED : table->compiler;
  row->device = row->device ? row->device : group->device;
  row->nanoseconds += entry->nanoseconds;
  row->lacks_times |= !entry->is_timed;
  if (group->known_launches == 0)
    return;
  Launch launch = group_next_launch(&(Group){.tally = group->tally, .launches = group->launches});
  uint64_t threads = launch.threads[0] * launch.threads[1] * launch.threads[2];
  uint64_t blocks = launch.blocks[0] * launch.blocks[1] * launch.blocks[2];
  if ((double)threads * (double)blocks <= (double)row->block_threads * (double)row->blocks)
    return;
  row->block_threads = threads;
  row->blocks = blocks;
  row->registers = entry->registers;
  row->shared_bytes = entry->shared_bytes;
}

Row *row_of_group(const GroupEntry *entry, Group *group) {
  Row *row = row_new();
  row->kernel = group->kernel;
  row->region = group->region;
  row->process = group->process;
  note_group(row, entry, group);
  add_tally(NULL, group->tally, row);
  return row;
}

// Each process's tallies are costed apart, for the imbalance, and then kept for splitting.
typedef struct {
  Row *row;
  GHashTable *of_process;
} Gathering;

static GHashTable *new_tallies(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tally_free);
}

static void merge_tally(void *unit, void *tally, void *tallies) {
  Tally *sum = g_hash_table_lookup(tallies, unit);
  if (!sum) {
    sum = tally_new(unit);
    g_hash_table_insert(tallies, unit, sum);
  }
  if (!sum || !tally_merge(sum, tally))
    die("out of memory");
}

static void end_process(void *key G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED) {
  Gathering *gathering = value;
  Row *row = gathering->row;
  int64_t flops = row_value_of(row, "flops");
  int64_t threads = row->totals.threads;
  g_hash_table_foreach(gathering->of_process, add_tally, row);
  g_hash_table_foreach(gathering->of_process, merge_tally, row->tallies);
  g_hash_table_remove_all(gathering->of_process);
  row->most_flops = MAX(row->most_flops, (double)row_value_of(row, "flops") - (double)flops);
  row->most_threads = MAX(row->most_threads, (double)row->totals.threads - (double)threads);
}

static void free_gathering(void *gathering) {
  g_hash_table_unref(((Gathering *)gathering)->of_process);
  g_free(gathering);
}

enum { BY_NOTHING = -1 };

static void add_to_row(GHashTable *by_key, GPtrArray *rows, const void *key, int by,
                       const GroupEntry *entry, const Group *group) {
  Gathering *gathering = g_hash_table_lookup(by_key, key);
  if (!gathering) {
    Row like = {.kernel = by == BY_KERNEL ? key : NULL,
                .process = by == BY_RANK ? key : NULL,
                .region = by == BY_REGION ? key : NULL,
                .tallies = new_tallies()};
    gathering =
        g_memdup2(&(Gathering){g_memdup2(&like, sizeof like), new_tallies()}, sizeof *gathering);
    g_hash_table_insert(by_key, (void *)key, gathering);
    g_ptr_array_add(rows, gathering->row);
  }
  note_group(gathering->row, entry, group);
  merge_tally((void *)group->tally->unit, group->tally, gathering->of_process);
}

static GPtrArray *gather(Profile *profile, int by) {
  GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(NULL, NULL, NULL, free_gathering);
  FOR_EACH (GroupEntry, entry, profile->groups) {
    g_auto(Group) group = {0};
    group_decode(profile, entry, &group);
    const void *key = NULL;
    if (by == BY_KERNEL)
      key = group.kernel;
    else if (by == BY_RANK)
      key = group.process;
    if (by != BY_REGION)
      add_to_row(by_key, rows, key, by, entry, &group);
    else if (!*group.region)
      add_to_row(by_key, rows, "", by, entry, &group);
    // A region includes those inside it.
    for (const char *end = group.region; by == BY_REGION && *end;) {
      end += 1 + strcspn(end + 1, "/");
      g_autofree char *path = g_strndup(group.region, end - group.region);
      add_to_row(by_key, rows, g_intern_string(path), by, entry, &group);
    }
    if (entry == AT(GroupEntry, profile->groups, profile->groups->len - 1) ||
        entry[1].process != entry->process) {
      g_hash_table_foreach(by_key, end_process, NULL);
    }
  }
  return rows;
}

static int compare_rows(const void *left, const void *right, void *grouping) {
  const Row *a = *(Row *const *)left;
  const Row *b = *(Row *const *)right;
  Grouping by = GPOINTER_TO_INT(grouping);
  if (by == BY_REGION)
    return strcmp(a->region, b->region);
  if (by == BY_RANK) {
    return (a->process->identity.rank > b->process->identity.rank) -
           (a->process->identity.rank < b->process->identity.rank);
  }
  if (by == BY_LINE) {
    return strcmp(a->place.file, b->place.file)
               ? strcmp(a->place.file, b->place.file)
               : (a->place.line > b->place.line) - (a->place.line < b->place.line);
  }
  if (row_is_timed(a) != row_is_timed(b))
    return row_is_timed(a) ? -1 : 1;
  if (row_is_timed(a) && a->nanoseconds != b->nanoseconds)
    return a->nanoseconds > b->nanoseconds ? -1 : 1;
  static const char *const keys[] = {"flops", "global_bytes", "int_ops"};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    if (row_value_of(a, keys[i]) != row_value_of(b, keys[i]))
      return row_value_of(a, keys[i]) > row_value_of(b, keys[i]) ? -1 : 1;
  return strcmp(a->kernel->label, b->kernel->label);
}

typedef struct {
  const Row *whole;
  Grouping by;
  GPtrArray *rows;
  GHashTable *by_key;
} Splitting;

static void add_to_part(void *context, const TableCost *cost, int64_t total) {
  Splitting *splitting = context;
  TablePlace place = *cost->place;
  // Calls and the indirect callees that answer them are at different places, and only their
  // difference matters.
  if (cost->metric == METRIC_OPEN_CALLS)
    place = (TablePlace){"", "", "", 0};
  if (cost->metric == METRIC_OPEN_CALLS && splitting->whole->totals.metrics[METRIC_OPEN_CALLS] == 0)
    return;
  if (splitting->by == BY_FUNCTION) {
    place =
        (TablePlace){"", *place.library_function ? place.library_function : place.function, "", 0};
  }
  char *key = g_strdup_printf("%u %s", place.line, *place.file ? place.file : place.function);
  Row *row = g_hash_table_lookup(splitting->by_key, key);
  if (!row) {
    const Row *whole = splitting->whole;
    row = g_memdup2(&(Row){.kernel = whole->kernel,
                           .place = place,
                           .library_functions = g_ptr_array_new(),
                           .builds = whole->builds,
                           .compiler = whole->compiler,
                           .device = whole->device,
                           .totals = {.unbalanced = whole->totals.unbalanced,
                                      .overlapped = whole->totals.overlapped},
                           .lacks_times = true},
                    sizeof *row);
    g_ptr_array_add(splitting->rows, row);
  }
  g_hash_table_insert(splitting->by_key, key, row);
  if (*place.library_function &&
      !g_ptr_array_find_with_equal_func(row->library_functions, place.library_function, g_str_equal,
                                        NULL)) {
    g_ptr_array_add(row->library_functions, (char *)place.library_function);
  }
  add_cost(row, cost, total);
}

static void split_tally(void *unit G_GNUC_UNUSED, void *tally, void *splitting) {
  tally_visit(tally, add_to_part, splitting);
}

GPtrArray *split_row(const Row *kernel, Grouping by) {
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Splitting splitting = {kernel, by, g_ptr_array_new_with_free_func((GDestroyNotify)row_free),
                         by_key};
  g_hash_table_foreach(kernel->tallies, split_tally, &splitting);
  g_ptr_array_sort_with_data(splitting.rows, compare_rows, GINT_TO_POINTER(by));
  return splitting.rows;
}

GPtrArray *gather_rows(Profile *profile, Grouping by) {
  Grouping first = by == BY_LINE || by == BY_FUNCTION ? BY_KERNEL : by;
  g_autoptr(GPtrArray) rows = gather(profile, (int)first);
  g_ptr_array_sort_with_data(rows, compare_rows, GINT_TO_POINTER(first));
  if (first == by)
    return g_steal_pointer(&rows);
  GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
  for (unsigned i = 0; i < rows->len; i++)
    g_ptr_array_extend_and_steal(parts, split_row(rows->pdata[i], by));
  return parts;
}

Row *total_row(Profile *profile) {
  g_autoptr(GPtrArray) rows = gather(profile, BY_NOTHING);
  return rows->len > 0 ? g_ptr_array_steal_index(rows, 0) : row_new();
}
