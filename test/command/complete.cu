// The report, check's exit status and flopmeter_total agree on what is complete.
// REQUIRES: cpu-device
// RUN: flopmeter c++ --device cpu -DUNCOUNTED -c %s --plugin-options=uncounted -o uncounted.o
// RUN: flopmeter c++ --device cpu --detail %s uncounted.o -o app
// RUN: agree() { \
// RUN:   flopmeter run --device cpu -o profile ./app -- $1 $2 | grep -x "complete: $3"; \
// RUN:   flopmeter report profile --format json | grep "\"complete\": $3"; \
// RUN:   passes=true; flopmeter check profile --total --expect "*: $2 >= 0" || passes=false; \
// RUN:   test $passes = $3; \
// RUN:   flopmeter check profile --total --expect "*: $2 >= 0" --allow-incomplete; }
// RUN: agree nothing flops true
// RUN: agree unknown flops false
// RUN: agree uncounted flops false
// RUN: FLOPMETER_FOOTPRINT_MB=0 agree nothing footprint_bytes false
// RUN: flopmeter check profile --expect 'spread: flops = threads'
#include "expect.h"

#ifdef UNCOUNTED
KERNEL without_counters() {}
#else
#include <flopmeter.h>
#include <string>

KERNEL without_counters();

KERNEL spread(float *x) {
  x[THREAD * 4096] += 1;
}

KERNEL leaves(float x) {
  asm volatile("{ .reg .pred p; .reg .f32 t; setp.eq.u32 p, %1, 0; @p add.f32 t, %0, %0; @p exit; }"
               :
               : "f"(x), "r"(threadIdx.x));
}

int main(int, char **words) {
  std::string gap = words[1];
  spread<<<4, 32>>>(filled(128 * 4096, 0.f));
  if (gap == "unknown")
    leaves<<<1, 32>>>(1);
  if (gap == "uncounted")
    without_counters<<<1, 1>>>();
  uint64_t total;
  flopmeter_status status = flopmeter_total(words[2], nullptr, nullptr, &total);
  REQUIRE(status == FLOPMETER_OK || status == FLOPMETER_INCOMPLETE);
  printf("complete: %s\n", status == FLOPMETER_OK ? "true" : "false");
}
#endif
