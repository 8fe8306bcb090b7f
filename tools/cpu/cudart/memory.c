// Device, managed and pinned memory. Each allocation is a mapping with slack at both ends: GPUs
// hand out large pages, and many programs read a little past their arrays without knowing it.
#include "cudart/device.h"
#include <sys/mman.h>

enum { SLACK_BYTES = 64 << 10 };

static GMutex lock;
static GTree *allocations; // By start.

static int compare_addresses(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
  return (a > b) - (a < b);
}

static void unmap(void *data) {
  Allocation *allocation = data;
  if (allocation->is_ours)
    munmap(allocation->start - SLACK_BYTES, allocation->size + 2ul * SLACK_BYTES);
  g_free(allocation);
}

static GMutexLocker *lock_allocations(void) {
  GMutexLocker *locked = g_mutex_locker_new(&lock);
  if (!allocations)
    allocations = g_tree_new_full(compare_addresses, NULL, NULL, unmap);
  return locked;
}

static void remember(Allocation allocation) {
  g_autoptr(GMutexLocker) locked = lock_allocations();
  allocation.context = current_context();
  allocation.device = allocation.context->ordinal;
  g_tree_insert(allocations, allocation.start, g_memdup2(&allocation, sizeof allocation));
}

cudaError_t allocate(void **pointer, size_t size, enum cudaMemoryType type) {
  if (!pointer)
    return cudaErrorInvalidValue;
  *pointer = NULL;
  if (current_context()->fault || size == 0)
    return current_context()->fault;
  char *memory = size < SIZE_MAX / 2 ? mmap(NULL, size + 2ul * SLACK_BYTES, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                     : MAP_FAILED;
  if (memory == MAP_FAILED)
    return cudaErrorMemoryAllocation;
  *pointer = memory + SLACK_BYTES;
  remember((Allocation){.start = *pointer, .size = size, .type = type, .is_ours = true});
  return cudaSuccess;
}

cudaError_t allocate_for_graph(void **pointer, size_t size) {
  cudaError_t status = allocate(pointer, size, cudaMemoryTypeDevice);
  g_autoptr(GMutexLocker) locked = lock_allocations();
  Allocation *allocation = status == cudaSuccess ? g_tree_lookup(allocations, *pointer) : NULL;
  if (allocation)
    allocation->is_a_graphs = true;
  return status;
}

cudaError_t register_memory(void *pointer, size_t size) {
  if (find_allocation(pointer).type != cudaMemoryTypeUnregistered)
    return cudaErrorHostMemoryAlreadyRegistered;
  remember((Allocation){.start = pointer, .size = size, .type = cudaMemoryTypeHost});
  return cudaSuccess;
}

cudaError_t release_memory(void *pointer) {
  g_autoptr(GMutexLocker) locked = lock_allocations();
  const Allocation *allocation = g_tree_lookup(allocations, pointer);
  if (allocation && allocation->is_a_graphs)
    return cudaSuccess;
  return !pointer || g_tree_remove(allocations, pointer) ? cudaSuccess : cudaErrorInvalidValue;
}

Allocation find_allocation(const void *pointer) {
  g_autoptr(GMutexLocker) locked = lock_allocations();
  GTreeNode *after = g_tree_upper_bound(allocations, pointer);
  GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(allocations);
  const Allocation *found = node ? g_tree_node_value(node) : NULL;
  return found && (const char *)pointer < found->start + found->size
             ? *found
             : (Allocation){.device = cudaInvalidDeviceId};
}

void release_all_memory(const Context *context) {
  g_autoptr(GMutexLocker) locked = lock_allocations();
  g_autoptr(GPtrArray) doomed = g_ptr_array_new();
  for (GTreeNode *node = g_tree_node_first(allocations); node; node = g_tree_node_next(node))
    if (((Allocation *)g_tree_node_value(node))->context == context)
      g_ptr_array_add(doomed, g_tree_node_key(node));
  for (unsigned i = 0; i < doomed->len; i++)
    g_tree_remove(allocations, doomed->pdata[i]);
}
