// The thread that keeps the profile up to date, since a program may end without any warning.
//
// It writes at short intervals, and also when the program has waited for a device: what a program
// has seen finish is then in the file. A program that waits very often is held up for only some of
// those writes.
#include "core/writer.h"
#include "core/drains.h"
#include "profile/identity.h"

enum {
  MILLISECOND = 1000000,
  INTERVAL = 20 * MILLISECOND,
  FREE_REQUESTS = 64,
  TIME_FOR_ANOTHER_REQUEST = 10 * MILLISECOND,
  PATIENCE = 1000 * MILLISECOND
};

// Under the runtime's lock.
static struct {
  pthread_cond_t requested, served;
  uint64_t requests, requests_served;
  bool takes_requests;
} writer = {.requested = PTHREAD_COND_INITIALIZER, .served = PTHREAD_COND_INITIALIZER};

static void *write_in_background(void *unused) {
  pthread_mutex_lock(&runtime.lock);
  // This thread must not keep alive a process whose main thread has left.
  for (bool is_last = false; !is_last && !runtime.disabled;) {
    struct timespec deadline = deadline_in(INTERVAL);
    if (writer.requests == writer.requests_served)
      pthread_cond_timedwait(&writer.requested, &runtime.lock, &deadline);
    if (!runtime.disabled)
      collect_finished();
    uint64_t requests = writer.requests;
    is_last = runtime.exiting;
    if (is_last)
      writer.takes_requests = false;
    pthread_mutex_unlock(&runtime.lock);
    profile_flush();
    pthread_mutex_lock(&runtime.lock);
    writer.requests_served = requests;
    pthread_cond_broadcast(&writer.served);
  }
  pthread_mutex_unlock(&runtime.lock);
  return unused;
}

static void *create_profile(void *unused) {
  profile_create();
  return unused;
}

void runtime_start(void) {
  if (runtime.started)
    return;
  runtime.started = true;
  runtime.totals_only = number_setting("FLOPMETER_TOTALS_ONLY", 0);
  run_aside(create_profile, NULL);
  pthread_t thread;
  writer.takes_requests = start_thread(write_in_background, NULL, &thread);
  if (writer.takes_requests)
    pthread_detach(thread);
}

void save_finished_launches(void) {
  uint64_t allowed = FREE_REQUESTS + (present_time() - start_time()) / TIME_FOR_ANOTHER_REQUEST;
  if (!writer.takes_requests || writer.requests >= allowed)
    return;
  collect_finished();
  if (profile_is_flushed())
    return;

  int cancel_state; // A thread that is cancelled while it waits would keep the lock.
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  uint64_t request = ++writer.requests;
  pthread_cond_signal(&writer.requested);
  struct timespec deadline = deadline_in(PATIENCE);
  int error = 0;
  while (writer.requests_served < request && !error)
    error = pthread_cond_timedwait(&writer.served, &runtime.lock, &deadline);
  if (error)
    writer.takes_requests = false; // The disk is too slow to wait for.
  pthread_setcancelstate(cancel_state, NULL);
}
