// The devices and their contexts, and what cudart keeps for each host thread.
#include "cudart/device.h"
#include "abi/cpu_device.h"

static Context contexts[MAX_CONTEXTS];

Caller *caller(void) {
  static _Thread_local Caller own;
  return &own;
}

int device_count(void) {
  static atomic_int count;
  if (count)
    return count;
  const char *wanted = g_getenv("FLOPMETER_CPU_DEVICES");
  count = wanted ? (int)CLAMP(g_ascii_strtoll(wanted, NULL, 10), 1, MAX_DEVICES) : 1;
  return count;
}

__attribute__((constructor)) static void number_contexts(void) {
  for (int i = 0; i < MAX_CONTEXTS; i++) {
    contexts[i].index = i;
    contexts[i].ordinal = i;
  }
}

Context *primary_context(int ordinal) {
  return ordinal >= 0 && ordinal < device_count() ? &contexts[ordinal] : NULL;
}

static bool try_to_activate(Context *context) {
  static _Atomic uint64_t last_id;
  static GMutex lock;
  if (context->is_active)
    return false;
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
  if (context->is_active)
    return false;
  context->id = ++last_id;
  context->stack_bytes = DEFAULT_STACK_BYTES;
  context->is_active = true;
  return true;
}

Context *activate(Context *context) {
  try_to_activate(context);
  return context;
}

Context *new_context(int ordinal) {
  for (Context *context = &contexts[MAX_DEVICES]; context < &contexts[MAX_CONTEXTS]; context++) {
    if (!try_to_activate(context))
      continue;
    context->ordinal = ordinal;
    return context;
  }
  return NULL;
}

Context *current_context(void) {
  Caller *own = caller();
  if (!own->context)
    own->context = primary_context(0);
  return activate(own->context);
}

cudaError_t result(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady)
    caller()->last_error = status;
  return status;
}

EXPORT uint64_t progress(void) __asm__(CPU_PROGRESS);

uint64_t progress(void) {
  return finished_batches;
}
