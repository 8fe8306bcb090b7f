// Decodes RECORD_LAUNCHES, and decides which units are the same kernel.
#include "profile/encoding.h"
#include "results/profile.h"

static const Kernel *kernel_of(Profile *profile, const TableUnit *unit) {
  Kernel *kernel = g_hash_table_lookup(profile->kernels_by_unit, unit);
  if (kernel) return kernel;
  GPtrArray *namesakes = g_hash_table_lookup(profile->kernels_by_name, unit->name);
  if (!namesakes)
    g_hash_table_insert(profile->kernels_by_name, (char *)unit->name,
                        namesakes = g_ptr_array_new());
  for (unsigned i = 0; i < namesakes->len && !kernel; i++)
    if (same_kernel(((Kernel *)namesakes->pdata[i])->unit, unit)) kernel = namesakes->pdata[i];
  if (!kernel) {
    kernel = g_memdup2(&(Kernel){unit}, sizeof *kernel);
    g_ptr_array_add(namesakes, kernel);
    g_ptr_array_add(profile->kernels, kernel);
  }
  g_hash_table_insert(profile->kernels_by_unit, (void *)unit, kernel);
  return kernel;
}

static bool decode_part(const Process *process, Cursor *cursor, Tally ***end) {
  size_t number = get_below(cursor, process->tables->len);
  if (cursor->failed) return false;
  const Table *table = process->tables->pdata[number];
  const TableUnit *unit = &table->units[get_below(cursor, table->unit_count)];
  if (cursor->failed || unit->shape.counters > (size_t)(cursor->end - cursor->at)) return false;
  Tally *part = **end = tally_new(unit);
  if (!part) return false;
  *end = &part->next;
  for (unsigned i = 0; i < unit->shape.counters; i++)
    part->counters[i] = unzigzag(get_number(cursor));
  return true;
}

bool group_decode(Profile *profile, const GroupEntry *entry, Group *group) {
  const Process *process = profile->processes->pdata[entry->process];
  Cursor cursor = {entry->payload, entry->payload + entry->size};
  *group = (Group){.process = process, .sequence = get_number(&cursor)};
  uint64_t ordinal = get_number(&cursor);
  FOR_EACH (DeviceInfo, device, process->devices)
    if (device->ordinal == ordinal) group->device = device;
  group->region = process->regions->pdata[get_below(&cursor, process->regions->len)];
  uint64_t flags = get_number(&cursor);
  group->is_mixed = flags & LAUNCHES_OF_MIXED_REGIONS;
  uint64_t launches = get_below(&cursor, INT64_MAX);
  Tally **end = &group->tally;
  for (size_t parts = get_length(&cursor); parts > 0; parts--)
    if (!decode_part(process, &cursor, &end)) return false;
  group->known_launches = get_length(&cursor);
  if (!group->tally || !group->device || cursor.failed) return false;
  group->tally->launches = launches;
  group->tally->overlapped = flags & LAUNCHES_OVERLAPPED;
  group->kernel = kernel_of(profile, group->tally->unit);
  group->launches = cursor;
  return true;
}

void group_clear(Group *group) { g_clear_pointer(&group->tally, tally_free); }

Launch group_next_launch(Group *group) {
  Launch launch;
  launch.grid_id = get_number(&group->launches);
  for (int i = 0; i < 3; i++) launch.blocks[i] = get_below(&group->launches, 1ull << 32);
  for (int i = 0; i < 3; i++) launch.threads[i] = get_below(&group->launches, 1ull << 16);
  for (unsigned i = 0; i < group->tally->unit->shape.arguments; i++)
    launch.arguments[i] = unzigzag(get_number(&group->launches));
  return launch;
}
