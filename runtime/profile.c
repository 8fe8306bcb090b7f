// The file is opened afresh for each write, since programs may close or reuse any descriptor. An
// earlier profile is replaced only at the end, and only by the profile of a run that succeeded.
#include "profile.h"
#include "columns.h"
#include "encoding.h"
#include "process.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
  pthread_mutex_t lock;
  Buffer records;
  Buffer notes[NOTE_KIND_COUNT]; // Of char *.
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
  pthread_mutex_t lock;
  char *wanted, *path;
  bool failed;
} file = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void frame_record(Buffer *out, RecordType type, Buffer *payload) {
  size_t start = out->size;
  put_number(out, type);
  put_number(out, payload->size);
  put_bytes(out, payload->data, payload->size);
  out->failed |= payload->failed;
  uint64_t check = out->failed ? 0 : hash_bytes(HASH_SEED, out->data + start, out->size - start);
  put_bytes(out, &check, RECORD_CHECK_BYTES);
  payload->size = 0;
}

void profile_record(RecordType type, Buffer *payload) {
  pthread_mutex_lock(&queue.lock);
  frame_record(&queue.records, type, payload);
  pthread_mutex_unlock(&queue.lock);
}

void profile_note(NoteKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);

  pthread_mutex_lock(&queue.lock);
  Buffer *notes = &queue.notes[kind], payload = {0};
  bool is_new = length >= 0;
  queue.records.failed |= length < 0;
  for (size_t i = 0; is_new && i < BUFFER_COUNT(char *, *notes); i++)
    is_new = strcmp(BUFFER_ITEMS(char *, *notes)[i], text) != 0;
  if (is_new) {
    put_bytes(notes, (void *)&text, sizeof text);
    put_number(&payload, kind);
    put_text(&payload, text);
    frame_record(&queue.records, RECORD_NOTE, &payload);
  } else if (length >= 0) {
    free(text);
  }
  pthread_mutex_unlock(&queue.lock);
  buffer_clear(&payload);
}

const char *profile_noted(NoteKind kind, size_t index) {
  pthread_mutex_lock(&queue.lock);
  const char *text = index < BUFFER_COUNT(char *, queue.notes[kind])
                         ? BUFFER_ITEMS(char *, queue.notes[kind])[index]
                         : NULL;
  pthread_mutex_unlock(&queue.lock);
  return text;
}

static void give_up(const char *path, int error) {
  warn("cannot write the profile %s: %s. Counting goes on; set FLOPMETER_OUTPUT to another path to "
       "keep a profile.",
       path, strerror(error));
  file.failed = true;
}

static void append(const Buffer *bytes) {
  if (file.failed || !file.path || (bytes->size == 0 && !bytes->failed)) return;
  int descriptor =
      bytes->failed ? -1 : open(file.path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
  size_t done = 0;
  for (ssize_t count; descriptor >= 0 && done < bytes->size; done += count)
    if ((count = write(descriptor, bytes->data + done, bytes->size - done)) <= 0) break;
  int error = bytes->failed ? ENOMEM : errno;
  if (descriptor >= 0 && close(descriptor) != 0)
    give_up(file.path, errno);
  else if (descriptor < 0 || done < bytes->size)
    give_up(file.path, error);
}

// Takes the wanted name if it is free, else the first free one of NAME.1, NAME.2 and so on.
static void claim_path(void) {
  enum { MAX_TRIES = 100000 };
  struct stat existing;
  if (stat(file.wanted, &existing) == 0 && !S_ISREG(existing.st_mode)) { // Such as /dev/null.
    file.path = strdup(file.wanted);
    return;
  }
  for (int number = 0; number < MAX_TRIES; number++) {
    char *path;
    if (asprintf(&path, number ? "%s.%d" : "%s", file.wanted, number) < 0) break;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) {
      close(descriptor);
      file.path = path;
      return;
    }
    free(path);
    if (errno != EEXIST) break;
  }
  give_up(file.wanted, errno);
}

void profile_create(void) {
  Buffer start = {0}, payload = {0};
  put_bytes(&start, PROFILE_MAGIC, strlen(PROFILE_MAGIC));
  put_number(&start, PROFILE_VERSION);
  put_text(&payload, FLOPMETER_VERSION);
  put_text(&payload, program_invocation_name);
  put_text(&payload, host_name());
  put_number(&payload, getpid());
  put_number(&payload, start_time());
  put_number(&payload, job_rank());
  put_number(&payload, job_size());
  put_number(&payload, METRIC_COUNT);
  for (Metric metric = 0; metric < METRIC_COUNT; metric++) put_text(&payload, metric_names[metric]);
  frame_record(&start, RECORD_PROCESS, &payload);

  pthread_mutex_lock(&file.lock);
  file.wanted = profile_path();
  if (file.wanted) claim_path();
  append(&start);
  pthread_mutex_unlock(&file.lock);
  buffer_clear(&start);
  buffer_clear(&payload);
}

void profile_flush(void) {
  pthread_mutex_lock(&file.lock);
  pthread_mutex_lock(&queue.lock);
  Buffer records = queue.records;
  queue.records = (Buffer){0};
  pthread_mutex_unlock(&queue.lock);
  append(&records);
  pthread_mutex_unlock(&file.lock);
  buffer_clear(&records);
}

const char *profile_close(bool run_succeeded) {
  profile_record(RECORD_END, &(Buffer){0});
  profile_flush();
  if (file.failed || !file.path) return NULL;
  // A file that is newer than this run belongs to another process of it.
  struct stat earlier;
  bool replaces = run_succeeded && !profile_noted(NOTE_INCOMPLETE, 0) &&
                  strcmp(file.path, file.wanted) != 0 && stat(file.wanted, &earlier) == 0 &&
                  is_before_run(earlier.st_mtim);
  return replaces && rename(file.path, file.wanted) == 0 ? file.wanted : file.path;
}
