// A group is the launches of one kernel that can only be counted together; drains.c says which. It
// is booked to the innermost region that holds them all. With launches in solve/even and solve/odd,
// that is solve, and the group is marked as mixed, since those two regions then lack it.
#include "core/groups.h"
#include "core/index.h"
#include "core/regions.h"
#include <stdlib.h>
#include <string.h>

// Beyond this a group keeps its counts, but not the geometry and arguments of each launch.
enum { MAX_LAUNCH_RECORD_BYTES = 1 << 20 };

static bool add_indirect_callees(Kernel *kernel, const uint64_t *words, uint64_t count) {
  for (const uint64_t *at = words; at < words + count; at += LOG_CALLEE_HEADER_WORDS + at[1]) {
    // An indirect callee that is not known stays among the calls that no indirect callee answered.
    const Kernel *indirect_callee = find_indirect_callee(kernel, at[0]);
    if (indirect_callee && indirect_callee->unit->layout.counters == at[1] &&
        !tally_add(kernel->group, indirect_callee->unit, at + LOG_CALLEE_HEADER_WORDS)) {
      return false;
    }
  }
  return true;
}

void add_to_group(Kernel *kernel, const uint64_t *log, uint64_t sequence) {
  CounterLayout layout = kernel->unit->layout;
  INVARIANT(log[LOG_LAUNCH_RECORDS] <= LAUNCH_RECORD_SLOTS);
  if (!kernel->group)
    kernel->group = tally_new(kernel->unit);
  if (!kernel->group || !tally_add(kernel->group, kernel->unit, log + LOG_COUNTERS) ||
      !add_indirect_callees(kernel, log + log_callees_offset(layout), log[LOG_CALLEE_WORDS])) {
    lose_memory();
    return;
  }
  kernel->group->launches += log[LOG_LAUNCHES];
  if (kernel->launch_records.size < MAX_LAUNCH_RECORD_BYTES) {
    put_bytes(&kernel->launch_records, log + log_records_offset(layout),
              log[LOG_LAUNCH_RECORDS] * launch_record_words(layout) * sizeof *log);
  }
  if (!kernel->group_start)
    kernel->group_start = sequence;
}

void add_region_to_group(Kernel *kernel, const Region *region) {
  const Region *so_far = kernel->group_region ? kernel->group_region : region;
  kernel->group_is_mixed |= so_far != region;
  kernel->group_region = common_region(so_far, region);
}

static unsigned image_number(Image *image) {
  if (image->number)
    return image->number - 1;
  Buffer payload = {0};
  put_bytes(&payload, image->table->bytes, image->table->size);
  profile_record(RECORD_TABLE, &payload);
  buffer_clear(&payload);
  image->number = ++runtime.images_written;
  return image->number - 1;
}

static void unpack_dimensions(uint64_t packed, uint64_t sizes[3]) {
  sizes[0] = (uint32_t)packed;
  sizes[1] = (uint16_t)(packed >> DIMENSION_Y_SHIFT);
  sizes[2] = packed >> DIMENSION_Z_SHIFT;
}

static void put_launches(Buffer *payload, const Kernel *kernel) {
  CounterLayout layout = kernel->unit->layout;
  size_t count = BUFFER_COUNT(uint64_t, kernel->launch_records) / launch_record_words(layout);
  put_number(payload, count);
  for (size_t i = 0; i < count; i++) {
    const uint64_t *record =
        BUFFER_ITEMS(uint64_t, kernel->launch_records) + i * launch_record_words(layout);
    Launch launch;
    launch.grid_id = record[LAUNCH_GRID_ID];
    unpack_dimensions(record[LAUNCH_GRID], launch.blocks);
    unpack_dimensions(record[LAUNCH_BLOCK], launch.threads);
    memcpy(launch.arguments, record + LAUNCH_ARGUMENTS, layout.arguments * sizeof *record);
    put_launch(payload, &launch, layout.arguments);
  }
}

static void write_group(Kernel *kernel) {
  static Buffer payload;
  GroupHeader header = {.sequence = kernel->group_start,
                        .device = kernel->image->device->context.ordinal,
                        .region = kernel->group_region->number,
                        .overlapped = kernel->group_overlapped,
                        .is_mixed = kernel->group_is_mixed,
                        .launches = kernel->group->launches};
  for (const Tally *part = kernel->group; part; part = part->next)
    header.parts++;
  put_group_header(&payload, &header);
  for (const Tally *part = kernel->group; part; part = part->next) {
    const Kernel *counted =
        part == kernel->group ? kernel : find_indirect_callee(kernel, part->unit->id);
    INVARIANT(counted && counted->unit == part->unit);
    put_part(&payload, image_number(counted->image), part);
  }
  put_launches(&payload, kernel);
  profile_record(RECORD_LAUNCHES, &payload);
}

static bool book_group(Kernel *kernel) {
  RegionTotals *totals = kernel->owner->totals;
  while (totals && totals->region != kernel->group_region)
    totals = totals->next;
  if (!totals) {
    Tally *tally = tally_new(kernel->unit);
    totals = tally ? malloc(sizeof *totals) : NULL;
    if (!totals) {
      tally_free(tally);
      return false;
    }
    *totals = (RegionTotals){kernel->owner->totals, kernel->group_region, tally};
    kernel->owner->totals = totals;
  }
  totals->is_mixed |= kernel->group_is_mixed;
  kernel->group->overlapped = kernel->group_overlapped;
  return tally_merge(totals->tally, kernel->group);
}

// Counts without a launch are the rest of one that was made without hooks, and caught part-way.
static bool has_counts(const Tally *group) {
  for (const Tally *part = group; part; part = part->next) {
    for (unsigned i = 0; i < part->unit->layout.counters; i++)
      if (part->counters[i])
        return true;
  }
  return group && group->launches;
}

// No hook saw such a launch, so it may have been in any region that has been begun.
static bool has_unseen_launches(const Kernel *kernel) {
  return !kernel->group_region ||
         (!kernel->group_may_have_more && kernel->group->launches > kernel->group_due);
}

void close_group(Kernel *kernel) {
  if (has_counts(kernel->group) && !runtime.paused) {
    if (has_unseen_launches(kernel)) {
      kernel->group_region = &runtime.root;
      kernel->group_is_mixed = runtime.region_count > 0;
    }
    write_group(kernel);
    if (!book_group(kernel))
      lose_memory();
  }
  if (kernel->group && kernel->group->launches < kernel->group_due)
    profile_note(NOTE_NOT_COUNTED, "%s", kernel->unit->symbol);
  if (kernel->group)
    tally_reset(kernel->group);
  kernel->group_due = 0;
  kernel->launch_records.size = 0;
  kernel->group_region = NULL;
  kernel->group_start = 0;
  kernel->group_overlapped = false;
  kernel->group_is_mixed = false;
  kernel->group_may_have_more = false;
}
