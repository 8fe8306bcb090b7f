// A launch that may start early overlaps the drain before it, so the two launches are one group.
// RUN: %if sm_90 %{ %expect %s -arch=sm_90 %} %else %{ %expect %s %}
// RUN: flopmeter report profile --by region --format csv --columns region,launches,flops,status | FileCheck %s
// CHECK-DAG: even,20,1280,complete
// CHECK-DAG: odd,20,3840,complete
// RUN: flopmeter run -o profile %s -- in-one-region
// RUN: flopmeter report profile --by launch --format csv --columns launches,status | grep -x 40,complete

// The drain lets the next kernel start, and only then waits.
// RUN: flopmeter c++ --device gpu -arch=sm_90 -ptx %s -o - | FileCheck %s --check-prefix=DRAIN
// DRAIN: .entry flopmeter_drain(
// DRAIN: griddepcontrol.launch_dependents; griddepcontrol.wait;
#include "work.h"
#include <flopmeter.h>

KERNEL chained(int steps, float *x, volatile int *is_held) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
  while (*is_held) {
  }
  work(steps, x);
}

int main(int count, char **) {
  float *x = filled(32, 0.f);
  int *is_held;
  CHECK(cudaMallocHost(&is_held, sizeof *is_held));
  *is_held = 1;
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {1, 32, 0, nullptr, &early, 1};
  for (int i = 0; i < 40; i++) {
    flopmeter::region region(count > 1 ? "all" : i % 2 ? "odd" : "even");
    CHECK(cudaLaunchKernelEx(&config, chained, i % 2 ? 3 : 1, x, is_held));
  }
  __atomic_store_n(is_held, 0, __ATOMIC_SEQ_CST);
  expect("chained", {{"launches", 40}, {"flops", 64 * 80}});
}
