// Gets a device ready for counting. All modules are loaded at once and before any launch, since
// loading one later could wait for a kernel that is itself waiting for the next launch.
#include "core/state.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define TRY(call)                                                                                  \
  do {                                                                                             \
    cudaError_t status = (call);                                                                   \
    if (status != cudaSuccess) return status;                                                      \
  } while (0)

const HostModule *any_host(void) {
  for (Module *module = runtime.modules; module; module = module->next)
    if (module->host) return module->host;
  return NULL;
}

static cudaError_t describe_device(const HostModule *host, Device *device) {
  union {
    struct cudaDeviceProp properties;
    char room_for_later_versions[4096];
  } reply;
  TRY(CUDART(host, cudaGetDeviceProperties)(&reply.properties, device->ordinal));
  snprintf(device->name, sizeof device->name, "%s", reply.properties.name);

#define DEVICE_ATTRIBUTE(ID, attribute) attribute,
  static const enum cudaDeviceAttr attributes[] = {DEVICE_PROPERTIES(DEVICE_ATTRIBUTE)};
  Buffer payload = {0};
  put_number(&payload, device->ordinal);
  put_text(&payload, device->name);
  put_number(&payload, is_on_cpu_device());
  put_number(&payload, DEVICE_PROPERTY_COUNT);
  for (size_t i = 0; i < DEVICE_PROPERTY_COUNT; i++) {
    int value = 0;
    CUDART(host, cudaDeviceGetAttribute)(&value, attributes[i], device->ordinal);
    put_number(&payload, value);
  }
  profile_record(RECORD_DEVICE, &payload);
  buffer_clear(&payload);
  device->is_described = true;
  return cudaSuccess;
}

static cudaError_t map_log(const HostModule *host, Device *device) {
  if (!device->log) {
    void *log = mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (log == MAP_FAILED) return cudaErrorMemoryAllocation;
    // Copy-on-write would part us from the pages that the GPU has.
    madvise(log, LOG_BYTES, MADV_DONTFORK);
    device->log = log;
  }
  TRY(CUDART(host, cudaHostRegister)(device->log, LOG_BYTES,
                                     cudaHostRegisterMapped | cudaHostRegisterPortable));
  TRY(CUDART(host, cudaHostGetDevicePointer)((void **)&device->log_on_device, device->log, 0));
  return CUDART(host, cudaStreamCreateWithFlags)(&device->stream, cudaStreamNonBlocking);
}

// Now, since allocating between two launches could keep them from overlapping.
static cudaError_t allocate_bank_pool(const HostModule *host, Device *device) {
  void *pool;
  if (CUDART(host, cudaMalloc)(&pool, BANK_POOL_BYTES) != cudaSuccess) return cudaSuccess;
  TRY(CUDART(host, cudaMemsetAsync)(pool, 0, BANK_POOL_BYTES, device->stream));
  device->bank_pool = pool;
  return CUDART(host, cudaStreamSynchronize)(device->stream);
}

static cudaError_t copy(const Image *image, void *to, const void *from, size_t size) {
  const HostModule *host = image->module->host;
  TRY(CUDART(host, cudaMemcpyAsync)(to, from, size, cudaMemcpyDefault, image->device->stream));
  return CUDART(host, cudaStreamSynchronize)(image->device->stream);
}

static cudaError_t fetch_table(Image *image, const ModuleHeader *header) {
  void *bytes = malloc(header->table_bytes);
  cudaError_t status = bytes ? copy(image, bytes, (const void *)header->table, header->table_bytes)
                             : cudaErrorMemoryAllocation;
  Table *table = status == cudaSuccess ? table_read(bytes, header->table_bytes, NULL, 0) : NULL;
  free(bytes);
  image->kernels = table ? calloc(table->unit_count + 1, sizeof *image->kernels) : NULL;
  if (!image->kernels) return status == cudaSuccess ? cudaErrorMemoryAllocation : status;
  image->table = table;
  for (unsigned i = 0; i < table->unit_count; i++) {
    Kernel *kernel = &image->kernels[i];
    const TableUnit *unit = &table->units[i];
    *kernel =
        (Kernel){.image = image, .unit = unit, .state_offset = unit->state_offset, .owner = kernel};
    if (!(unit->flags & UNIT_GUEST))
      put_bytes(&image->device->kernels, (void *)&kernel, sizeof(Kernel *));
  }
  if (image->device->kernels.failed) lose_memory();
  return cudaSuccess;
}

// Without the memory, --detail reports its accesses as untraced.
static cudaError_t share_footprint(Image *image, ModuleHeader *header, void *header_on_device) {
  const HostModule *host = image->module->host;
  Device *device = image->device;
  size_t slot_bytes = FOOTPRINT_SLOT_WORDS * sizeof(uint64_t), slots = 1;
  for (size_t most = (number_setting("FLOPMETER_FOOTPRINT_MB", 128) << 20) / slot_bytes;
       slots * 2 <= most;)
    slots *= 2;
  if (!device->footprint) {
    if (CUDART(host, cudaMalloc)(&device->footprint, slots * slot_bytes) != cudaSuccess)
      return cudaSuccess;
    TRY(CUDART(host, cudaMemsetAsync)(device->footprint, 0, slots * slot_bytes, device->stream));
  }
  header->footprint = (uint64_t)device->footprint;
  header->footprint_mask = slots - 1;
  return copy(image, header_on_device, header, sizeof *header);
}

static cudaError_t load_image(Image *image) {
  const HostModule *host = image->module->host;
  void *address;
  ModuleHeader header;
  TRY(CUDART(host, cudaGetSymbolAddress)(&address, host->header));
  TRY(copy(image, &header, address, sizeof header));
  if (header.abi_version != ABI_VERSION) return cudaErrorInvalidKernelImage;
  FunctionAttributes reply;
  TRY(CUDART(host, cudaFuncGetAttributes)(&reply.attributes, host->drain)); // Loads the drain.
  image->states = header.states;
  if (!image->table) TRY(fetch_table(image, &header));
  return image->table->build & BUILD_DETAIL ? share_footprint(image, &header, address)
                                            : cudaSuccess;
}

static int compare_words(const void *left, const void *right) {
  uint64_t a, b;
  memcpy(&a, left, sizeof a);
  memcpy(&b, right, sizeof b);
  return (a > b) - (a < b);
}

static int compare_symbols(const void *left, const void *right) {
  return strcmp(((const Stub *)left)->symbol, ((const Stub *)right)->symbol);
}

static void sort(Buffer *items, size_t size, int (*compare)(const void *, const void *)) {
  if (items->size > 0) qsort(items->data, items->size / size, size, compare);
  if (items->failed) lose_memory();
}

static void index_image(Device *device, const HostModule *host, Image *image) {
  Buffer by_symbol = {0};
  for (unsigned i = 0; image->is_loaded && i < image->table->unit_count; i++) {
    Kernel *kernel = &image->kernels[i];
    if (kernel->unit->flags & UNIT_GUEST) {
      put_bytes(&device->guests, &(Guest){kernel->unit->id, kernel}, sizeof(Guest));
      device->guest_words += LOG_GUEST_HEADER_WORDS + kernel->unit->shape.counters;
    } else {
      put_bytes(&by_symbol, &(Stub){.kernel = kernel, .symbol = kernel->unit->symbol},
                sizeof(Stub));
    }
  }
  sort(&by_symbol, sizeof(Stub), compare_symbols);
  for (size_t i = 0; i < host->kernel_count; i++) {
    Stub stub = {.address = host->kernels[i].stub, .symbol = host->kernels[i].symbol};
    const Stub *found = by_symbol.size
                            ? bsearch(&stub, by_symbol.data, BUFFER_COUNT(Stub, by_symbol),
                                      sizeof stub, compare_symbols)
                            : NULL;
    stub.kernel = found ? found->kernel : NULL;
    put_bytes(&device->stubs, &stub, sizeof stub);
  }
  buffer_clear(&by_symbol);
}

static void load_modules(Device *device) {
  device->modules_seen = runtime.module_changes;
  device->stubs.size = device->guests.size = device->guest_words = 0;
  for (Module *module = runtime.modules; module; module = module->next) {
    Image **image = &module->images[device->ordinal];
    if (!module->host) continue;
    if (!*image && (*image = calloc(1, sizeof **image)))
      **image = (Image){.module = module, .device = device};
    if (!*image) {
      lose_memory();
      continue;
    }
    // A module may well have no code for this GPU. Its kernels are reported if they run after all.
    if (!(*image)->is_loaded) {
      // Each static cudart has its own current device.
      ThreadState before = enter_device(module->host, device->ordinal);
      (*image)->is_loaded = load_image(*image) == cudaSuccess;
      leave_device(before);
    }
    index_image(device, module->host, *image);
  }
  sort(&device->stubs, sizeof(Stub), compare_words);
  sort(&device->guests, sizeof(Guest), compare_words);
}

typedef struct {
  const HostModule *host;
  Device *device;
  cudaError_t status;
} Attachment;

static void *attach(void *argument) {
  Attachment *job = argument;
  Device *device = job->device;
  ThreadState before = enter_device(job->host, device->ordinal);
  job->status = device->is_described ? cudaSuccess : describe_device(job->host, device);
  if (job->status == cudaSuccess && !device->is_attached) job->status = map_log(job->host, device);
  if (job->status == cudaSuccess && !device->is_attached)
    job->status = allocate_bank_pool(job->host, device);
  leave_device(before);
  device->is_attached = job->status == cudaSuccess;
  if (device->is_attached) load_modules(device);
  return NULL;
}

void detach_device(Device *device) {
  collect_finished();
  abandon_drains(device, "the device was reset before all counters were read");
  device->is_attached = device->is_broken = false;
  device->footprint = NULL;
  forget_banks(device);
  for (Module *module = runtime.modules; module; module = module->next)
    if (module->images[device->ordinal]) module->images[device->ordinal]->is_loaded = false;
}

// A reset may come from code without hooks. It shows in that the log is no longer registered.
static bool was_reset(const HostModule *host, const Device *device) {
  union {
    struct cudaPointerAttributes attributes;
    char room_for_later_versions[256];
  } reply;
  return CUDART(host, cudaPointerGetAttributes)(&reply.attributes, device->log) == cudaSuccess &&
         reply.attributes.type != cudaMemoryTypeHost;
}

Device *attach_device(const HostModule *host, int ordinal) {
  runtime_start();
  if (ordinal < MAX_DEVICES && !runtime.devices[ordinal] &&
      (runtime.devices[ordinal] = calloc(1, sizeof(Device))))
    runtime.devices[ordinal]->ordinal = ordinal;
  Device *device = ordinal < MAX_DEVICES ? runtime.devices[ordinal] : NULL;
  if (!device) {
    profile_note(NOTE_INCOMPLETE, "device %d was not counted; the limit is %d devices", ordinal,
                 MAX_DEVICES);
    return NULL;
  }
  if (device->is_attached && was_reset(host, device)) detach_device(device);
  if (device->is_broken) return NULL;
  if (device->is_attached && device->modules_seen == runtime.module_changes) return device;

  Attachment job = {host, device, cudaErrorMemoryAllocation};
  run_aside(attach, &job);
  if (job.status == cudaSuccess) return device;
  device->is_broken = true;
  profile_note(NOTE_INCOMPLETE, "cannot count on device %d: %s", ordinal,
               CUDART(host, cudaGetErrorString)(job.status));
  return NULL;
}

// The first of the items that start with this word, and how many there are.
static void *find_range(const Buffer *items, size_t size, const void *key, size_t *count) {
  uint8_t *first =
      items->size ? bsearch(key, items->data, items->size / size, size, compare_words) : NULL;
  *count = 0;
  while (first && first > items->data && !compare_words(key, first - size)) first -= size;
  while (first && first + *count * size < items->data + items->size &&
         !compare_words(key, first + *count * size))
    ++*count;
  return first;
}

const Stub *find_stubs(const Device *device, const void *address, size_t *count) {
  return find_range(&device->stubs, sizeof(Stub), (const void *)&address, count);
}

// Guests of closed modules may share an id, but such a module's kernels can only run its own.
Kernel *find_guest(const Kernel *host, uint64_t id) {
  size_t count;
  const Guest *guests = find_range(&host->image->device->guests, sizeof(Guest), &id, &count);
  for (size_t i = 0; i < count; i++)
    if (guests[i].guest->image == host->image ||
        host->image->table->build & guests[i].guest->image->table->build & BUILD_OPEN_WORLD)
      return guests[i].guest;
  return NULL;
}
