// What instrumented host code calls: as each object loads and unloads, and around cudart calls.
#include "core/devices.h"
#include "core/index.h"
#include "core/settle.h"
#include "core/stack.h"
#include "core/writer.h"
#include "cudart/graphs.h"
#include "cudart/launches.h"
#include "gpu/timing.h"
#include "system/output.h"
#include <dlfcn.h>
#include <driver_types.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

static bool is_usable(const HostModule *host) {
  return !runtime.disabled && host->abi_version == ABI_VERSION;
}

static const char *file_of(const void *address) {
  Dl_info where;
  return dladdr(address, &where) && where.dli_fname ? where.dli_fname : "an unknown file";
}

// Streams share 8 hardware queues by default, and a drain that waits for its kernel holds up all
// that is behind it in its queue. The environment can be changed safely only without other threads.
EXPORT void flopmeter_expect_streams(void) {
  if (__libc_single_threaded)
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", false);
}

EXPORT void flopmeter_register(const HostModule *host) {
  if (host->abi_version != ABI_VERSION) {
    profile_note(
        NOTE_INCOMPLETE,
        "part of %s was built by another version of flopmeter and is not counted; rebuild it",
        file_of(host));
  }
  if (!is_usable(host))
    return;
  int saved_errno = errno;
  if (!runtime.modules)
    output_retire_earlier();
  Module *module = calloc(1, sizeof *module);
  if (module) {
    module->host = host;
    module->next = runtime.modules;
    while (!atomic_compare_exchange_weak(&runtime.modules, &module->next, module))
      continue;
    runtime.module_changes++;
  } else {
    lose_memory();
  }
  errno = saved_errno;
}

EXPORT void flopmeter_unregister(const HostModule *host) {
  if (!is_usable(host))
    return;
  lock_runtime();
  if (!runtime.exiting || runtime.launched)
    settle(runtime.wait_seconds);
  for (Module *module = runtime.modules; module; module = module->next)
    if (module->host == host)
      module->host = NULL;
  runtime.module_changes++;
  pthread_mutex_unlock(&runtime.lock);
}

static bool is_launch(HookKind kind) {
  return kind == HOOK_LAUNCH || kind == HOOK_LAUNCH_CONFIG || kind == HOOK_GRAPH_LAUNCH;
}

static bool builds_graph(HookKind kind) {
  return kind == HOOK_GRAPH_BUILD || kind == HOOK_GRAPH_UPDATE;
}

static void before_other_call(const HostModule *host, HookCall *call, HookKind kind) {
  look_for_driver();
  if (kind == HOOK_ALLOCATE || builds_graph(kind))
    timing_start();
  if (kind == HOOK_PROFILER)
    timing_hand_over();
  if (kind == HOOK_ALLOCATE || kind == HOOK_PROFILER)
    return;
  lock_runtime();
  if (builds_graph(kind))
    call->launch = before_graph_build(host->cudart, (GpuGraph *)call->detail, true);
  if (kind == HOOK_RESET)
    settle(runtime.wait_seconds);
  if (kind == HOOK_GRAPH_DESTROY)
    forget_graph(call->subject);
  if (kind == HOOK_CAPTURE_BEGIN)
    runtime.captures++;
  pthread_mutex_unlock(&runtime.lock);
}

EXPORT void flopmeter_before(const HostModule *host, HookCall *call) {
  if (!is_usable(host))
    return;
  int saved_errno = errno;
  HookKind kind = call->kind & ~HOOK_PER_THREAD_STREAM;
  if (!runtime.has_used_cuda)
    runtime.has_used_cuda = true;
  if (is_launch(kind))
    before_launch(host->cudart, call);
  else if (kind != HOOK_WAIT)
    before_other_call(host, call, kind);
  errno = saved_errno;
}

// Returns whether to try again, with the graph as the program made it.
static bool finish_graph_build(const HostModule *host, HookCall *call, HookKind kind,
                               GpuStatus status) {
  Executable executable = NULL;
  if (status == GPU_OK)
    executable = kind == HOOK_GRAPH_BUILD ? *(const cudaGraphExec_t *)call->subject : call->subject;
  if (!after_graph_build(call->launch, executable))
    return false;
  call->launch = before_graph_build(host->cudart, (GpuGraph *)call->detail, false);
  return true;
}

static void remember_graph_change(const HookCall *call, HookKind kind) {
  Executable executable = call->subject;
  const struct cudaKernelNodeParams *kernel = call->detail;
  const struct cudaGraphNodeParams *node = call->detail;
  if (kind == HOOK_GRAPH_SET_KERNEL) {
    remember_graph_kernel(executable, kernel->func, kernel->sharedMemBytes);
  } else if (kind == HOOK_GRAPH_SET_CHILD) {
    remember_graph_child(executable, (GpuGraph *)call->detail);
  } else if (kind == HOOK_GRAPH_SET_NODE && node->type == cudaGraphNodeTypeKernel) {
    remember_graph_kernel(executable, node->kernel.func, node->kernel.sharedMemBytes);
  } else if (kind == HOOK_GRAPH_SET_NODE && node->type == cudaGraphNodeTypeGraph) {
    remember_graph_child(executable, (GpuGraph *)node->graph.graph);
  } else if (kind == HOOK_GRAPH_ADD_NODE && node->type == cudaGraphNodeTypeConditional) {
    remember_conditional_node(*(GpuGraphNode *const *)call->subject,
                              (GpuGraph *const *)node->conditional.phGraph_out,
                              node->conditional.size);
  }
}

static void after_limit_call(const Cudart *cudart, const HookCall *call, HookKind kind) {
  GpuContext context;
  Device *device = gpu_current_context(cudart, &context) == GPU_OK ? find_device(context) : NULL;
  if (!device || !device->is_attached)
    return;
  size_t *limit = (size_t *)call->subject;
  if (kind == HOOK_SET_LIMIT)
    grow_stack(cudart, device);
  else if ((uint32_t)(uintptr_t)call->detail == cudaLimitStackSize)
    *limit = stack_limit_as_asked(device, *limit);
}

static bool after_other_call(const HostModule *host, HookCall *call, HookKind kind,
                             GpuStatus status) {
  pthread_mutex_lock(&runtime.lock);
  bool again = call->launch && finish_graph_build(host, call, kind, status);
  if (status == GPU_OK)
    remember_graph_change(call, kind);
  if (status == GPU_OK && kind == HOOK_KERNEL_HANDLE)
    add_kernel_handle(*(const void *const *)call->subject, call->detail);
  if (status == GPU_OK && (kind == HOOK_GET_LIMIT || kind == HOOK_SET_LIMIT))
    after_limit_call(host->cudart, call, kind);
  bool ends_capture = kind == HOOK_CAPTURE_END || (kind == HOOK_CAPTURE_BEGIN && status != GPU_OK);
  if (ends_capture && runtime.captures > 0)
    runtime.captures--;

  pthread_mutex_unlock(&runtime.lock);
  return again;
}

EXPORT int flopmeter_after(const HostModule *host, HookCall *call, int status) {
  if (host->abi_version != ABI_VERSION)
    return false;
  int saved_errno = errno;
  HookKind kind = call->kind & ~HOOK_PER_THREAD_STREAM;
  bool again = false;
  if (is_launch(kind))
    again = call->launch && after_launch(host->cudart, call, status);
  else if (kind == HOOK_WAIT)
    save_finished_launches();
  else if (kind != HOOK_ALLOCATE && (call->launch || !runtime.disabled))
    again = after_other_call(host, call, kind, status);
  errno = saved_errno;
  return again;
}
