// Each context has its own copy of the counters. A kernel may also be launched by its handle.
// RUN: %expect %s -lcuda
// RUN: flopmeter report profile --by region --format csv --columns region,launches,flops,status | FileCheck %s
// CHECK-DAG: handle,1,448,complete
// CHECK-DAG: own,2,384,complete
#include "work.h"
#include <cuda.h>
#include <flopmeter.h>

WORKER(anywhere)

static CUcontext create_context() {
  CUcontext context;
#if CUDA_VERSION >= 13000
  REQUIRE(cuCtxCreate(&context, nullptr, 0, 0) == CUDA_SUCCESS);
#else
  REQUIRE(cuCtxCreate(&context, 0, 0) == CUDA_SUCCESS);
#endif
  return context;
}

static void launch(int steps) {
  CUcontext before;
  CUcontext after;
  float *x = filled(32, 0.f);
  cuCtxGetCurrent(&before);
  anywhere<<<1, 32>>>(steps, x);
  CHECK(cudaGetLastError());
  cuCtxGetCurrent(&after);
  REQUIRE(before == after);
}

static void launch_by_handle(int steps) {
  flopmeter::region region("handle");
  float *x = filled(32, 0.f);
  cudaKernel_t handle;
  void *arguments[] = {&steps, &x};
  CHECK(cudaGetKernel(&handle, anywhere));
  CHECK(cudaLaunchKernel((const void *)handle, 1, 32, arguments, 0, nullptr));
}

int main() {
  REQUIRE(cuInit(0) == CUDA_SUCCESS);
  for (int steps : {2, 4}) {
    flopmeter::region region("own");
    CUcontext context = create_context();
    launch(steps);
    REQUIRE(cuCtxDestroy(context) == CUDA_SUCCESS);
  }
  CHECK(cudaSetDevice(0));
  launch(10);
  launch_by_handle(7);
  create_context(); // This one is left as it is.
  launch(100);
  expect("anywhere", {{"launches", 5}, {"flops", 64 * 123}});
}
