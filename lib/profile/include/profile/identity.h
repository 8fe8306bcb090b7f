// What a profile's first record says of the process that wrote it.
#ifndef FLOPMETER_PROFILE_IDENTITY_H
#define FLOPMETER_PROFILE_IDENTITY_H

#include "profile/bytes.h"

typedef struct {
  const char *program, *host;
  uint64_t pid;
  uint64_t start; // In nanoseconds since 1970.
  uint64_t rank, ranks;
  uint64_t generation; // How many earlier runs have had this profile's name.
  const char *job;     // NAME=VALUE lines by which its launcher tells jobs apart; may be empty.
} Identity;

// In nanoseconds since 1970.
uint64_t present_time(void);

void put_identity(Buffer *buffer, const Identity *identity);
// The texts point into the cursor's data.
Identity get_identity(Cursor *cursor, uint64_t format_version);

#endif
