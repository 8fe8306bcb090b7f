// The kinds of work: kernels, copies, fills and host functions. A task never changes once it is
// made, so a graph can run it many times.
#include "abi/counters.h"
#include "cudart/device.h"
#include "engine/testing.h"
#include <string.h>

static void clear_task(void *data) {
  Task *task = data;
  g_aligned_free(task->owned);
  if (task->type == cudaGraphNodeTypeKernel && task->kernel.original)
    release_task(task->kernel.original);
  if (task->type == cudaGraphNodeTypeConditional)
    g_ptr_array_unref(task->conditional.bodies);
}

Task *new_task(Task task) {
  return g_atomic_rc_box_dup(sizeof task, &task);
}

void release_task(void *task) {
  g_atomic_rc_box_release_full(task, clear_task);
}

static cudaError_t run_kernel(const Task *task) {
  static const cudaError_t errors[] = {[FAULT_NONE] = cudaSuccess,
                                       [FAULT_ADDRESS] = cudaErrorIllegalAddress,
                                       [FAULT_MISALIGNED] = cudaErrorMisalignedAddress,
                                       [FAULT_INSTRUCTION] = cudaErrorIllegalInstruction,
                                       [FAULT_ASSERTION] = cudaErrorAssert,
                                       [FAULT_UNSUPPORTED] = cudaErrorNotSupported,
                                       [FAULT_NO_MEMORY] = cudaErrorLaunchOutOfResources,
                                       [FAULT_OTHER] = cudaErrorLaunchFailure};

  enum { LATEST_DRAIN_MICROSECONDS = 2000 };

  Grid grid = task->kernel.grid;
  if (task->kernel.is_drain && is_testing(TEST_LATE_DRAINS))
    g_usleep(grid.id * GOLDEN_RATIO_64 % LATEST_DRAIN_MICROSECONDS);
  return errors[run_grid(&grid)];
}

cudaError_t kernel_task(Task **task, const void *stub, dim3 blocks, dim3 threads, void **arguments,
                        size_t shared_bytes, bool is_cooperative) {
  const Function *function;
  cudaError_t status = find_kernel(stub, &function);
  if (status != cudaSuccess)
    return status;
  if (volume(size_of(blocks)) == 0 || volume(size_of(threads)) == 0 ||
      volume(size_of(threads)) > function->max_threads || threads.z > MAX_BLOCK_Z ||
      blocks.x > INT32_MAX || blocks.y > MAX_GRID_YZ || blocks.z > MAX_GRID_YZ) {
    return cudaErrorInvalidConfiguration;
  }
  if (volume(size_of(threads)) > threads_that_fit(function))
    return cudaErrorLaunchOutOfResources;
  if (shared_bytes + function->code.static_shared_bytes > MAX_SHARED_BYTES)
    return cudaErrorInvalidValue;
  if (is_cooperative && volume(size_of(blocks)) > MAX_WORKERS)
    return cudaErrorCooperativeLaunchTooLarge;

  unsigned count = function->parameters->len;
  if (count > 0 && !arguments)
    return cudaErrorInvalidValue;

  // The values come first, and then pointers to them.
  char *parameters = g_aligned_alloc(function->parameter_bytes + (count + 1) * sizeof(void *), 1,
                                     PARAMETER_ALIGNMENT);
  void **copies = (void **)(parameters + function->parameter_bytes);
  for (unsigned i = 0; i < count; i++) {
    const Variable *parameter = AT(Variable, function->parameters, i);
    copies[i] = memcpy(parameters + (size_t)parameter->address, arguments[i], parameter->size);
  }
  Grid grid = {.code = &function->code,
               .parameters = parameters,
               .parameter_bytes = function->parameter_bytes,
               .blocks = size_of(blocks),
               .threads = size_of(threads),
               .dynamic_shared_bytes = shared_bytes,
               .id = ++current_context()->next_grid_id,
               .is_cooperative = is_cooperative};
  *task = new_task(
      (Task){cudaGraphNodeTypeKernel, run_kernel, parameters,
             .kernel = {stub, copies, grid, g_str_has_prefix(function->symbol, DRAIN_SYMBOL)}});
  return cudaSuccess;
}

Task *numbered_kernel_task(Task *task, uint32_t grid_id) {
  Task *copy = new_task(*task);
  copy->owned = NULL;
  copy->kernel.original = g_atomic_rc_box_acquire(task);
  copy->kernel.grid.id = grid_id;
  return copy;
}

static char *row_of(struct cudaPitchedPtr memory, size_t y, size_t z) {
  return (char *)memory.ptr + (z * memory.ysize + y) * memory.pitch;
}

static cudaError_t run_copy(const Task *task) {
  struct cudaExtent extent = task->copy.extent;
  for (size_t z = 0; z < extent.depth; z++)
    for (size_t y = 0; y < extent.height && extent.width > 0; y++)
      memmove(row_of(task->copy.to, y, z), row_of(task->copy.from, y, z), extent.width);
  return cudaSuccess;
}

Task *copy_task(struct cudaPitchedPtr to, struct cudaPitchedPtr from, struct cudaExtent extent) {
  return new_task((Task){cudaGraphNodeTypeMemcpy, run_copy, .copy = {to, from, extent}});
}

// Positions in an array are in texels, and elsewhere in bytes.
static struct cudaPitchedPtr corner_of(cudaArray_const_t array, struct cudaPitchedPtr memory,
                                       struct cudaPos at) {
  if (array)
    memory = (struct cudaPitchedPtr){array->data, array->pitch, 0, array->size[1]};
  memory.ptr = row_of(memory, at.y, at.z) + at.x * (array ? texel_bytes(array->format) : 1);
  return memory;
}

Task *copy_3d_task(const struct cudaMemcpy3DParms *copy) {
  cudaArray_const_t array = copy->dstArray ? copy->dstArray : copy->srcArray;
  struct cudaExtent extent = copy->extent;
  extent.width *= array ? texel_bytes(array->format) : 1;
  return copy_task(corner_of(copy->dstArray, copy->dstPtr, copy->dstPos),
                   corner_of(copy->srcArray, copy->srcPtr, copy->srcPos), extent);
}

static cudaError_t run_fill(const Task *task) {
  struct cudaExtent extent = task->fill.extent;
  unsigned bytes = task->fill.element_bytes;
  for (size_t z = 0; z < extent.depth; z++) {
    for (size_t y = 0; y < extent.height && extent.width > 0; y++) {
      char *row = row_of(task->fill.to, y, z);
      if (bytes == 1)
        memset(row, (int)task->fill.value, extent.width);
      for (size_t x = 0; bytes > 1 && x < extent.width; x++)
        memcpy(row + x * bytes, &task->fill.value, bytes);
    }
  }
  return cudaSuccess;
}

Task *fill_task(struct cudaPitchedPtr to, struct cudaExtent extent, unsigned value,
                unsigned element_bytes) {
  return new_task(
      (Task){cudaGraphNodeTypeMemset, run_fill, .fill = {to, extent, value, element_bytes}});
}

static cudaError_t run_host(const Task *task) {
  task->host.function(task->host.data);
  return cudaSuccess;
}

Task *host_task(cudaHostFn_t function, void *data) {
  return new_task((Task){cudaGraphNodeTypeHost, run_host, .host = {function, data}});
}

Task *host_task_with_copy(cudaHostFn_t function, const void *data, size_t size) {
  void *copy = memcpy(g_aligned_alloc(1, size, sizeof(void *)), data, size);
  Task *task = host_task(function, copy);
  task->owned = copy;
  return task;
}

static cudaError_t run_body(const GPtrArray *bodies, unsigned index) {
  const GPtrArray *tasks = index < bodies->len ? bodies->pdata[index] : NULL;
  cudaError_t status = cudaSuccess;
  for (unsigned i = 0; tasks && i < tasks->len && status == cudaSuccess; i++) {
    const Task *task = tasks->pdata[i];
    status = task->run(task);
  }
  return status;
}

static cudaError_t run_conditional(const Task *task) {
  const Condition *condition = task->conditional.condition;
  const GPtrArray *bodies = task->conditional.bodies;
  if (task->conditional.kind == cudaGraphCondTypeIf)
    return run_body(bodies, condition->value ? 0 : 1);
  if (task->conditional.kind != cudaGraphCondTypeWhile)
    return run_body(bodies, condition->value);
  cudaError_t status = cudaSuccess;
  running_graph_loops++;
  while (status == cudaSuccess && condition->value)
    status = run_body(bodies, 0);
  running_graph_loops--;
  return status;
}

Task *conditional_task(Condition *condition, enum cudaGraphConditionalNodeType kind,
                       GPtrArray *bodies) {
  return new_task((Task){cudaGraphNodeTypeConditional, run_conditional,
                         .conditional = {condition, kind, bodies}});
}
