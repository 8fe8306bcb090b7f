// The one instance of the state.
#include "core/state.h"

Runtime runtime = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .idle = PTHREAD_COND_INITIALIZER, .root.path = ""};

void lock_runtime(void) {
  look_for_driver();
  pthread_mutex_lock(&runtime.lock);
}

void lose_memory(void) {
  profile_note(NOTE_INCOMPLETE, "flopmeter ran out of memory");
}

const Cudart *any_cudart(void) {
  for (Module *module = runtime.modules; module; module = module->next)
    if (module->host)
      return module->host->cudart;
  return NULL;
}
