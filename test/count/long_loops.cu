// One thread may iterate more than 2^32 times, or exactly that often on a 32-bit variable.
// RUN: %expect %s
#include "expect.h"

#define BODY asm volatile("{ .reg .f32 t; add.f32 t, %0, %0; }" : : "f"(v))

KERNEL counted(u64 steps, float v) {
#pragma unroll 1
  for (u64 i = 0; i < steps; i++)
    BODY;
}

KERNEL not_counted(u64 steps, u64 stride, float v) {
#pragma unroll 1
  for (u64 i = 0; i < steps; i += stride)
    BODY;
}

KERNEL wraps_around(unsigned end, unsigned stride, float v) {
  unsigned i = end;
#pragma unroll 1
  do {
    BODY;
  } while ((i += stride) != end);
}

int main() {
  const u64 steps = (1ull << 32) + 5;
  counted<<<1, 1>>>(steps, 1);
  expect("counted", {{"flops", steps}});
  not_counted<<<1, 1>>>(steps, 1, 1);
  expect("not_counted", {{"flops", steps}});
  wraps_around<<<1, 1>>>(7, 3, 1);
  expect("wraps_around", {{"flops", 1ull << 32}});
}
