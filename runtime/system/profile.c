// Records wait in a queue, so that no thread of the program's can be stuck on the disk.
#include "system/profile.h"
#include "profile/columns.h"
#include "profile/identity.h"
#include "profile/job.h"
#include "profile/records.h"
#include "system/output.h"
#include "system/process.h"
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
  pthread_mutex_t lock;
  Buffer records;
  atomic_bool is_being_written;  // Records have left the queue, and may not be in the file yet.
  Buffer notes[NOTE_KIND_COUNT]; // Of char *.
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_closed;

void profile_record(RecordType type, Buffer *payload) {
  pthread_mutex_lock(&queue.lock);
  put_record(&queue.records, type, payload);
  pthread_mutex_unlock(&queue.lock);
}

void profile_note(NoteKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);

  pthread_mutex_lock(&queue.lock);
  Buffer *notes = &queue.notes[kind];
  Buffer payload = {0};
  bool is_new = length >= 0;
  queue.records.failed |= length < 0;
  for (size_t i = 0; is_new && i < BUFFER_COUNT(char *, *notes); i++)
    is_new = strcmp(BUFFER_ITEMS(char *, *notes)[i], text) != 0;
  if (is_new) {
    put_bytes(notes, (void *)&text, sizeof text);
    put_note(&payload, (NoteRecord){kind, text});
    put_record(&queue.records, RECORD_NOTE, &payload);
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

void profile_create(void) {
  pthread_mutex_lock(&output_lock);
  Buffer marks = {0};
  put_job_marks(&marks);
  JobPlace job = job_place();
  Identity identity = {.program = program_invocation_name,
                       .host = host_name(),
                       .pid = getpid(),
                       .start = start_time(),
                       .rank = job.rank,
                       .ranks = job.ranks,
                       .generation = output_create(),
                       .job = marks.failed ? "" : (const char *)marks.data};
  Buffer payload = {0};
  put_identity(&payload, &identity);
  put_number(&payload, METRIC_COUNT);
  for (Metric metric = 0; metric < METRIC_COUNT; metric++)
    put_text(&payload, metric_names[metric]);

  Buffer start = {0};
  put_bytes(&start, PROFILE_MAGIC, strlen(PROFILE_MAGIC));
  put_number(&start, PROFILE_VERSION);
  put_record(&start, RECORD_PROCESS, &payload);
  output_append(&start);
  pthread_mutex_unlock(&output_lock);
  buffer_clear(&start);
  buffer_clear(&payload);
  buffer_clear(&marks);
}

static void write_queue(void) {
  pthread_mutex_lock(&queue.lock);
  Buffer records = queue.records;
  queue.records = (Buffer){0};
  queue.is_being_written = records.size > 0;
  pthread_mutex_unlock(&queue.lock);
  if (!is_closed)
    output_append(&records);
  buffer_clear(&records);
  queue.is_being_written = false;
}

bool profile_is_flushed(void) {
  pthread_mutex_lock(&queue.lock);
  bool is_flushed = queue.records.size == 0 && !queue.is_being_written;
  pthread_mutex_unlock(&queue.lock);
  return is_flushed;
}

void profile_flush(void) {
  pthread_mutex_lock(&output_lock);
  write_queue();
  pthread_mutex_unlock(&output_lock);
}

const char *profile_close(void) {
  Buffer payload = {0};
  put_number(&payload, present_time());
  pthread_mutex_lock(&output_lock);
  profile_record(RECORD_END, &payload);
  write_queue();
  const char *path = output_close();
  is_closed = true;
  pthread_mutex_unlock(&output_lock);
  buffer_clear(&payload);
  return path;
}
