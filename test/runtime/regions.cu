// RUN: flopmeter c++ %s %S/Inputs/regions.c -o regions
// RUN: flopmeter run -o profile ./regions
// RUN: flopmeter report profile --by region --format csv --columns region,launches,flops | FileCheck %s
// RUN: flopmeter report profile --by region --format markdown | FileCheck %s --check-prefix=MARKDOWN
// RUN: %late_drains flopmeter run -o profile ./regions
// RUN: flopmeter report profile --by region --format csv --columns region,launches,flops | FileCheck %s
// RUN: env FLOPMETER_TOTALS_ONLY=1 flopmeter run -o profile ./regions
// RUN: flopmeter report profile --by region --format csv --columns region,launches,flops | FileCheck %s
#include "work.h"
#include <flopmeter.h>

namespace solver {
template <int n> __global__ void step(float *x) {
  work(n, x);
}
} // namespace solver

extern "C" void in_odd_region(void (*launch)(void));
static float *x;

uint64_t flops(const char *kernel, const char *region) {
  uint64_t total;
  REQUIRE(flopmeter_total("flops", kernel, region, &total) == FLOPMETER_OK);
  return total;
}

// CHECK: (none),1,64
// CHECK-NEXT: "'=1+1, ""<b>"" | $x_1$",1,64
// CHECK-NEXT: solve,4,1024
// CHECK-NEXT: solve/inner,3,960
// MARKDOWN: | =1+1, "\<b\>" \| \$x\_1\$ | 1 |
int main() {
  x = filled(32, 0.f);
  flopmeter_pause();
  solver::step<100><<<1, 32>>>(x);
  flopmeter_resume();
  solver::step<1><<<1, 32>>>(x);
  {
    flopmeter::region outer("solve");
    solver::step<1><<<1, 32>>>(x);
    for (int i = 0; i < 3; i++) {
      flopmeter::region inner("inner");
      solver::step<5><<<1, 32>>>(x);
    }
  }
  in_odd_region([] { solver::step<1><<<1, 32>>>(x); });

  REQUIRE(flops(nullptr, nullptr) == 64 * 18 && flops("step", "solve") == 64 * 16 &&
          flops("solver::step<1>", nullptr) == 64 * 3);
  uint64_t total;
  REQUIRE(flopmeter_total("flop", nullptr, nullptr, &total) == FLOPMETER_UNKNOWN_COLUMN);
  REQUIRE(flopmeter_total("bank_conflicts", nullptr, nullptr, &total) == FLOPMETER_UNKNOWN_COLUMN);
  REQUIRE(flopmeter_total("flops", nullptr, "sol", &total) == FLOPMETER_NO_MATCH);
}
