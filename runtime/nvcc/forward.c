// Makes a call between the runtime's hooks, as the wrappers that the pass builds do.
#include "nvcc/forward.h"
#include <stdbool.h>
#include <string.h>

enum { NOT_SUPPORTED = 801 }; // To cudart and to the driver alike.

#define DECLARE_FUNCTION(name) CudaFunction name;
#define LIST_FUNCTION(name) (const void *)(name),

CUDART_FUNCTIONS(DECLARE_FUNCTION)

const Cudart flopmeter_cudart = {{CUDART_FUNCTIONS(LIST_FUNCTION)}};

// Only launches and cudaGraphAddNode have positions that count from the end.
static int word_count(const Hook *hook) {
  enum { ADD_NODE_WORDS = 6 };

  if (hook->kind != HOOK_GRAPH_ADD_NODE)
    return CALL_WORDS;
  return ADD_NODE_WORDS - (CUDA_MAJOR < 13 && !strstr(hook->name, "_v2"));
}

static uint64_t *word_at(const Hook *hook, uint64_t *words, int position, uint64_t *nowhere) {
  if (position == FLOPMETER_NONE)
    return nowhere;
  return &words[position < 0 ? word_count(hook) + position : position];
}

int flopmeter_forward(const Hook *hook, uint64_t words[CALL_WORDS]) {
  static const HostModule module = {.abi_version = ABI_VERSION, .cudart = &flopmeter_cudart};
  if (!hook->function)
    return NOT_SUPPORTED;
  bool is_launch = (hook->kind & ~HOOK_PER_THREAD_STREAM) == HOOK_LAUNCH;
  uint64_t nowhere = 0;
  uint64_t *detail = word_at(hook, words, hook->detail, &nowhere);
  uint64_t *shared_bytes =
      word_at(hook, words, is_launch ? SHARED_BYTES_POSITION : FLOPMETER_NONE, &nowhere);
  HookCall call = {.kind = hook->kind,
                   .subject = (const void *)*word_at(hook, words, hook->subject, &nowhere),
                   .detail = (const void *)*detail,
                   .shared_bytes = *shared_bytes};
  flopmeter_before(&module, &call);
  int status;
  do {
    *detail = (uint64_t)call.detail;
    *shared_bytes = call.shared_bytes;
    status = hook->function(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                            words[7]);
  } while (flopmeter_after(&module, &call, status));
  return status;
}
