// The writer and the reader, side by side.
#include "profile/identity.h"
#include "abi/constants.h"
#include <time.h>

uint64_t present_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * NANOSECONDS_A_SECOND + now.tv_nsec;
}

void put_identity(Buffer *buffer, const Identity *identity) {
  put_text(buffer, FLOPMETER_VERSION);
  put_text(buffer, identity->program);
  put_text(buffer, identity->host);
  put_number(buffer, identity->pid);
  put_number(buffer, identity->start);
  put_number(buffer, identity->rank);
  put_number(buffer, identity->ranks);
  put_number(buffer, identity->generation);
  put_text(buffer, identity->job);
}

Identity get_identity(Cursor *cursor, uint64_t format_version) {
  Identity identity = {.job = ""};
  get_text(cursor); // The version of flopmeter.
  identity.program = get_text(cursor);
  identity.host = get_text(cursor);
  identity.pid = get_number(cursor);
  identity.start = get_number(cursor);
  identity.rank = get_number(cursor);
  identity.ranks = get_number(cursor);
  if (format_version == 1)
    return identity;
  identity.generation = get_number(cursor);
  identity.job = get_text(cursor);
  return identity;
}
