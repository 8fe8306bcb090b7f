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

static struct {
  pthread_mutex_t lock;
  pthread_cond_t requested, served;
  _Atomic uint64_t requests;
  uint64_t requests_served;
  atomic_bool takes_requests;
} writer = {.lock = PTHREAD_MUTEX_INITIALIZER,
            .requested = PTHREAD_COND_INITIALIZER,
            .served = PTHREAD_COND_INITIALIZER};

// Another thread may hold the runtime's lock while it waits for a kernel, which in turn waits for the
// calling thread. So this gives up on the lock.
static void collect_if_possible(uint64_t patience) {
  struct timespec deadline = deadline_in(patience);
  if (runtime.settling || pthread_mutex_timedlock(&runtime.lock, &deadline) != 0)
    return;
  if (!runtime.disabled)
    collect_finished();
  pthread_mutex_unlock(&runtime.lock);
}

// Returns how many requests there have been.
static uint64_t await_request(void) {
  struct timespec deadline = deadline_in(INTERVAL);
  pthread_mutex_lock(&writer.lock);
  if (writer.requests == writer.requests_served)
    pthread_cond_timedwait(&writer.requested, &writer.lock, &deadline);
  uint64_t requests = writer.requests;
  pthread_mutex_unlock(&writer.lock);
  return requests;
}

static void *write_in_background(void *unused) {
  // This thread must not keep alive a process whose main thread has left.
  for (bool is_last = false; !is_last && !runtime.disabled;) {
    uint64_t requests = await_request();
    is_last = runtime.exiting;
    collect_if_possible(INTERVAL);
    profile_flush();
    pthread_mutex_lock(&writer.lock);
    writer.requests_served = is_last ? UINT64_MAX : requests;
    pthread_cond_broadcast(&writer.served);
    pthread_mutex_unlock(&writer.lock);
  }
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

static void request_write(void) {
  pthread_mutex_lock(&writer.lock);
  uint64_t request = ++writer.requests;
  pthread_cond_signal(&writer.requested);
  struct timespec deadline = deadline_in(PATIENCE);
  int error = 0;
  while (writer.requests_served < request && !error)
    error = pthread_cond_timedwait(&writer.served, &writer.lock, &deadline);
  if (error)
    writer.takes_requests = false; // The disk is too slow to wait for.
  pthread_mutex_unlock(&writer.lock);
}

void save_finished_launches(void) {
  if (!writer.takes_requests || runtime.disabled)
    return;
  uint64_t allowed = FREE_REQUESTS + (present_time() - start_time()) / TIME_FOR_ANOTHER_REQUEST;
  if (writer.requests >= allowed)
    return;
  collect_if_possible(PATIENCE);
  if (profile_is_flushed())
    return;

  int cancel_state; // A thread that is cancelled while it waits would keep the lock.
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  request_write();
  pthread_setcancelstate(cancel_state, NULL);
}
