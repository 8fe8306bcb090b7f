// Waits for the devices to finish and then sweeps every kernel's counters, so that launches made
// without hooks or without drains are counted too.
#include "core/settle.h"
#include "abi/constants.h"
#include "core/devices.h"
#include "core/drains.h"
#include "core/regions.h"
#include "gpu/timing.h"
#include <stdlib.h>

enum { POLLS_A_SECOND = 10000 };

// On the heap, and freed by whichever of its two threads is last, since the wait may be given up.
typedef struct {
  const Cudart *cudart;
  GpuContext context;
  GpuStream *stream; // NULL for the whole context.
  GpuStatus status;
  atomic_int holders;
  atomic_bool is_given_up;
} Wait;

static void release(Wait *wait) {
  if (--wait->holders == 0)
    free(wait);
}

static void sleep_briefly(void) {
  nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_A_SECOND / POLLS_A_SECOND}, NULL);
}

// A thread that is blocked in cudart cannot be called back, and would still be there as cudart
// shuts down. So it polls first, and only blocks once that will take no time.
static void poll_context(const Wait *wait) {
  GpuMark *mark = mark_context();
  if (!mark)
    return;
  while (!wait->is_given_up && is_mark_pending(mark))
    sleep_briefly();
  free_mark(mark);
}

static void *synchronise(void *argument) {
  Wait *wait = argument;
  const Cudart *cudart = wait->cudart;
  GpuVisit visit = gpu_enter(cudart, wait->context);
  if (!wait->stream)
    poll_context(wait);
  if (!wait->is_given_up)
    wait->status = gpu_wait(cudart, wait->stream);
  gpu_leave(visit);
  release(wait);
  return NULL;
}

static void give_up(Wait *wait) {
  wait->is_given_up = true;
  for (unsigned polls = 0; polls < POLLS_A_SECOND / 10 && wait->holders > 1; polls++)
    sleep_briefly();
}

static uint64_t device_progress(void) {
  collect_finished();
  return runtime.drains_read + cpu_device_progress();
}

// Returns NULL, or why the work did not finish.
static const char *wait_for(const Cudart *cudart, GpuContext context, GpuStream *stream,
                            unsigned long seconds) {
  Wait *wait = malloc(sizeof *wait);
  if (!wait)
    return "out of memory";
  *wait = (Wait){cudart, context, stream, GPU_OK, 2};
  const char *problem = "the device was still busy after FLOPMETER_WAIT_SECONDS";
  if (seconds == 0)
    run_aside(synchronise, wait);
  if (seconds == 0 || run_aside_for(seconds, device_progress, synchronise, wait))
    problem = wait->status == GPU_OK ? NULL : gpu_error_text(cudart, wait->status);
  else
    give_up(wait);
  release(wait);
  return problem;
}

// Synchronising a device would invalidate a capture. The drains tell as much, if each launch has
// one.
static const char *wait_for_drains(Device *device, unsigned long seconds) {
  if (device->has_undrained)
    return "counters could not be read during a stream capture";
  uint64_t progress = device_progress();
  for (unsigned long idle_polls = 0; has_pending_drains(device); idle_polls++) {
    if (idle_polls == (seconds ? seconds : runtime.wait_seconds) * POLLS_A_SECOND)
      return "the device was still busy after FLOPMETER_WAIT_SECONDS";
    sleep_briefly();
    uint64_t before = progress;
    progress = device_progress();
    if (progress != before)
      idle_polls = 0;
  }
  return NULL;
}

typedef struct {
  Device *device;
  size_t next; // Among the device's kernels.
  const Region *region;
} Sweep;

static bool is_finished(const Sweep *sweep) {
  return sweep->next == BUFFER_COUNT(Kernel *, sweep->device->kernels);
}

// Queues drains until all kernels have one, or the log is full.
static void *queue_drains(void *argument) {
  Sweep *sweep = argument;
  Device *device = sweep->device;
  for (; !is_finished(sweep); sweep->next++) {
    Kernel *kernel = BUFFER_ITEMS(Kernel *, device->kernels)[sweep->next];
    if (!kernel->image->module->host || !kernel->image->is_loaded)
      continue;
    Drain *drain = expect_launch(kernel, 0, sweep->region, EXPECT_LEFTOVERS, NULL);
    if (!drain)
      return NULL;
    kernel->held_open = false;
    GpuVisit visit = gpu_enter(cudart_of(kernel->image), device->context);
    submit_drains(drain, device->stream, true);
    gpu_leave(visit);
  }
  device->has_undrained = false;
  return NULL;
}

static const char *sweep_device(const Cudart *cudart, Device *device, unsigned long seconds) {
  Sweep sweep = {device, 0, runtime.totals_only ? current_region() : &runtime.root};
  do {
    collect_finished();
    run_aside(queue_drains, &sweep);
    if (!is_finished(&sweep) && !has_pending_drains(device))
      return "out of memory";
    const char *problem = wait_for(cudart, device->context, device->stream, seconds);
    if (problem)
      return problem;
  } while (!is_finished(&sweep));
  collect_finished();
  return device->has_undrained ? "the kernel that reads counters could not be launched" : NULL;
}

static void settle_device(const Cudart *cudart, GpuContext context, unsigned long seconds) {
  // Before attaching, which could wait without limit for a running kernel.
  const char *problem = runtime.captures ? NULL : wait_for(cudart, context, NULL, seconds);
  Device *device = problem ? find_device(context) : attach_device(cudart, context);
  if (!device)
    return;
  if (!problem && runtime.captures)
    problem = wait_for_drains(device, seconds);
  if (!problem)
    problem = sweep_device(cudart, device, seconds);
  if (!problem)
    return;
  collect_finished();
  abandon_drains(device, problem);
  device->is_broken = true; // What its counters hold now may be part of a launch.
  profile_note(NOTE_INCOMPLETE, "device %d did not finish: %s", context.ordinal, problem);
}

static void settle_context(const Cudart *cudart, GpuContext context, bool is_in_use,
                           unsigned long seconds) {
  Device *device = find_device(context);
  if (is_in_use && (!device || !device->is_broken))
    settle_device(cudart, context, seconds);
  else if (!is_in_use && device && device->is_attached)
    detach_device(device);
}

void settle(unsigned long seconds) {
  while (runtime.settling)
    pthread_cond_wait(&runtime.idle, &runtime.lock);
  runtime.settling = true;
  struct timespec deadline = deadline_in(0);
  deadline.tv_sec += (time_t)(seconds ? seconds : runtime.wait_seconds);
  while (runtime.launching > 0 &&
         pthread_cond_timedwait(&runtime.idle, &runtime.lock, &deadline) == 0) {
  }

  const Cudart *cudart = any_cudart();
  bool exists = cudart != NULL;
  for (int ordinal = 0; exists && ordinal < MAX_DEVICES; ordinal++) {
    bool is_in_use = device_is_in_use(ordinal, &exists);
    settle_context(cudart, (GpuContext){ordinal}, is_in_use, seconds);
  }
  for (unsigned slot = MAX_DEVICES; cudart && slot < MAX_CONTEXTS && runtime.devices[slot];
       slot++) {
    GpuContext context = runtime.devices[slot]->context;
    settle_context(cudart, context, context_exists(context), seconds);
  }
  timing_flush();
  runtime.launched = false;
  runtime.settling = false;
  pthread_cond_broadcast(&runtime.idle);
}
