// Memory stays flat however many launches there are. An argument gives their number.
// RUN: flopmeter run -o profile %s
// RUN: flopmeter check profile --total --expect 'tiny: launches = 100000' --expect 'tiny: flops = 2 * launches'
#include "work.h"
#include <malloc.h>

WORKER(tiny)

int main(int count, char **words) {
  long launches = count > 1 ? atol(words[1]) : 100000;
  float *x = filled(1, 0.f);
  size_t early = 0;
  for (long i = 0; i < launches; i++) {
    tiny<<<1, 1>>>(1, x);
    if (i == launches / 10)
      early = mallinfo2().uordblks;
  }
  REQUIRE(mallinfo2().uordblks < early + (2 << 20));
}
