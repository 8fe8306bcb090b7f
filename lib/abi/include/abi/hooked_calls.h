/* The calls that the runtime must see, as X(name, kind, subject, detail). The last two are positions
 * among the arguments, which count from the end if they are negative. Users' C and C++ files include
 * this, so it has only macros. */
#ifndef FLOPMETER_ABI_HOOKED_CALLS_H
#define FLOPMETER_ABI_HOOKED_CALLS_H

#define FLOPMETER_NONE 100

/* clang-format off */
#define FLOPMETER_AND_PER_THREAD(X, name, kind, subject, detail) \
  X(name, kind, subject, detail) X(name##_ptsz, (kind) | HOOK_PER_THREAD_STREAM, subject, detail)
#define FLOPMETER_BARE(X, name, kind) X(name, kind, FLOPMETER_NONE, FLOPMETER_NONE)
#define FLOPMETER_BARE_AND(X, name, suffix, kind) \
  FLOPMETER_BARE(X, name, kind) FLOPMETER_BARE(X, name##suffix, kind)

#define FLOPMETER_CUDART_CALLS(X) \
  FLOPMETER_AND_PER_THREAD(X, __cudaLaunchKernel, HOOK_LAUNCH, 0, -1) \
  FLOPMETER_AND_PER_THREAD(X, cudaLaunchKernel, HOOK_LAUNCH, 0, -1) \
  FLOPMETER_AND_PER_THREAD(X, cudaLaunchCooperativeKernel, HOOK_LAUNCH, 0, -1) \
  FLOPMETER_AND_PER_THREAD(X, cudaLaunchKernelExC, HOOK_LAUNCH_CONFIG, 1, 0) \
  FLOPMETER_AND_PER_THREAD(X, cudaGraphLaunch, HOOK_GRAPH_LAUNCH, 0, 1) \
  FLOPMETER_AND_PER_THREAD(X, cudaGraphInstantiateWithParams, HOOK_GRAPH_BUILD, 0, 1) \
  X(cudaGraphInstantiate, HOOK_GRAPH_BUILD, 0, 1) \
  X(cudaGraphInstantiateWithFlags, HOOK_GRAPH_BUILD, 0, 1) \
  X(cudaGraphExecUpdate, HOOK_GRAPH_UPDATE, 0, 1) \
  X(cudaGraphExecKernelNodeSetParams, HOOK_GRAPH_SET_KERNEL, 0, 2) \
  X(cudaGraphExecNodeSetParams, HOOK_GRAPH_SET_NODE, 0, 2) \
  X(cudaGraphExecChildGraphNodeSetParams, HOOK_GRAPH_SET_CHILD, 0, 2) \
  X(cudaGraphAddNode, HOOK_GRAPH_ADD_NODE, 0, -1) \
  X(cudaGraphAddNode_v2, HOOK_GRAPH_ADD_NODE, 0, -1) \
  X(cudaGraphExecDestroy, HOOK_GRAPH_DESTROY, 0, FLOPMETER_NONE) \
  X(__cudaGetKernel, HOOK_KERNEL_HANDLE, 0, 1) \
  X(cudaGetKernel, HOOK_KERNEL_HANDLE, 0, 1) \
  X(cudaDeviceGetLimit, HOOK_GET_LIMIT, 0, 1) \
  FLOPMETER_BARE(X, cudaDeviceSetLimit, HOOK_SET_LIMIT) \
  FLOPMETER_BARE_AND(X, cudaStreamBeginCapture, _ptsz, HOOK_CAPTURE_BEGIN) \
  FLOPMETER_BARE_AND(X, cudaStreamBeginCaptureToGraph, _ptsz, HOOK_CAPTURE_BEGIN) \
  FLOPMETER_BARE_AND(X, cudaStreamEndCapture, _ptsz, HOOK_CAPTURE_END) \
  FLOPMETER_BARE(X, cudaDeviceReset, HOOK_RESET) \
  FLOPMETER_BARE(X, cudaDeviceSynchronize, HOOK_WAIT) \
  FLOPMETER_BARE(X, cudaEventSynchronize, HOOK_WAIT) \
  FLOPMETER_BARE_AND(X, cudaStreamSynchronize, _ptsz, HOOK_WAIT) \
  FLOPMETER_BARE_AND(X, cudaMemcpy, _ptds, HOOK_WAIT) \
  FLOPMETER_BARE_AND(X, cudaMemcpyFromSymbol, _ptds, HOOK_WAIT) \
  FLOPMETER_BARE_AND(X, cudaMallocAsync, _ptsz, HOOK_ALLOCATE) \
  FLOPMETER_BARE(X, cudaMalloc, HOOK_ALLOCATE) \
  FLOPMETER_BARE(X, cudaMallocManaged, HOOK_ALLOCATE) \
  FLOPMETER_BARE(X, cudaMallocPitch, HOOK_ALLOCATE)

#define FLOPMETER_DRIVER_CALLS(X) \
  X(cuCtxGetLimit, HOOK_GET_LIMIT, 0, 1) \
  FLOPMETER_BARE(X, cuCtxSetLimit, HOOK_SET_LIMIT) \
  FLOPMETER_BARE(X, cuCtxDestroy_v2, HOOK_RESET) \
  FLOPMETER_BARE(X, cuDevicePrimaryCtxReset_v2, HOOK_RESET)

#define FLOPMETER_CUPTI_CALLS(X) \
  FLOPMETER_BARE_AND(X, cuptiSubscribe, _v2, HOOK_PROFILER) \
  FLOPMETER_BARE(X, cuptiActivityRegisterCallbacks, HOOK_PROFILER)

/* The runtime only has to know that a program has these. */
#define FLOPMETER_STREAM_CALLS(X) \
  X(cudaStreamCreate) X(cudaStreamCreateWithFlags) X(cudaStreamCreateWithPriority)
/* clang-format on */

#define FLOPMETER_HOOKED_CALLS(X)                                                                  \
  FLOPMETER_CUDART_CALLS(X) FLOPMETER_DRIVER_CALLS(X) FLOPMETER_CUPTI_CALLS(X)

#endif
