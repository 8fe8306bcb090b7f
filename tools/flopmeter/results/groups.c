// Decodes RECORD_LAUNCHES, and decides which units are the same kernel.
#include "results/profile.h"

static const Kernel *kernel_of(Profile *profile, const TableUnit *unit) {
  Kernel *kernel = g_hash_table_lookup(profile->kernels_by_unit, unit);
  if (kernel)
    return kernel;
  GPtrArray *namesakes = g_hash_table_lookup(profile->kernels_by_name, unit->name);
  if (!namesakes) {
    namesakes = g_ptr_array_new();
    g_hash_table_insert(profile->kernels_by_name, (char *)unit->name, namesakes);
  }
  for (unsigned i = 0; i < namesakes->len && !kernel; i++)
    if (same_kernel(((Kernel *)namesakes->pdata[i])->unit, unit))
      kernel = namesakes->pdata[i];
  if (!kernel) {
    kernel = g_memdup2(&(Kernel){unit}, sizeof *kernel);
    g_ptr_array_add(namesakes, kernel);
    g_ptr_array_add(profile->kernels, kernel);
  }
  g_hash_table_insert(profile->kernels_by_unit, (void *)unit, kernel);
  return kernel;
}

bool group_decode(Profile *profile, const GroupEntry *entry, Group *group) {
  const Process *process = profile->processes->pdata[entry->process];
  Cursor cursor = {entry->payload, entry->payload + entry->size};
  GroupHeader header = get_group_header(&cursor, process->regions->len);
  *group = (Group){.process = process,
                   .region = process->regions->pdata[header.region],
                   .sequence = header.sequence,
                   .is_mixed = header.is_mixed};
  FOR_EACH (DeviceRecord, device, process->devices) {
    if (device->ordinal == header.device)
      group->device = device;
  }
  Tally **end = &group->tally;
  for (size_t i = 0; i < header.parts; i++) {
    *end = get_part(&cursor, (const Table *const *)process->tables->pdata, process->tables->len);
    if (!*end)
      return false;
    end = &(*end)->next;
  }
  group->known_launches = get_length(&cursor);
  if (!group->tally || !group->device || cursor.failed)
    return false;
  group->tally->launches = header.launches;
  group->tally->overlapped = header.overlapped;
  group->kernel = kernel_of(profile, group->tally->unit);
  group->launches = cursor;
  return true;
}

void group_clear(Group *group) {
  g_clear_pointer(&group->tally, tally_free);
}

Launch group_next_launch(Group *group) {
  return get_launch(&group->launches, group->tally->unit->layout.arguments);
}
