// What has no known cost is named in every format. On the CPU device it is refused when it runs.
// REQUIRES: cpu-device
// RUN: flopmeter run --device cpu -o profile %s 2>&1 | FileCheck %s --check-prefixes=CHECK,SUMMARY
// RUN: flopmeter report profile | FileCheck %s
// RUN: flopmeter report profile --format csv | FileCheck %s
// RUN: flopmeter report profile --format json | FileCheck %s
// RUN: flopmeter report profile --format markdown | FileCheck %s
// RUN: flopmeter report profile --format latex | FileCheck %s
// RUN: flopmeter report profile --format html | FileCheck %s
// RUN: flopmeter report profile --by line --format csv | FileCheck %s
// RUN: flopmeter run --device cpu -o profile %s -- refused 2>&1 | FileCheck %s --check-prefix=REFUSED
#include "expect.h"

// SUMMARY: warning: 64 operations of unknown cost:
// CHECK: add.f32
// Threads that exit take with them what they know of their guards.
KERNEL leaves(float x) {
  asm volatile("{ .reg .pred p; .reg .f32 t; setp.eq.u32 p, %1, 0; @p add.f32 t, %0, %0; @p exit; }"
               :
               : "f"(x), "r"(threadIdx.x));
}

// REFUSED: error: kernel exotic, block (0,0,0): the CPU device cannot run 'wgmma.fence.sync.aligned'
// REFUSED: INCOMPLETE: launches of exotic are missing
KERNEL exotic() {
  asm volatile("wgmma.fence.sync.aligned;");
}

int main(int count, char **) {
  if (count > 1)
    exotic<<<1, 128>>>();
  else
    leaves<<<1, 64>>>(1);
}
