// Reads any bytes as a profile, and totals its groups.
#include "results/profile.h"
#include "profile/encoding.h"
#include <string.h>

// Otherwise nearly every mutation would stop at its record's check.
static void mend_checks(uint8_t *bytes, size_t size) {
  Cursor file = {bytes + MIN(size, strlen(PROFILE_MAGIC) + 1), bytes + size};
  for (;;) {
    const uint8_t *record = file.at;
    get_number(&file);
    size_t length = get_length(&file);
    if (file.failed || (size_t)(file.end - file.at) - length < RECORD_CHECK_BYTES)
      return;
    uint64_t check = hash_bytes(HASH_SEED, record, file.at + length - record);
    memcpy(bytes + (file.at + length - bytes), &check, RECORD_CHECK_BYTES);
    file.at += length + RECORD_CHECK_BYTES;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t *copy = g_memdup2(data, size);
  if (size > 0)
    mend_checks(copy, size);
  g_autoptr(GBytes) bytes = g_bytes_new_take(copy, size);
  Profile *profile = profile_new();
  g_autofree char *error = profile_add(profile, "fuzz", bytes);
  if (!error)
    profile_finish(profile);
  Totals totals = {0};
  FOR_EACH (GroupEntry, entry, profile->groups) {
    g_auto(Group) group = {0};
    g_assert(group_decode(profile, entry, &group));
    totals_add_tally(&totals, group.tally);
  }
  profile_free(profile);
  return 0;
}
