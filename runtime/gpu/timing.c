// CUPTI is loaded on demand and never required. It serves one client at a time, so flopmeter stands
// back if another tool is there first.
#include "gpu/timing.h"
#include "abi/counters.h"
#include "gpu/gpu.h"
#include "system/profile.h"
#include <cupti.h>
#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define CUPTI_FUNCTIONS(X) \
  X(cuptiActivityEnable) X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) \
  X(cuptiActivityGetNumDroppedRecords) X(cuptiActivityRegisterCallbacks) X(cuptiGetResultString) \
  X(cuptiActivityDisable) X(cuptiSubscribe) X(cuptiUnsubscribe)
// clang-format on

#define IS_TAKEN "another tool is using CUPTI"

enum { BUFFER_BYTES = 1 << 20 };

// Later versions of these records only add fields.
typedef CUpti_ActivityKernel9 CuptiKernel;
typedef CUpti_ActivityMemcpy5 CuptiCopy;

#define CUPTI_POINTER(name) __typeof__(&(name)) name; // NOLINT(bugprone-macro-parentheses)

static struct {
  CUPTI_FUNCTIONS(CUPTI_POINTER)
} cupti;

static struct {
  pthread_mutex_t lock;
  atomic_bool has_started, active, paused;
  CUpti_SubscriberHandle subscriber;
  void *by_symbol;
  Buffer kernels, payload; // The former holds KernelTime pointers.
} timing = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int compare_symbols(const void *left, const void *right) {
  return strcmp(((const KernelTime *)left)->symbol, ((const KernelTime *)right)->symbol);
}

static KernelTime *kernel_named(const char *symbol) {
  KernelTime *const *found = (KernelTime *const *)tfind(&(KernelTime){.symbol = (char *)symbol},
                                                        &timing.by_symbol, compare_symbols);
  if (found)
    return *found;
  KernelTime *kernel = calloc(1, sizeof *kernel + strlen(symbol) + 1);
  if (!kernel)
    return NULL;
  kernel->symbol = memcpy(kernel + 1, symbol, strlen(symbol) + 1);
  kernel->number = BUFFER_COUNT(KernelTime *, timing.kernels);
  put_bytes(&timing.kernels, (void *)&kernel, sizeof(KernelTime *));
  if (timing.kernels.failed) {
    free(kernel);
    return NULL;
  }
  tsearch(kernel, &timing.by_symbol, compare_symbols);
  put_text(&timing.payload, symbol);
  profile_record(RECORD_SYMBOL, &timing.payload);
  return kernel;
}

static void record_kernel(const CuptiKernel *record) {
  const char *symbol = record->name ? record->name : "(unnamed)";
  KernelTime *kernel =
      strncmp(symbol, DRAIN_SYMBOL, strlen(DRAIN_SYMBOL)) ? kernel_named(symbol) : NULL;
  if (!kernel)
    return;
  // Without timestamps the record still shows that the kernel ran.
  uint64_t nanoseconds = record->end > record->start ? record->end - record->start : 0;
  if (record->end == 0)
    profile_note(NOTE_NO_TIMES, "CUPTI had no room for the timestamps of some launches");
  kernel->launches++;
  kernel->nanoseconds += nanoseconds;
  put_timing(&timing.payload, &(TimingRecord){.device = record->deviceId,
                                              .symbol = kernel->number,
                                              .grid_id = (uint32_t)record->gridId,
                                              .start = record->start,
                                              .nanoseconds = nanoseconds,
                                              .registers = record->registersPerThread,
                                              .shared_bytes = (uint64_t)record->staticSharedMemory +
                                                              record->dynamicSharedMemory});
  profile_record(RECORD_TIMING, &timing.payload);
}

static CopyKind direction_of(const CuptiCopy *record) {
  switch (record->copyKind) {
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
    return COPY_TO_DEVICE;
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
    return COPY_TO_HOST;
  default:
    return COPY_OTHER;
  }
}

static void record_copy(const CuptiCopy *record) {
  uint64_t nanoseconds = record->end > record->start ? record->end - record->start : 0;
  put_copy(&timing.payload, &(CopyRecord){direction_of(record), record->bytes, nanoseconds});
  profile_record(RECORD_COPY, &timing.payload);
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  (void)size;
  pthread_mutex_lock(&timing.lock);
  for (CUpti_Activity *record = NULL;
       !timing.paused &&
       cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      record_kernel((const CuptiKernel *)record);
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
      record_copy((const CuptiCopy *)record);
  }
  pthread_mutex_unlock(&timing.lock);
  size_t dropped = 0;
  cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  if (dropped)
    profile_note(NOTE_NO_TIMES, "CUPTI dropped some of its records");
  free(buffer);
}

// None is ever enabled.
static void CUPTIAPI ignore_callback(void *context, CUpti_CallbackDomain domain,
                                     CUpti_CallbackId id, const void *data) {
  (void)context;
  (void)domain;
  (void)id;
  (void)data;
}

static void unsubscribe(void) {
  cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_MEMCPY);
  cupti.cuptiUnsubscribe(timing.subscriber);
}

// Returns NULL, or why there will be no times.
static const char *load_cupti(void) {
  const char *path = getenv("FLOPMETER_CUPTI");
  if (path && !strcmp(path, "off"))
    return "FLOPMETER_CUPTI is off";
  if (!path && is_on_cpu_device())
    return "the CPU device does not time kernels";
  if (!path)
    path = CUPTI_LIBRARY;
  if (getenv("CUDA_INJECTION64_PATH")) // That tool may have yet to subscribe.
    return IS_TAKEN;
  void *library = dlopen(path, RTLD_LAZY);
  if (!library)
    return "CUPTI was not found; set FLOPMETER_CUPTI to the path of " CUPTI_LIBRARY;
#define FIND_CUPTI_FUNCTION(name)                                                                  \
  cupti.name = dlsym(library, #name);                                                              \
  if (!cupti.name)                                                                                 \
    return "the CUPTI library lacks " #name;
  CUPTI_FUNCTIONS(FIND_CUPTI_FUNCTION)

  // Only this call tells whether another client is there.
  CUptiResult result = cupti.cuptiSubscribe(&timing.subscriber, ignore_callback, NULL);
  bool is_subscribed = result == CUPTI_SUCCESS;
  if (is_subscribed)
    result = cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
  if (result == CUPTI_SUCCESS)
    result = cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (result == CUPTI_SUCCESS)
    result = cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
  if (result == CUPTI_SUCCESS)
    return NULL;
  if (is_subscribed)
    unsubscribe();
  const char *text = "CUPTI refused to start";
  cupti.cuptiGetResultString(result, &text);
  return result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED ? IS_TAKEN : text;
}

// No thread waits for the first, which needs the loader.
void timing_start(void) {
  if (timing.has_started || atomic_exchange(&timing.has_started, true))
    return;
  const char *problem = load_cupti();
  if (problem)
    profile_note(NOTE_NO_TIMES, "%s", problem);
  timing.active = !problem;
}

// Unforced, CUPTI would hold back a whole buffer for the sake of one unfinished record.
void timing_flush(void) {
  if (timing.active)
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void timing_hand_over(void) {
  timing.has_started = true;
  timing_flush();
  if (atomic_exchange(&timing.active, false))
    unsubscribe();
  profile_note(NOTE_NO_TIMES, "the program uses CUPTI itself");
}

void timing_pause(bool paused) {
  timing.paused = paused;
}

void for_each_kernel_time(void (*visit)(void *context, const KernelTime *time), void *context) {
  pthread_mutex_lock(&timing.lock);
  for (size_t i = 0; i < BUFFER_COUNT(KernelTime *, timing.kernels); i++)
    visit(context, BUFFER_ITEMS(KernelTime *, timing.kernels)[i]);
  pthread_mutex_unlock(&timing.lock);
}
