// Events. Recording makes a new timestamp, since the event may be recorded again before the last
// recording has happened.
#include "cudart/device.h"

typedef atomic_uint_fast64_t Timestamp;

static void stamp(void *timestamp) {
  *(Timestamp *)timestamp = cpu_clock();
}

cudaError_t record_event(cudaEvent_t event, Stream *stream) {
  g_clear_pointer(&event->stamping, release_task);
  cudaError_t status = cudaSuccess;
  if (!capture_status(stream)) {
    event->stamping = host_task_with_copy(stamp, &(uint64_t){0}, sizeof(Timestamp));
    status = submit(stream, g_atomic_rc_box_acquire(event->stamping));
  }
  event->mark = mark_stream(stream);
  return status;
}

uint64_t event_time(cudaEvent_t event) {
  return *(Timestamp *)event->stamping->owned;
}
