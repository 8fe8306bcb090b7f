// Starting, forking and ending. Nothing starts until the program uses a device, and the counters
// must be read before cudart's own exit handlers run.
#include "runtime.h"
#include "timing.h"
#include <stdlib.h>
#include <unistd.h>

enum { FLUSH_MILLISECONDS = 20 };

Runtime runtime = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .idle = PTHREAD_COND_INITIALIZER, .root.path = ""};

// glibc's hook for C++ thread_local objects. On the main thread it runs before any atexit handler.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);

void lose_memory(void) { profile_note(NOTE_INCOMPLETE, "flopmeter ran out of memory"); }

// Keeps the file up to date, so that little is lost if the program is killed.
static void *write_in_background(void *unused) {
  while (!runtime.disabled) {
    nanosleep(&(struct timespec){.tv_nsec = FLUSH_MILLISECONDS * 1000000L}, NULL);
    pthread_mutex_lock(&runtime.lock);
    if (!runtime.disabled) collect_finished();
    // This thread must not keep alive a process whose main thread has left.
    bool exiting = runtime.exiting;
    pthread_mutex_unlock(&runtime.lock);
    profile_flush();
    if (exiting) break;
  }
  return unused;
}

static void *create_profile(void *unused) {
  profile_create();
  return unused;
}

void runtime_start(void) {
  if (runtime.started) return;
  runtime.started = true;
  runtime.totals_only = number_setting("FLOPMETER_TOTALS_ONLY", 0);
  timing_start();
  run_aside(create_profile, NULL, 0);
  pthread_t writer;
  if (start_thread(write_in_background, NULL, &writer)) pthread_detach(writer);
}

static void begin_exit(void *is_first) {
  if (runtime.disabled) return;
  pthread_mutex_lock(&runtime.lock);
  runtime.exit_sweep_is_set &= is_first != NULL;
  if (!runtime.exiting || runtime.launched) settle(runtime.wait_seconds);
  runtime.exiting = true;
  pthread_mutex_unlock(&runtime.lock);
}

static void sweep_now(void) { begin_exit(NULL); }

// Being registered after cudart has started, this runs before cudart stops. A launch from a later
// exit handler registers it again.
void sweep_at_exit(void) {
  if (!runtime.exit_sweep_is_set) runtime.exit_sweep_is_set = atexit(sweep_now) == 0;
}

static void *report(void *succeeded) {
  if (runtime.started)
    print_summary(profile_close(succeeded != NULL));
  else if (runtime.lacks_gpu)
    warn("no GPU was found, so nothing was counted. 'flopmeter run FILE.cu' counts on the CPU "
         "instead.");
  else if (runtime.modules && number_setting("FLOPMETER_SUMMARY", 1))
    warn("no kernel was launched, so there is no profile.");
  return NULL;
}

static void finish(int status, void *unused) {
  (void)unused;
  if (runtime.disabled) return;
  pthread_mutex_lock(&runtime.lock);
  collect_finished();
  for (int i = 0; i < MAX_DEVICES; i++)
    if (runtime.devices[i])
      abandon_drains(runtime.devices[i], "the program ended before they were read");
  runtime.disabled = true;
  run_aside(report, status == 0 ? &runtime : NULL, 0);
  pthread_mutex_unlock(&runtime.lock);
}

static void lock_for_fork(void) { pthread_mutex_lock(&runtime.lock); }
static void unlock_after_fork(void) { pthread_mutex_unlock(&runtime.lock); }

// CUDA does not work in the child of a process that has used it, and the profile is the parent's.
static void start_child(void) {
  if (runtime.started) runtime.disabled = true;
  unlock_after_fork();
}

__attribute__((constructor)) static void load(void) {
  runtime.wait_seconds = number_setting("FLOPMETER_WAIT_SECONDS", 10);
  pthread_atfork(lock_for_fork, unlock_after_fork, start_child);
  on_exit(finish, NULL);
  if (gettid() == getpid()) __cxa_thread_atexit_impl(begin_exit, &runtime, &runtime);
}
