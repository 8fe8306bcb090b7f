// Both indices are arrays, sorted by the first word of each item.
#include "core/index.h"
#include <search.h>
#include <stdlib.h>
#include <string.h>

int compare_words(const void *left, const void *right) {
  uint64_t a;
  uint64_t b;
  memcpy(&a, left, sizeof a);
  memcpy(&b, right, sizeof b);
  return (a > b) - (a < b);
}

static int compare_symbols(const void *left, const void *right) {
  return strcmp(((const Stub *)left)->symbol, ((const Stub *)right)->symbol);
}

static void sort(Buffer *items, size_t size, int (*compare)(const void *, const void *)) {
  if (items->size > 0)
    qsort(items->data, items->size / size, size, compare);
  if (items->failed)
    lose_memory();
}

static void index_image(Device *device, const HostModule *host, Image *image) {
  Buffer by_symbol = {0};
  for (unsigned i = 0; image->is_loaded && i < image->table->unit_count; i++) {
    Kernel *kernel = &image->kernels[i];
    if (kernel->unit->flags & UNIT_INDIRECT_CALLEE) {
      put_bytes(&device->indirect_callees, &(IndirectCallee){kernel->unit->id, kernel},
                sizeof(IndirectCallee));
      device->callee_words += LOG_CALLEE_HEADER_WORDS + kernel->unit->layout.counters;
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

void rebuild_index(Device *device) {
  device->stubs.size = 0;
  device->indirect_callees.size = 0;
  device->callee_words = 0;
  for (Module *module = runtime.modules; module; module = module->next)
    if (module->host && module->images[device->slot])
      index_image(device, module->host, module->images[device->slot]);
  sort(&device->stubs, sizeof(Stub), compare_words);
  sort(&device->indirect_callees, sizeof(IndirectCallee), compare_words);
}

// The first of the items that start with this word, and how many there are.
static void *find_range(const Buffer *items, size_t size, const void *key, size_t *count) {
  uint8_t *first =
      items->size ? bsearch(key, items->data, items->size / size, size, compare_words) : NULL;
  *count = 0;
  while (first && first > items->data && !compare_words(key, first - size))
    first -= size;
  while (first && first + *count * size < items->data + items->size &&
         !compare_words(key, first + *count * size)) {
    ++*count;
  }
  return first;
}

typedef struct {
  const void *handle, *stub;
} KernelHandle;

static void *kernel_handles;

void add_kernel_handle(const void *handle, const void *stub) {
  KernelHandle *const *known =
      (KernelHandle *const *)tfind((const void *)&handle, &kernel_handles, compare_words);
  KernelHandle *entry = known ? *known : malloc(sizeof *entry);
  if (entry)
    *entry = (KernelHandle){handle, stub};
  if (!entry || !tsearch(entry, &kernel_handles, compare_words)) {
    free(entry);
    lose_memory();
  }
}

const Stub *find_stubs(const Device *device, const void *address, size_t *count) {
  KernelHandle *const *known =
      (KernelHandle *const *)tfind((const void *)&address, &kernel_handles, compare_words);
  if (known)
    address = (*known)->stub;
  return find_range(&device->stubs, sizeof(Stub), (const void *)&address, count);
}

// Indirect callees of closed modules may share an id, but such a module's kernels can only run its
// own.
Kernel *find_indirect_callee(const Kernel *caller, uint64_t id) {
  size_t count;
  const IndirectCallee *found =
      find_range(&caller->image->device->indirect_callees, sizeof(IndirectCallee), &id, &count);
  for (size_t i = 0; i < count; i++) {
    const Image *image = found[i].kernel->image;
    if (image == caller->image ||
        caller->image->table->build & image->table->build & BUILD_OPEN_WORLD) {
      return found[i].kernel;
    }
  }
  return NULL;
}
