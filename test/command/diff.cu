// RUN: flopmeter run -o before %s -DSTEPS=10 -DOTHER=old_only
// RUN: flopmeter run -o after %s -DSTEPS=15 -DOTHER=new_only
// RUN: flopmeter diff --exit-code before before | grep '0 changed, 0 added, 0 removed, 3 with'
// RUN: not flopmeter diff --exit-code before after | FileCheck %s
// CHECK-DAG: changed flops 640 960 320 50.0%
// CHECK-DAG: old_only
// CHECK-DAG: new_only
// CHECK: 1 changed, 1 added, 1 removed, 1 with the same counts
// RUN: flopmeter run --level source -o before %s -DFUNCTION=sinf
// RUN: flopmeter run --level source -o after %s -DFUNCTION=cosf
// RUN: not flopmeter diff --exit-code before after | grep 'calls_cos  *0  *32'
#include "work.h"

#ifndef STEPS
#define STEPS 1
#endif

#ifndef FUNCTION
#define FUNCTION(value) value
#endif

KERNEL changed(int steps, float *x) {
  work(steps, x);
  x[threadIdx.x] = FUNCTION(x[threadIdx.x]);
}

KERNEL same(int steps, float *x) {
  work(steps, x);
}

KERNEL OTHER(int steps, float *x) {
  work(steps, x);
}

int main() {
  float *x = filled(32, 0.f);
  changed<<<1, 32>>>(STEPS, x);
  same<<<1, 32>>>(3, x);
  OTHER<<<1, 32>>>(3, x);
}
