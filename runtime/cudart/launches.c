// A drain is reserved before each launch, and queued after it.
#include "cudart/launches.h"
#include "core/devices.h"
#include "core/drains.h"
#include "core/index.h"
#include "core/lifecycle.h"
#include "core/regions.h"
#include "core/replicas.h"
#include "cudart/graphs.h"
#include "gpu/timing.h"
#include <dlfcn.h>
#include <driver_types.h>

// The launch that a thread is making.
typedef struct {
  HookKind kind;
  GpuStream *stream;
  GpuContext context;
  uint64_t stream_id;
  GpuStatus error_before;
  Drain *drains;
  Buffer uncounted; // Uncounted, each to be noted if the launch succeeds.
  // If it was changed to pick a replica: how the program made it, and the changed configuration.
  bool is_changed;
  HookCall original;
  cudaLaunchConfig_t config;
} HookedLaunch;

typedef struct {
  const void *function;
  const char *symbol; // NULL if the function is unknown.
} Uncounted;

static _Thread_local HookedLaunch own_launch;

static GpuStream *stream_of(const HookCall *call, HookKind kind) {
  cudaStream_t stream = (cudaStream_t)call->detail;
  if (kind == HOOK_LAUNCH_CONFIG && call->detail)
    stream = ((const cudaLaunchConfig_t *)call->detail)->stream;
  if (!stream && call->kind & HOOK_PER_THREAD_STREAM)
    stream = cudaStreamPerThread;
  return (GpuStream *)stream;
}

// False for a launch that is only being captured, or that is about to fail as these calls did.
static bool will_run(const Cudart *cudart, HookedLaunch *launch) {
  bool is_capturing = false;
  GpuStatus status = gpu_inspect_stream(cudart, launch->stream, &is_capturing, &launch->stream_id);
  if (status == GPU_OK) {
    look_for_driver();
    status = gpu_current_context(cudart, &launch->context);
  }
  if (status != GPU_OK)
    gpu_hide_error(cudart, launch->error_before);
  if (gpu_is_absent(status))
    runtime.lacks_gpu = true;
  return status == GPU_OK && !is_capturing;
}

// A template kernel has a copy in each object that uses it, and cudart runs just one of them.
static const Stub *find_copies(HookedLaunch *launch, const Device *device, const void *function,
                               size_t *count) {
  const Stub *stubs = find_stubs(device, function, count);
  bool is_counted = false;
  for (size_t i = 0; i < *count; i++) {
    is_counted |= stubs[i].kernel != NULL;
    if (!stubs[i].kernel || !stubs[i].kernel->totals)
      continue;
    *count = 1;
    return &stubs[i];
  }
  if (!is_counted) {
    put_bytes(&launch->uncounted, &(Uncounted){function, *count ? stubs->symbol : NULL},
              sizeof(Uncounted));
  }
  return stubs;
}

static void expect_in(HookedLaunch *launch, Kernel *state, Expectation expected) {
  collect_kernel(state);
  launch->drains =
      expect_launch(state, launch->stream_id, current_region(), expected, launch->drains);
}

static void expect_copies(HookedLaunch *launch, const Stub *stubs, size_t count,
                          size_t shared_bytes, Expectation expected) {
  for (size_t i = 0; i < count; i++)
    if (stubs[i].kernel)
      expect_in(launch, state_picked_by(stubs[i].kernel, shared_bytes), expected);
}

static void expect_graph(HookedLaunch *launch, const Device *device, Executable executable) {
  const Buffer *kernels = graph_kernels(executable);
  for (size_t i = 0; kernels && i < BUFFER_COUNT(GraphKernel, *kernels); i++) {
    const GraphKernel *kernel = &BUFFER_ITEMS(GraphKernel, *kernels)[i];
    size_t count;
    const Stub *stubs = find_copies(launch, device, kernel->function, &count);
    expect_copies(launch, stubs, count, kernel->shared_bytes, EXPECT_SOME);
  }
  for (size_t i = 0; !kernels && i < BUFFER_COUNT(Kernel *, device->kernels); i++) {
    Kernel *state = BUFFER_ITEMS(Kernel *, device->kernels)[i];
    if (state->image->is_loaded && state->image->module->host)
      expect_in(launch, state, EXPECT_SOME);
  }
}

static void find_uncounted(HookedLaunch *launch, const Device *device, const HookCall *call) {
  size_t count;
  if (launch->kind != HOOK_GRAPH_LAUNCH) {
    find_copies(launch, device, call->subject, &count);
    return;
  }
  const Buffer *kernels = graph_kernels(call->subject);
  for (size_t i = 0; kernels && i < BUFFER_COUNT(GraphKernel, *kernels); i++)
    find_copies(launch, device, BUFFER_ITEMS(GraphKernel, *kernels)[i].function, &count);
}

static void change_size(HookedLaunch *launch, HookCall *call, size_t shared_bytes) {
  launch->is_changed = true;
  launch->original = *call;
  call->shared_bytes = shared_bytes;
  if (launch->kind != HOOK_LAUNCH_CONFIG)
    return;
  launch->config = *(const cudaLaunchConfig_t *)call->detail;
  launch->config.dynamicSmemBytes = shared_bytes;
  call->detail = &launch->config;
}

static void expect_kernel(HookedLaunch *launch, const Device *device, HookCall *call,
                          bool may_change) {
  bool has_config = launch->kind == HOOK_LAUNCH_CONFIG && call->detail;
  size_t wanted = has_config ? ((const cudaLaunchConfig_t *)call->detail)->dynamicSmemBytes
                             : call->shared_bytes;
  size_t count;
  const Stub *stubs = find_copies(launch, device, call->subject, &count);
  size_t size = wanted;
  if (may_change && runtime.region_count > 0)
    size = size_for_launch(stubs, count, wanted, launch->stream_id, current_region());
  if (size != wanted)
    change_size(launch, call, size);
  expect_copies(launch, stubs, count, size, count == 1 ? EXPECT_ONE : EXPECT_SOME);
}

// Such a launch does not wait for the drains before it, just as if it had a stream of its own.
static bool may_start_early(const HookCall *call, HookKind kind) {
  const cudaLaunchConfig_t *config = kind == HOOK_LAUNCH_CONFIG ? call->detail : NULL;
  for (unsigned i = 0; config && config->attrs && i < config->numAttrs; i++) {
    if (config->attrs[i].id == cudaLaunchAttributeProgrammaticStreamSerialization &&
        config->attrs[i].val.programmaticStreamSerializationAllowed) {
      return true;
    }
  }
  return false;
}

static void prepare_launch(const Cudart *cudart, HookCall *call, bool may_change) {
  HookedLaunch *launch = &own_launch;
  HookKind kind = call->kind & ~HOOK_PER_THREAD_STREAM;
  *launch = (HookedLaunch){
      .kind = kind, .stream = stream_of(call, kind), .error_before = gpu_waiting_error(cudart)};
  call->launch = NULL;
  if (!will_run(cudart, launch))
    return;
  timing_start();

  lock_runtime();
  while (runtime.settling)
    pthread_cond_wait(&runtime.idle, &runtime.lock);
  Device *device = attach_device(cudart, launch->context);
  if (may_start_early(call, kind))
    launch->stream_id = ~runtime.sequence;
  sweep_at_exit();
  runtime.launched = true;
  runtime.launching++;
  call->launch = launch;
  if (device && (runtime.totals_only || runtime.paused)) {
    device->has_undrained = true;
    if (!runtime.paused)
      find_uncounted(launch, device, call);
  } else if (device && kind == HOOK_GRAPH_LAUNCH) {
    expect_graph(launch, device, call->subject);
  } else if (device) {
    expect_kernel(launch, device, call, may_change);
  }
  pthread_mutex_unlock(&runtime.lock);
  bind_replicas(launch->drains, launch->stream);
}

void before_launch(const Cudart *cudart, HookCall *call) {
  prepare_launch(cudart, call, true);
}

// A kernel that ran without counters is named, whether or not CUPTI can time it.
static void note_uncounted(const Uncounted *kernel) {
  Dl_info where;
  if (kernel->symbol)
    profile_note(NOTE_NOT_COUNTED, "%s", kernel->symbol);
  else if (kernel->function && dladdr(kernel->function, &where) && where.dli_fname)
    profile_note(NOTE_NOT_COUNTED, "a kernel in %s", where.dli_fname);
  else if (!kernel->function)
    profile_note(NOTE_NOT_COUNTED, "a library's kernel in a graph");
}

bool after_launch(const Cudart *cudart, HookCall *call, GpuStatus status) {
  HookedLaunch *launch = call->launch;
  submit_drains(launch->drains, launch->stream, status == GPU_OK);
  pthread_mutex_lock(&runtime.lock);
  INVARIANT(runtime.launching > 0);
  if (--runtime.launching == 0 && runtime.settling)
    pthread_cond_broadcast(&runtime.idle);
  pthread_mutex_unlock(&runtime.lock);
  for (size_t i = 0; status == GPU_OK && i < BUFFER_COUNT(Uncounted, launch->uncounted); i++)
    note_uncounted(&BUFFER_ITEMS(Uncounted, launch->uncounted)[i]);
  buffer_clear(&launch->uncounted);
  if (status == GPU_OK || !launch->is_changed)
    return false;

  // The failure may be of our making, so the launch is tried as the program wanted it.
  gpu_hide_error(cudart, launch->error_before);
  *call = launch->original;
  prepare_launch(cudart, call, false);
  return true;
}
