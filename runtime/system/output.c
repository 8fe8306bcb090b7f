// A process holds a lock on its profile while it runs, so that others can tell that it does.
// Programs may close or reuse any descriptor, so ours is checked before each write.
#include "system/output.h"
#include "profile/format.h"
#include "profile/identity.h"
#include "profile/job.h"
#include "system/process.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_PROCESSES = 100000,
  MAX_IDENTITY_BYTES = 2 * PATH_MAX,
  APPENDING = O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK
};

static struct {
  char *path; // NULL until it is created, and after a failure.
  int descriptor;
  struct stat file;
} output;

// FLOPMETER_OUTPUT, expanded and made absolute. Free with free; NULL if memory runs out.
static char *wanted_path(void) {
  JobPlace job = job_place();
  const char *pattern = getenv("FLOPMETER_OUTPUT");
  if (!pattern || !*pattern)
    pattern = job.ranks > 1 ? "%n.%h.rank%r.%p.flopmeter" : "%n.%h.%p.flopmeter";
  char *path = NULL;
  size_t size;
  FILE *out = open_memstream(&path, &size);
  if (!out)
    return NULL;
  char folder[PATH_MAX];
  if (*pattern != '/' && getcwd(folder, sizeof folder))
    fprintf(out, "%s/", folder);
  bool has_rank = false;
  for (const char *at = pattern; *at; at++) {
    bool is_field = *at == '%' && at[1] && strchr("nhpr%", at[1]);
    at += is_field;
    has_rank |= is_field && *at == 'r';
    switch (is_field ? *at : '%') {
    case 'n':
      fputs(program_invocation_short_name, out);
      break;
    case 'h':
      fputs(host_name(), out);
      break;
    case 'p':
      fprintf(out, "%d", getpid());
      break;
    case 'r':
      fprintf(out, "%lu", job.rank);
      break;
    default:
      fputc(*at, out);
    }
  }
  bool is_device =
      !strncmp(pattern, "/dev/", strlen("/dev/")) && !strchr(pattern + strlen("/dev/"), '/');
  if (job.ranks > 1 && !has_rank && !is_device)
    fprintf(out, ".rank%lu", job.rank);
  fclose(out);
  return path;
}

// Free with free; NULL if memory runs out.
static char *numbered_path(const char *wanted, int number, const char *suffix) {
  char *path;
  int length = number ? asprintf(&path, "%s.%d%s", wanted, number, suffix)
                      : asprintf(&path, "%s%s", wanted, suffix);
  return length < 0 ? NULL : path;
}

// Only the numbers can be used afterwards. They are all 0 if the file is no profile.
static Identity read_identity(int descriptor) {
  uint8_t bytes[MAX_IDENTITY_BYTES];
  ssize_t size = pread(descriptor, bytes, sizeof bytes, 0);
  ssize_t magic_size = strlen(PROFILE_MAGIC);
  if (size < magic_size || memcmp(bytes, PROFILE_MAGIC, magic_size) != 0)
    return (Identity){0};
  Cursor cursor = {bytes + magic_size, bytes + size};
  uint64_t version = get_number(&cursor);
  get_number(&cursor); // The record's type,
  get_number(&cursor); // and its length.
  Identity identity = get_identity(&cursor, version);
  return (Identity){.start = identity.start, .generation = identity.generation};
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int open_regular_file(const char *path) {
  struct stat file;
  return path && stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC)
                                                                 : -1;
}

// Holding the lock also keeps two processes that start together from both renaming.
static bool is_of_earlier_run(const char *path, int descriptor) {
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return false;
  struct stat opened;
  struct stat named;
  return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
         is_same_file(&opened, &named) && read_identity(descriptor).start < run_start_time();
}

static bool retire(const char *wanted, int number) {
  char *path = numbered_path(wanted, number, "");
  char *previous = numbered_path(wanted, number, PREVIOUS_SUFFIX);
  int descriptor = open_regular_file(path);
  bool retired = descriptor >= 0 && previous && is_of_earlier_run(path, descriptor) &&
                 rename(path, previous) == 0;
  if (descriptor >= 0)
    close(descriptor);
  free(previous);
  free(path);
  return retired;
}

void output_retire_earlier(void) {
  char *wanted = wanted_path();
  int number = 0;
  while (wanted && retire(wanted, number))
    number++;
  free(wanted);
}

static void give_up(const char *path, int error) {
  warn("cannot write the profile %s: %s. Counting goes on; set FLOPMETER_OUTPUT to another path to "
       "keep a profile.",
       path, strerror(error));
  output.path = NULL;
}

// Takes the first name that is free. One such as /dev/null is used as it is.
static void claim_path(const char *wanted) {
  bool is_special = stat(wanted, &output.file) == 0 && !S_ISREG(output.file.st_mode);
  int error = EEXIST;
  for (int number = 0; number < MAX_PROCESSES && error == EEXIST; number++) {
    char *path = numbered_path(wanted, number, "");
    output.descriptor =
        path ? open(path, APPENDING | (is_special ? 0 : O_CREAT | O_EXCL), DEFFILEMODE) : -1;
    if (output.descriptor >= 0) {
      if (!is_special)
        flock(output.descriptor, LOCK_EX | LOCK_NB);
      fstat(output.descriptor, &output.file);
      output.path = path;
      return;
    }
    error = errno;
    free(path);
  }
  give_up(wanted, error);
}

uint64_t output_create(void) {
  output_retire_earlier(); // The program may have changed its folder since it started.
  char *wanted = wanted_path();
  if (wanted)
    claim_path(wanted);
  free(wanted);

  char *previous = output.path ? numbered_path(output.path, 0, PREVIOUS_SUFFIX) : NULL;
  int descriptor = open_regular_file(previous);
  free(previous);
  if (descriptor < 0)
    return 0;
  uint64_t generation = read_identity(descriptor).generation + 1;
  close(descriptor);
  return generation;
}

static bool is_our_file(int descriptor) {
  struct stat file;
  return fstat(descriptor, &file) == 0 && is_same_file(&file, &output.file);
}

// Returns 0, or an errno.
static int write_all(const Buffer *bytes) {
  if (bytes->failed)
    return ENOMEM;
  if (!is_our_file(output.descriptor)) {
    output.descriptor = open(output.path, APPENDING);
    if (output.descriptor < 0)
      return errno;
    if (!is_our_file(output.descriptor)) {
      close(output.descriptor);
      return ESTALE;
    }
    flock(output.descriptor, LOCK_EX | LOCK_NB);
  }
  for (size_t done = 0; done < bytes->size;) {
    ssize_t count = write(output.descriptor, bytes->data + done, bytes->size - done);
    if (count <= 0)
      return count < 0 ? errno : EIO;
    done += count;
  }
  return 0;
}

void output_append(const Buffer *bytes) {
  if (!output.path || (bytes->size == 0 && !bytes->failed))
    return;
  int error = write_all(bytes);
  if (error)
    give_up(output.path, error);
}

const char *output_close(void) {
  if (!output.path || !is_our_file(output.descriptor))
    return output.path;
  flock(output.descriptor, LOCK_UN); // A child of fork may have the descriptor too.
  if (close(output.descriptor) != 0)
    give_up(output.path, errno);
  return output.path;
}
