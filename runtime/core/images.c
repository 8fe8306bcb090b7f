// All modules are loaded at once and before any launch, since loading one later could wait for a
// kernel that is itself waiting for the next launch.
#include "core/images.h"
#include "core/index.h"
#include "core/stack.h"
#include <stdlib.h>

enum { DEFAULT_FOOTPRINT_MEGABYTES = 128, MEGABYTE = 1 << 20 };

static GpuStatus copy(const Image *image, void *to, const void *from, size_t size) {
  return gpu_copy(cudart_of(image), image->device->stream, to, from, size);
}

static void add_kernels(Image *image) {
  for (unsigned i = 0; i < image->table->unit_count; i++) {
    Kernel *kernel = &image->kernels[i];
    const TableUnit *unit = &image->table->units[i];
    *kernel =
        (Kernel){.image = image, .unit = unit, .state_offset = unit->state_offset, .owner = kernel};
    if (!(unit->flags & UNIT_INDIRECT_CALLEE))
      put_bytes(&image->device->kernels, (void *)&kernel, sizeof(Kernel *));
  }
  if (image->device->kernels.failed)
    lose_memory();
}

static GpuStatus fetch_table(Image *image, const ModuleHeader *header) {
  void *bytes = malloc(header->table_bytes);
  if (!bytes)
    return GPU_OUT_OF_MEMORY;
  GpuStatus status = copy(image, bytes, (const void *)header->table, header->table_bytes);
  Table *table = status == GPU_OK ? table_read(bytes, header->table_bytes, NULL, 0) : NULL;
  free(bytes);
  if (status != GPU_OK)
    return status;
  image->kernels = table ? calloc(table->unit_count + 1, sizeof *image->kernels) : NULL;
  if (!image->kernels)
    return GPU_OUT_OF_MEMORY;
  image->table = table;
  add_kernels(image);
  return GPU_OK;
}

// Without the memory, --detail reports its accesses as untraced.
static GpuStatus share_footprint(Image *image, ModuleHeader *header, void *header_on_device) {
  Device *device = image->device;
  size_t slot_bytes = FOOTPRINT_SLOT_WORDS * sizeof(uint64_t);
  size_t most_slots =
      number_setting("FLOPMETER_FOOTPRINT_MB", DEFAULT_FOOTPRINT_MEGABYTES) * MEGABYTE / slot_bytes;
  size_t slots = 1;
  while (slots * 2 <= most_slots)
    slots *= 2;
  if (!device->footprint) {
    GpuStatus status = gpu_allocate_zeroed(cudart_of(image), device->stream, slots * slot_bytes,
                                           &device->footprint);
    if (status != GPU_OK || !device->footprint)
      return status;
  }
  header->footprint = (uint64_t)device->footprint;
  header->footprint_mask = slots - 1;
  return copy(image, header_on_device, header, sizeof *header);
}

static GpuStatus load_image(Image *image) {
  const HostModule *host = image->module->host;
  void *address;
  GpuStatus status = gpu_find_variable(host->cudart, host->header, &address);
  ModuleHeader header;
  if (status == GPU_OK)
    status = copy(image, &header, address, sizeof header);
  if (status != GPU_OK)
    return status;
  if (header.abi_version != ABI_VERSION)
    return GPU_WRONG_CODE;
  image->states = header.states;
  add_stack_needs(image->device, &header);

  size_t unused;
  status = gpu_shared_memory_limit(host->cudart, host->drain, &unused); // Loads the drain.
  if (status == GPU_OK && !image->table)
    status = fetch_table(image, &header);
  if (status == GPU_OK && image->table->build & BUILD_DETAIL)
    status = share_footprint(image, &header, address);
  return status;
}

// NULL if memory runs out.
static Image *find_or_add_image(Module *module, Device *device) {
  Image **image = &module->images[device->slot];
  if (*image)
    return *image;
  *image = malloc(sizeof **image);
  if (*image)
    **image = (Image){.module = module, .device = device};
  else
    lose_memory();
  return *image;
}

void load_modules(Device *device) {
  device->modules_seen = runtime.module_changes;
  for (Module *module = runtime.modules; module; module = module->next) {
    Image *image = module->host ? find_or_add_image(module, device) : NULL;
    if (!image || image->is_loaded)
      continue;
    // Each static cudart has its own current device.
    GpuVisit visit = gpu_enter(cudart_of(image), device->context);
    // A module may well have no code for this GPU. Its kernels are reported if they run after all.
    image->is_loaded = load_image(image) == GPU_OK;
    gpu_leave(visit);
  }
  rebuild_index(device);
}
