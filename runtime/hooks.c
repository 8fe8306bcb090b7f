// What instrumented host code calls: as each object loads and unloads, and around cudart calls.
#include "hooks.h"
#include "runtime.h"
#include "timing.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

// Tells flopmeter_after that a launch is under way, though it has no drains.
static char without_drains;

static bool is_usable(const HostModule *host) {
  return !runtime.disabled && host->abi_version == ABI_VERSION;
}

static const char *file_of(const void *address) {
  Dl_info where;
  return dladdr(address, &where) && where.dli_fname ? where.dli_fname : "an unknown file";
}

EXPORT void flopmeter_register(const HostModule *host) {
  if (host->abi_version != ABI_VERSION)
    profile_note(
        NOTE_INCOMPLETE,
        "part of %s was built by another version of flopmeter and is not counted; rebuild it",
        file_of(host));
  if (!is_usable(host)) return;
  pthread_mutex_lock(&runtime.lock);
  Module *module = calloc(1, sizeof *module);
  if (module) {
    module->next = runtime.modules;
    module->host = host;
    runtime.modules = module;
    runtime.module_changes++;
  } else {
    lose_memory();
  }
  pthread_mutex_unlock(&runtime.lock);
}

EXPORT void flopmeter_unregister(const HostModule *host) {
  if (!is_usable(host)) return;
  pthread_mutex_lock(&runtime.lock);
  if (!runtime.exiting || runtime.launched) settle(runtime.wait_seconds);
  for (Module *module = runtime.modules; module; module = module->next)
    if (module->host == host) module->host = NULL;
  runtime.module_changes++;
  pthread_mutex_unlock(&runtime.lock);
}

static cudaStream_t stream_of(HookKind kind, const void *detail) {
  cudaStream_t stream = (cudaStream_t)detail;
  if ((kind & ~HOOK_PER_THREAD_STREAM) == HOOK_LAUNCH_CONFIG && detail)
    stream = ((const cudaLaunchConfig_t *)detail)->stream;
  return !stream && kind & HOOK_PER_THREAD_STREAM ? cudaStreamPerThread : stream;
}

// False for a launch that is only being captured, or that is about to fail as these calls did.
static bool will_run(const HostModule *host, cudaStream_t stream, int *ordinal,
                     unsigned long long *stream_id) {
  enum cudaStreamCaptureStatus capture;
  cudaError_t before = CUDART(host, cudaPeekAtLastError)(),
              status = CUDART(host, cudaGetDevice)(ordinal);
  if (status == cudaSuccess) status = CUDART(host, cudaStreamIsCapturing)(stream, &capture);
  if (status == cudaSuccess && capture != cudaStreamCaptureStatusNone) return false;
  if (status == cudaSuccess) status = CUDART(host, cudaStreamGetId)(stream, stream_id);
  if (status != cudaSuccess && before == cudaSuccess) CUDART(host, cudaGetLastError)();
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
      status == cudaErrorStubLibrary)
    runtime.lacks_gpu = true;
  return status == cudaSuccess;
}

// A template kernel has a copy in each object that uses it, and cudart runs just one of them.
static Pending *expect_kernel(Device *device, const void *function, uint64_t stream,
                              Pending *drains) {
  size_t count;
  const Stub *stubs = find_stubs(device, function, &count);
  for (size_t i = 0; count > 1 && i < count; i++)
    if (stubs[i].kernel && stubs[i].kernel->ledgers) stubs += i, count = 1;
  for (size_t i = 0; i < count; i++) {
    if (!stubs[i].kernel) continue;
    collect_kernel(stubs[i].kernel);
    drains = expect_launch(stubs[i].kernel, stream, current_region(), drains);
  }
  return drains;
}

static void *before_launch(const HostModule *host, HookKind kind, const void *subject,
                           cudaStream_t stream) {
  int ordinal;
  unsigned long long stream_id;
  if (!will_run(host, stream, &ordinal, &stream_id)) return NULL;
  pthread_mutex_lock(&runtime.lock);
  while (runtime.settling) pthread_cond_wait(&runtime.idle, &runtime.lock);
  Device *device = attach_device(host, ordinal);
  sweep_at_exit();
  runtime.launched = true;
  runtime.launching++;

  Pending *drains = NULL;
  const Buffer *kernels =
      kind == HOOK_GRAPH_LAUNCH ? graph_kernels((cudaGraphExec_t)subject) : NULL;
  if (device &&
      (runtime.totals_only || runtime.paused || (kind == HOOK_GRAPH_LAUNCH && !kernels))) {
    device->has_undrained = true;
  } else if (device && kernels) {
    for (size_t i = 0; i < BUFFER_COUNT(void *, *kernels); i++)
      drains = expect_kernel(device, BUFFER_ITEMS(void *, *kernels)[i], stream_id, drains);
  } else if (device) {
    drains = expect_kernel(device, subject, stream_id, NULL);
    if (drains) mark_due(drains);
  }
  pthread_mutex_unlock(&runtime.lock);
  return drains ? (void *)drains : &without_drains;
}

// A kernel that ran without counters is named, whether or not CUPTI can time it.
static void check_counted(const HostModule *host, const void *function) {
  int ordinal = MAX_DEVICES;
  CUDART(host, cudaGetDevice)(&ordinal);
  const Device *device = ordinal < MAX_DEVICES ? runtime.devices[ordinal] : NULL;
  if (!device || device->is_broken || runtime.paused) return;
  size_t count;
  const Stub *stubs = find_stubs(device, function, &count);
  Dl_info where;
  if (count > 0 && !stubs->kernel)
    profile_note(NOTE_NOT_COUNTED, "%s", stubs->symbol);
  else if (count == 0 && dladdr(function, &where))
    profile_note(NOTE_NOT_COUNTED, "a kernel in %s", where.dli_fname);
}

static void after_launch(const HostModule *host, HookKind kind, const void *subject,
                         cudaStream_t stream, void *token, bool launched) {
  if (token != &without_drains) submit_drains(token, stream, launched);
  pthread_mutex_lock(&runtime.lock);
  if (token == &without_drains && launched && kind != HOOK_GRAPH_LAUNCH)
    check_counted(host, subject);
  if (--runtime.launching == 0 && runtime.settling) pthread_cond_broadcast(&runtime.idle);
  pthread_mutex_unlock(&runtime.lock);
}

EXPORT void *flopmeter_before(const HostModule *host, unsigned flagged_kind, const void *subject,
                              const void *detail) {
  if (!is_usable(host)) return NULL;
  int saved_errno = errno;
  HookKind kind = flagged_kind & ~HOOK_PER_THREAD_STREAM;
  void *token = NULL;
  if (kind <= HOOK_GRAPH_LAUNCH) {
    token = before_launch(host, kind, subject, stream_of(flagged_kind, detail));
  } else if (kind == HOOK_ALLOCATE) {
    timing_start();
  } else {
    pthread_mutex_lock(&runtime.lock);
    if (kind == HOOK_RESET) settle(runtime.wait_seconds);
    if (kind == HOOK_GRAPH_DESTROY) forget_graph((cudaGraphExec_t)subject);
    runtime.captures += kind == HOOK_CAPTURE_BEGIN;
    pthread_mutex_unlock(&runtime.lock);
  }
  errno = saved_errno;
  return token;
}

EXPORT void flopmeter_after(const HostModule *host, unsigned flagged_kind, const void *subject,
                            const void *detail, void *token, int status) {
  HookKind kind = flagged_kind & ~HOOK_PER_THREAD_STREAM;
  if (token)
    after_launch(host, kind, subject, stream_of(flagged_kind, detail), token,
                 status == cudaSuccess);
  if (!is_usable(host) || kind <= HOOK_GRAPH_LAUNCH || kind == HOOK_ALLOCATE) return;
  pthread_mutex_lock(&runtime.lock);
  if (status == cudaSuccess && (kind == HOOK_GRAPH_BUILD || kind == HOOK_GRAPH_UPDATE))
    remember_graph(host,
                   kind == HOOK_GRAPH_BUILD ? *(const cudaGraphExec_t *)subject
                                            : (cudaGraphExec_t)subject,
                   (cudaGraph_t)detail);
  bool ends_capture =
      kind == HOOK_CAPTURE_END || (kind == HOOK_CAPTURE_BEGIN && status != cudaSuccess);
  if (ends_capture && runtime.captures > 0) runtime.captures--;
  pthread_mutex_unlock(&runtime.lock);
}
