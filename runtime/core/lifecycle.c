// Loading, forking and ending. The counters must be read before cudart's own exit handlers run;
// docs/architecture.md lists the steps of a shutdown.
#include "core/lifecycle.h"
#include "core/drains.h"
#include "core/settle.h"
#include "core/summary.h"
#include "profile/job.h"
#include <stdlib.h>
#include <unistd.h>

static bool is_forked;

// glibc's hook for C++ thread_local objects. On the main thread it runs before any atexit handler.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);

static void begin_exit(void *is_first) {
  // A child may have a copy of contexts that its parent made without any hook.
  if (runtime.disabled || (is_forked && !runtime.has_used_cuda))
    return;
  lock_runtime();
  runtime.exit_sweep_is_set &= is_first != NULL;
  if (!runtime.exiting || runtime.launched)
    settle(runtime.wait_seconds);
  runtime.exiting = true;
  pthread_mutex_unlock(&runtime.lock);
}

static void sweep_now(void) {
  begin_exit(NULL);
}

// Being registered after cudart has started, this runs before cudart stops. A launch from a later
// exit handler registers it again.
void sweep_at_exit(void) {
  if (!runtime.exit_sweep_is_set)
    runtime.exit_sweep_is_set = atexit(sweep_now) == 0;
}

static void *report(void *unused) {
  // A rank that launched nothing has a profile too, or it could not be told from one that was lost.
  bool is_idle_rank = !runtime.started && runtime.modules && !runtime.lacks_gpu && !is_forked &&
                      job_place().ranks > 1;
  if (is_idle_rank)
    profile_create();
  if (runtime.started || is_idle_rank) {
    print_summary(profile_close());
  } else if (runtime.lacks_gpu) {
    warn("no GPU was found, so nothing was counted. 'flopmeter run FILE.cu' counts on the CPU "
         "instead.");
  } else if (runtime.modules && !is_forked && number_setting("FLOPMETER_SUMMARY", 1)) {
    warn("no kernel was launched, so there is no profile.");
  }
  return unused;
}

static void finish(int status, void *unused) {
  (void)status;
  (void)unused;
  if (runtime.disabled)
    return;
  pthread_mutex_lock(&runtime.lock);
  collect_finished();
  for (int i = 0; i < MAX_CONTEXTS; i++)
    if (runtime.devices[i])
      abandon_drains(runtime.devices[i], "the program ended before they were read");
  runtime.disabled = true;
  run_aside(report, NULL);
  pthread_mutex_unlock(&runtime.lock);
}

static void lock_for_fork(void) {
  pthread_mutex_lock(&runtime.lock);
}

static void unlock_after_fork(void) {
  pthread_mutex_unlock(&runtime.lock);
}

// CUDA does not work in the child of a process that has used it, and the profile is the parent's.
static void start_child(void) {
  is_forked = true;
  if (runtime.started || runtime.has_used_cuda)
    runtime.disabled = true;
  unlock_after_fork();
}

__attribute__((constructor)) static void load(void) {
  runtime.wait_seconds = number_setting("FLOPMETER_WAIT_SECONDS", 10);
  pthread_atfork(lock_for_fork, unlock_after_fork, start_child);
  on_exit(finish, NULL);
  if (gettid() == getpid())
    __cxa_thread_atexit_impl(begin_exit, &runtime, &runtime);
}
