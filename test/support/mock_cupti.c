// Stands in for CUPTI. The test program says which records it should deliver.
#include <cupti.h>
#include <stdbool.h>
#include <stdlib.h>

typedef union {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
} Record;

static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static uint8_t *buffer;
static size_t capacity, used;
static uint64_t now = 1;
static bool has_subscriber;

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  (void)flags;
  if (buffer)
    complete(NULL, 0, buffer, capacity, used);
  buffer = NULL;
  used = 0;
  return CUPTI_SUCCESS;
}

static void add(Record record) {
  size_t most_records;
  if (used + sizeof record > capacity)
    cuptiActivityFlushAll(0);
  if (!buffer)
    request(&buffer, &capacity, &most_records);
  *(Record *)(buffer + used) = record;
  used += sizeof record;
}

// Without a time, the record has no timestamps.
void mock_kernel(const char *name, uint32_t grid_id, uint64_t nanoseconds) {
  add((Record){.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                          .name = name,
                          .gridId = grid_id,
                          .start = nanoseconds ? now : 0,
                          .end = nanoseconds ? now + nanoseconds : 0,
                          .registersPerThread = 64}});
  now += nanoseconds;
}

void mock_copy(uint64_t bytes, uint64_t nanoseconds) {
  add((Record){.copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                        .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                        .bytes = bytes,
                        .start = now,
                        .end = now + nanoseconds}});
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requester,
                                           CUpti_BuffersCallbackCompleteFunc completer) {
  request = requester;
  complete = completer;
  return CUPTI_SUCCESS;
}

// As its header says, this is the one call that knows of other clients.
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *context) {
  (void)callback;
  if (has_subscriber || getenv("MOCK_CUPTI_IS_TAKEN"))
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  *subscriber = context;
  has_subscriber = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
  (void)subscriber;
  has_subscriber = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  (void)kind;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t size, CUpti_Activity **record) {
  *record = (CUpti_Activity *)(*record ? (uint8_t *)*record + sizeof(Record) : records);
  return (uint8_t *)*record < records + size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  return kind == CUPTI_ACTIVITY_KIND_KERNEL ? CUPTI_ERROR_NOT_COMPATIBLE : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped) {
  (void)context;
  (void)stream;
  *dropped = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
  *text = result == CUPTI_SUCCESS ? "success" : "failure";
  return CUPTI_SUCCESS;
}
