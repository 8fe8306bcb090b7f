// Gathers drained logs into a kernel's current group of launches, and writes finished groups to
// the profile and to the totals that the summary shows.
#include "core/state.h"
#include "profile/encoding.h"
#include <stdlib.h>

// Beyond this a group keeps its counts, but not the geometry and arguments of each launch.
enum { MAX_NOTE_BYTES = 1 << 20 };

static bool add_guests(Kernel *kernel, const uint64_t *words, uint64_t count) {
  for (const uint64_t *at = words; at < words + count; at += LOG_GUEST_HEADER_WORDS + at[1]) {
    // A guest that is not known stays among the calls that no guest answered.
    const Kernel *guest = find_guest(kernel, at[0]);
    if (guest && guest->unit->shape.counters == at[1] &&
        !tally_add(kernel->group, guest->unit, at + LOG_GUEST_HEADER_WORDS))
      return false;
  }
  return true;
}

void add_to_group(Kernel *kernel, const uint64_t *log, uint64_t sequence) {
  Shape shape = kernel->unit->shape;
  if (!kernel->group) kernel->group = tally_new(kernel->unit);
  if (!kernel->group || !tally_add(kernel->group, kernel->unit, log + LOG_COUNTERS) ||
      !add_guests(kernel, log + log_guests_offset(shape), log[LOG_GUEST_WORDS])) {
    lose_memory();
    return;
  }
  kernel->group->launches += log[LOG_LAUNCHES];
  if (kernel->notes.size < MAX_NOTE_BYTES)
    put_bytes(&kernel->notes, log + log_notes_offset(shape),
              log[LOG_NOTES] * note_words(shape) * sizeof *log);
  if (!kernel->group_start) kernel->group_start = sequence;
}

void add_region_to_group(Kernel *kernel, const Region *region) {
  const Region *so_far = kernel->group_region ? kernel->group_region : region;
  kernel->group_is_mixed |= so_far != region;
  kernel->group_region = common_region(so_far, region);
}

static unsigned image_number(Image *image) {
  if (image->number) return image->number - 1;
  Buffer payload = {0};
  put_bytes(&payload, image->table->bytes, image->table->size);
  profile_record(RECORD_TABLE, &payload);
  buffer_clear(&payload);
  image->number = ++runtime.images_written;
  return image->number - 1;
}

static void put_counters(Buffer *payload, Image *image, const Tally *part) {
  put_number(payload, image_number(image));
  put_number(payload, part->unit - image->table->units);
  for (unsigned i = 0; i < part->unit->shape.counters; i++)
    put_number(payload, zigzag(part->counters[i]));
}

static void put_dimensions(Buffer *payload, uint64_t packed) {
  put_number(payload, (uint32_t)packed);
  put_number(payload, (uint16_t)(packed >> DIMENSION_Y_SHIFT));
  put_number(payload, packed >> DIMENSION_Z_SHIFT);
}

static void write_group(Kernel *kernel) {
  static Buffer payload;
  put_number(&payload, kernel->group_start);
  put_number(&payload, kernel->image->device->ordinal);
  put_number(&payload, kernel->group_region->number);
  put_number(&payload, (kernel->group_overlapped ? LAUNCHES_OVERLAPPED : 0) |
                           (kernel->group_is_mixed ? LAUNCHES_OF_MIXED_REGIONS : 0));
  put_number(&payload, kernel->group->launches);
  size_t parts = 0;
  for (const Tally *part = kernel->group; part; part = part->next) parts++;
  put_number(&payload, parts);
  for (const Tally *part = kernel->group; part; part = part->next)
    put_counters(&payload,
                 part == kernel->group ? kernel->image : find_guest(kernel, part->unit->id)->image,
                 part);

  size_t words = note_words(kernel->unit->shape),
         count = BUFFER_COUNT(uint64_t, kernel->notes) / words;
  put_number(&payload, count);
  for (const uint64_t *note = BUFFER_ITEMS(uint64_t, kernel->notes); count > 0;
       count--, note += words) {
    put_number(&payload, note[NOTE_GRID_ID]);
    put_dimensions(&payload, note[NOTE_GRID]);
    put_dimensions(&payload, note[NOTE_BLOCK]);
    for (size_t i = NOTE_ARGUMENTS; i < words; i++) put_number(&payload, zigzag((int64_t)note[i]));
  }
  profile_record(RECORD_LAUNCHES, &payload);
}

static bool book_group(Kernel *kernel) {
  Ledger *ledger = kernel->owner->ledgers;
  while (ledger && ledger->region != kernel->group_region) ledger = ledger->next;
  if (!ledger) {
    Tally *tally = tally_new(kernel->unit);
    if (!tally || !(ledger = malloc(sizeof *ledger))) return tally_free(tally), false;
    *ledger = (Ledger){kernel->owner->ledgers, kernel->group_region, tally};
    kernel->owner->ledgers = ledger;
  }
  ledger->is_mixed |= kernel->group_is_mixed;
  kernel->group->overlapped = kernel->group_overlapped;
  return tally_merge(ledger->tally, kernel->group);
}

// Counts without a launch are the rest of one that was made without hooks, and caught part-way.
static bool has_counts(const Tally *group) {
  for (const Tally *part = group; part; part = part->next)
    for (unsigned i = 0; i < part->unit->shape.counters; i++)
      if (part->counters[i]) return true;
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
    if (!book_group(kernel)) lose_memory();
  }
  if (kernel->group && kernel->group->launches < kernel->group_due)
    profile_note(NOTE_NOT_COUNTED, "%s", kernel->unit->symbol);
  if (kernel->group) tally_reset(kernel->group);
  kernel->group_due = 0;
  kernel->notes.size = 0;
  kernel->group_region = NULL;
  kernel->group_start = 0;
  kernel->group_overlapped = false;
  kernel->group_is_mixed = false;
  kernel->group_may_have_more = false;
}
