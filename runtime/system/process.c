// Settings, names and helper threads.
#include "system/process.h"
#include "abi/constants.h"
#include "profile/identity.h"
#include "profile/job.h"
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t loaded_at;
static _Thread_local bool is_helper;

__attribute__((constructor)) static void remember_start(void) {
  loaded_at = present_time();
}

// Bypasses stdio, whose lock the program may hold.
void warn(const char *format, ...) {
  char text[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  dprintf(STDERR_FILENO, "flopmeter: %s\n", text);
}

unsigned long number_setting(const char *name, unsigned long otherwise) {
  const char *text = getenv(name);
  if (!read_number_variable(name, &otherwise) && text && *text)
    warn("%s must be a whole number, not '%s'; using %lu", name, text, otherwise);
  return otherwise;
}

const char *host_name(void) {
  static char name[HOST_NAME_MAX + 1];
  if (!*name)
    gethostname(name, HOST_NAME_MAX);
  return name;
}

uint64_t start_time(void) {
  return loaded_at;
}

// 'flopmeter run' gives the time when it began, since a script may start several programs in turn.
uint64_t run_start_time(void) {
  return number_setting("FLOPMETER_RUN_START", loaded_at);
}

bool start_thread(void *(*work)(void *), void *argument, pthread_t *thread) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = pthread_create(thread, NULL, work, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error == 0;
}

struct timespec deadline_in(uint64_t nanoseconds) {

  uint64_t end = present_time() + nanoseconds;
  return (struct timespec){(time_t)(end / NANOSECONDS_A_SECOND),
                           (long)(end % NANOSECONDS_A_SECOND)};
}

// `progress` may be NULL.
static bool run_with_deadline(void *(*work)(void *), void *argument, uint64_t nanoseconds,
                              uint64_t (*progress)(void)) {
  pthread_t thread;
  if (!start_thread(work, argument, &thread))
    return false;
  uint64_t done_before;
  do {
    done_before = progress ? progress() : 0;
    struct timespec deadline = deadline_in(nanoseconds);
    if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
      return true;
  } while (progress && progress() != done_before);
  pthread_detach(thread);
  return false;
}

static atomic_int waiting_for_loader;

static void *pass_through_loader(void *unused) {
  waiting_for_loader++;
  dladdr(&waiting_for_loader, &(Dl_info){0});
  waiting_for_loader--;
  return unused;
}

// The loader holds a lock while it runs a library's constructors and destructors. If they call us,
// a helper that needs the loader, as CUDA may, would wait for the thread that waits for it.
static bool loader_is_free(void) {
  enum { PATIENCE_NANOSECONDS = 20000000 };

  return waiting_for_loader == 0 &&
         run_with_deadline(pass_through_loader, NULL, PATIENCE_NANOSECONDS, NULL);
}

typedef struct {
  void *(*work)(void *);
  void *argument;
} Errand;

static void *run_as_helper(void *errand) {
  Errand own = *(Errand *)errand;
  free(errand);
  is_helper = true;
  return own.work(own.argument);
}

static Errand *new_errand(void *(*work)(void *), void *argument) {
  Errand *errand = malloc(sizeof *errand);
  if (errand)
    *errand = (Errand){work, argument};
  return errand;
}

void run_aside(void *(*work)(void *), void *argument) {
  Errand *errand = loader_is_free() ? new_errand(work, argument) : NULL;
  pthread_t thread;
  if (errand && start_thread(run_as_helper, errand, &thread)) {
    pthread_join(thread, NULL);
  } else {
    free(errand);
    work(argument);
  }
}

bool run_aside_for(unsigned long seconds, uint64_t (*progress)(void), void *(*work)(void *),
                   void *argument) {
  const unsigned long year = 365ul * 24 * 3600; // Longer would overflow.
  Errand *errand = new_errand(work, argument);
  return errand &&
         run_with_deadline(run_as_helper, errand,
                           (seconds < year ? seconds : year) * NANOSECONDS_A_SECOND, progress);
}

bool on_helper_thread(void) {
  return is_helper;
}
