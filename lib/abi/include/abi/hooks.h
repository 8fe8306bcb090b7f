// What instrumented host code tells the runtime, and the functions that it calls to do so.
#ifndef FLOPMETER_ABI_HOOKS_H
#define FLOPMETER_ABI_HOOKS_H

#include "abi/fields.h"
#include "abi/hooked_calls.h"
#include "abi/version.h"
#include <stdint.h>

// The cudart functions that the runtime calls. Instrumented objects hand over their addresses, so
// the runtime uses the program's own cudart, be it static, shared or the CPU device.
// clang-format off
#define CUDART_FUNCTIONS(X) \
  X(cudaDeviceGetAttribute) X(cudaDeviceSynchronize) X(cudaFuncGetAttributes) X(cudaGetDevice) \
  X(cudaDeviceGetLimit) X(cudaDeviceSetLimit) X(cudaFuncSetAttribute) X(cudaGraphKernelNodeSetParams) \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags) \
  X(cudaGetDeviceProperties) X(cudaGetErrorString) X(cudaGetLastError) \
  X(cudaGetSymbolAddress) X(cudaGraphChildGraphNodeGetGraph) X(cudaGraphGetNodes) \
  X(cudaGraphKernelNodeGetParams) X(cudaGraphNodeGetType) X(cudaHostGetDevicePointer) \
  X(cudaHostRegister) X(cudaLaunchKernelExC) X(cudaMalloc) X(cudaMemcpyAsync) X(cudaMemsetAsync) \
  X(cudaPeekAtLastError) X(cudaPointerGetAttributes) X(cudaSetDevice) X(cudaStreamCreateWithFlags) \
  X(cudaStreamGetId) X(cudaStreamIsCapturing) X(cudaStreamSynchronize) \
  X(cudaThreadExchangeStreamCaptureMode)
// clang-format on

#define CUDART_FUNCTION_ID(name) CUDART_##name,

enum { CUDART_FUNCTIONS(CUDART_FUNCTION_ID) CUDART_FUNCTION_COUNT };

typedef struct {
  const void *functions[CUDART_FUNCTION_COUNT];
} Cudart;

#define HOST_KERNEL_FIELDS(X)                                                                      \
  X(const void *, stub) /* The host function by which cudart knows the kernel. */                  \
  X(const char *, symbol)

typedef struct {
  HOST_KERNEL_FIELDS(DECLARE_FIELD)
} HostKernel;

// One for each instrumented object.
#define HOST_MODULE_FIELDS(X)                                                                      \
  X(uint64_t, abi_version)                                                                         \
  X(const Cudart *, cudart)                                                                        \
  X(const void *, header) /* Host handles of two device symbols; null without device code. */      \
  X(const void *, drain)                                                                           \
  X(const HostKernel *, kernels)                                                                   \
  X(uint64_t, kernel_count)                                                                        \
  X(uint64_t, uses_regions)

typedef struct {
  HOST_MODULE_FIELDS(DECLARE_FIELD)
} HostModule;

// The kinds of cudart call that are wrapped in flopmeter_before and flopmeter_after.
typedef enum {
  HOOK_LAUNCH,           // (kernel stub, stream)
  HOOK_LAUNCH_CONFIG,    // (kernel stub, launch configuration)
  HOOK_GRAPH_LAUNCH,     // (executable graph, stream)
  HOOK_GRAPH_BUILD,      // (address of the executable graph, graph)
  HOOK_GRAPH_UPDATE,     // (executable graph, graph)
  HOOK_GRAPH_SET_KERNEL, // (executable graph, a kernel node's parameters)
  HOOK_GRAPH_SET_NODE,   // (executable graph, any node's parameters)
  HOOK_GRAPH_SET_CHILD,  // (executable graph, graph)
  HOOK_GRAPH_ADD_NODE,   // (address of the node, its parameters)
  HOOK_GRAPH_DESTROY,    // (executable graph)
  HOOK_KERNEL_HANDLE,    // (address of the handle, kernel stub)
  HOOK_GET_LIMIT,        // (address of the value, which limit)
  HOOK_SET_LIMIT,
  HOOK_PROFILER, // The program wants CUPTI for itself.
  HOOK_CAPTURE_BEGIN,
  HOOK_CAPTURE_END,
  HOOK_RESET, // A context is about to be destroyed.
  HOOK_WAIT,
  HOOK_ALLOCATE, // The first sign that a program uses the GPU, and early enough to time its copies.
  HOOK_PER_THREAD_STREAM = 0x100 // A flag: the null stream means the calling thread's own.
} HookKind;

// From the end, since ABIs pass dim3 in different numbers of arguments.
enum { SHARED_BYTES_POSITION = -2 };

// One call of cudart. It is made with the `detail` and `shared_bytes` that flopmeter_before leaves
// here. All fields are a word wide.
typedef struct {
  uint64_t kind; // HookKind, which says what the next two are.
  const void *subject, *detail;
  uint64_t shared_bytes; // Of a HOOK_LAUNCH.
  void *launch;          // The runtime's own; null at first.
} HookCall;

void flopmeter_register(const HostModule *module);
void flopmeter_unregister(const HostModule *module);
// As an object that creates streams loads.
void flopmeter_expect_streams(void);
// Around a call of cudart. The second returns whether to make that call again.
void flopmeter_before(const HostModule *module, HookCall *call);
int flopmeter_after(const HostModule *module, HookCall *call, int status);

#endif
