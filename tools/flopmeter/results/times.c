// A kernel's groups and its timings are both in the order of time, so they are walked side by side.
// Grid ids settle the order within a group, and tell apart kernels that share a name.
#include "results/times.h"
#include "cli.h"
#include <stdlib.h>
#include <string.h>

enum { LOOK_AHEAD = 4096 };

static uint64_t queue_key(uint64_t symbol, uint64_t device) {
  return symbol << 16 | (uint16_t)device;
}

static int compare_timings(const void *left, const void *right) {
  const Timing *a = left;
  const Timing *b = right;
  uint64_t first = queue_key(a->symbol, a->device);
  uint64_t second = queue_key(b->symbol, b->device);
  if (first == second) {
    first = a->start;
    second = b->start;
  }
  return (first > second) - (first < second);
}

void add_uncounted(Profile *profile, const char *symbol, uint64_t launches, uint64_t nanoseconds) {
  g_autofree char *name = demangled(symbol);
  Uncounted *found = NULL;
  FOR_EACH (Uncounted, kernel, profile->uncounted) {
    if (!strcmp(kernel->name, name))
      found = kernel;
  }
  if (found) {
    found->launches += launches;
    found->nanoseconds += nanoseconds;
  } else {
    PUSH(Uncounted, profile->uncounted, g_steal_pointer(&name), launches, nanoseconds);
  }
}

typedef struct {
  Timing *next, *end;
  uint64_t unmatched; // Counted launches that found no timing with their grid id.
} Queue;

static Timing *claim(Queue *queue, const uint64_t *grid_id) {
  while (queue->next < queue->end && queue->next->is_claimed)
    queue->next++;
  for (Timing *timing = queue->next; timing < queue->end && timing - queue->next < LOOK_AHEAD;
       timing++) {
    if (timing->is_claimed || (grid_id && timing->grid_id != *grid_id))
      continue;
    timing->is_claimed = true;
    return timing;
  }
  return NULL;
}

static void time_group(Profile *profile, GroupEntry *entry, Group *group, Queue *queue) {
  uint64_t timed = 0;
  uint64_t launches = group->tally->launches;
  for (uint64_t i = 0; i < launches && queue->next < queue->end; i++) {
    bool is_known = group->known_launches == launches;
    uint64_t grid_id = is_known ? group_next_launch(group).grid_id : 0;
    const Timing *timing = claim(queue, is_known ? &grid_id : NULL);
    queue->unmatched += !timing;
    if (!timing)
      continue;
    timed += timing->nanoseconds > 0;
    entry->nanoseconds += timing->nanoseconds;
    entry->registers = timing->registers;
    entry->shared_bytes = timing->shared_bytes;
  }
  profile->counted_nanoseconds += entry->nanoseconds;
  // Probes and early counters slow a kernel down, so such times are not its speed.
  entry->is_timed = timed == launches &&
                    !(group->tally->unit->table->build & (BUILD_DETAIL | BUILD_SOURCE_LEVEL));
}

void match_times(Profile *profile, unsigned first_group, GArray *timings,
                 const GPtrArray *symbols) {
  if (timings->len == 0)
    return;
  qsort(timings->data, timings->len, sizeof(Timing), compare_timings);
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  for (unsigned i = 0; i < symbols->len; i++)
    g_hash_table_insert(numbers, symbols->pdata[i], GUINT_TO_POINTER(i));
  g_autoptr(GHashTable) queues = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  FOR_EACH (Timing, timing, timings) {
    void *key = GSIZE_TO_POINTER(queue_key(timing->symbol, timing->device));
    Queue *queue = g_hash_table_lookup(queues, key);
    if (!queue) {
      queue = g_memdup2(&(Queue){timing}, sizeof *queue);
      g_hash_table_insert(queues, key, queue);
    }
    queue->end = timing + 1;
  }

  for (unsigned i = first_group; i < profile->groups->len; i++) {
    GroupEntry *entry = AT(GroupEntry, profile->groups, i);
    g_auto(Group) group = {0};
    void *number;
    if (!group_decode(profile, entry, &group) ||
        !g_hash_table_lookup_extended(numbers, group.tally->unit->symbol, NULL, &number)) {
      continue;
    }
    Queue *queue = g_hash_table_lookup(
        queues, GSIZE_TO_POINTER(queue_key(GPOINTER_TO_UINT(number), group.device->ordinal)));
    if (queue)
      time_group(profile, entry, &group, queue);
  }

  g_autofree Uncounted *left = g_new0(Uncounted, symbols->len);
  FOR_EACH (Timing, timing, timings) {
    if (timing->is_claimed)
      continue;
    Queue *queue =
        g_hash_table_lookup(queues, GSIZE_TO_POINTER(queue_key(timing->symbol, timing->device)));
    if (queue->unmatched > 0) {
      queue->unmatched--;
      profile->counted_nanoseconds += timing->nanoseconds;
    } else {
      left[timing->symbol].launches++;
      left[timing->symbol].nanoseconds += timing->nanoseconds;
    }
  }
  for (unsigned i = 0; i < symbols->len; i++)
    if (left[i].launches)
      add_uncounted(profile, symbols->pdata[i], left[i].launches, left[i].nanoseconds);
}
