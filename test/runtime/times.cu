// Times, copies and uncounted kernels, with a stand-in for CUPTI that delivers what it is told.
// REQUIRES: cpu-device
// RUN: flopmeter c++ --device cpu %s -o plain && flopmeter c++ --device cpu --detail %s -o detailed
// DEFINE: %{run} = env FLOPMETER_CUPTI=%build/test/libmock-cupti.so flopmeter run --device cpu
// RUN: %{run} ./plain 2>&1 | FileCheck %s --check-prefix=SUMMARY
// SUMMARY: warning: not counted (25.0% of kernel time): _Z5sgemmPf

// RUN: flopmeter report plain.flopmeter --by launch --format csv --columns kernel,arguments,time_ns,gflop_per_s | FileCheck %s
// CHECK: timed,steps=100,1000,6.4,complete
// CHECK-NEXT: timed,steps=400,2000,12.8,complete
// CHECK-NEXT: sgemm(float*),,1000,,not counted
// RUN: flopmeter report plain.flopmeter | FileCheck %s --check-prefix=TABLE
// TABLE: timed 3.00 us 10.7
// TABLE: Not counted, with 25.0% of all kernel time: sgemm(float*).
// TABLE: Copies to the device: 4,096 bytes in 500 ns.

// RUN: %{run} ./detailed
// RUN: flopmeter report detailed.flopmeter --format csv --columns kernel,time_ns | grep '^timed,,'
// RUN: flopmeter report detailed.flopmeter --times plain.flopmeter --format csv --columns kernel,time_ns,footprint_bytes | grep '^timed,3000,576'

// RUN: env MOCK_CUPTI_IS_TAKEN=1 %{run} ./plain -- silent && flopmeter report plain.flopmeter | FileCheck %s --check-prefix=TAKEN
// RUN: env CUDA_INJECTION64_PATH=tool %{run} ./plain -- silent && flopmeter report plain.flopmeter | FileCheck %s --check-prefix=TAKEN
// TAKEN: timed 2 32,000
// TAKEN: Times are missing: another tool is using CUPTI.
// RUN: env FLOPMETER_CUPTI=/no/libcupti.so flopmeter run --device cpu ./plain -- silent && flopmeter report plain.flopmeter | grep 'CUPTI was not found'
// RUN: not flopmeter report detailed.flopmeter --times plain.flopmeter 2>&1 | grep 'has no times'
#include "work.h"
#include <dlfcn.h>

KERNEL timed(int steps, float *x, unsigned *id) {
  work(steps, x);
  *id = __nvvm_read_ptx_sreg_gridid();
}

int main(int count, char **) {
  float *x = filled(32, 0.f);
  unsigned *ids = filled(2, 0u);
  timed<<<1, 32>>>(100, x, ids);
  timed<<<1, 32>>>(400, x, ids + 1);
  std::vector<unsigned> id = download(ids, 2);
  if (count > 1)
    return 0;
  void *cupti = dlopen(getenv("FLOPMETER_CUPTI"), RTLD_NOW);
  auto kernel = (void (*)(const char *, unsigned, u64))dlsym(cupti, "mock_kernel");
  kernel("timed", id[1], 2000);
  kernel("timed", id[0], 1000);
  kernel("flopmeter_drain", id[1] + 1, 700);
  kernel("_Z5sgemmPf", 99, 1000);
  ((void (*)(u64, u64))dlsym(cupti, "mock_copy"))(4096, 500);
}
