// Writes the profile as the program runs. These functions take only locks of their own, so any
// thread may call them at any time.
#ifndef FLOPMETER_RUNTIME_SYSTEM_PROFILE_H
#define FLOPMETER_RUNTIME_SYSTEM_PROFILE_H

#include "profile/bytes.h"
#include "profile/format.h"

// Queues a record, and empties `payload` for reuse.
void profile_record(RecordType type, Buffer *payload);
// Records a caveat, unless the same one has been recorded.
__attribute__((format(printf, 2, 3))) void profile_note(NoteKind kind, const char *format, ...);
// The index-th caveat of a kind, or NULL.
const char *profile_noted(NoteKind kind, size_t index);
bool profile_is_flushed(void);

// The others write to the file, so they are for threads that block all signals: a file size limit
// must not kill the program.
void profile_create(void);
void profile_flush(void);
// Returns the profile's path, or NULL if it could not be written.
const char *profile_close(void);

#endif
