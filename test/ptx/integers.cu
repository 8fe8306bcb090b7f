// The instructions that become LLVM's own mean what they do in PTX.
// RUN: for seed in 1 2; do \
// RUN:   %python %S/Inputs/random_integers.py $seed; \
// RUN:   %S/Inputs/build_with_ptx.sh %cuda integers.ptx -arch=sm_75 %s -o integers; \
// RUN:   %expect ./integers; done
#include "expect.h"

KERNEL integers(u64 *) {}

int main() {
  const int count = 400;
  u64 *out = filled(2 * count, 0ull);
  integers<<<1, 1>>>(out);
  expect("integers", {{"global_store_bytes", 16 * count}});
  std::vector<u64> got = download(out, 2 * count);
  int zeros = 0;
  for (int i = 0; i < count; i++) {
    if (got[2 * i] != got[2 * i + 1])
      fprintf(stderr, "instruction %d gives %llx and %llx\n", i, got[2 * i], got[2 * i + 1]);
    REQUIRE(got[2 * i] == got[2 * i + 1]);
    zeros += got[2 * i] == 0;
  }
  REQUIRE(zeros < count / 2);
}
