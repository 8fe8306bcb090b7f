// An argument is recorded with the sign that its type has.
// RUN: flopmeter run -o profile %s
// RUN: flopmeter report profile --by launch --format csv --columns arguments | FileCheck %s
// CHECK: byte=200 negative=-3 word=4000000000 size=18446744073709551615
// CHECK-NEXT: word=4000000000 negative=-294967296
// RUN: flopmeter check profile --expect 'mangled: threads < word' --expect 'mangled: threads < size' \
// RUN:   --expect 'plain: threads < word' --expect 'plain: threads > negative'

// Plain clang does not give the types of an extern "C" kernel, and the sign is not guessed.
// RUN: %if cpu-device %{ %clang -fpass-plugin=%plugin -fno-discard-value-names -Xclang -load -Xclang %plugin -mllvm -flopmeter=cpu \
// RUN:   --cuda-gpu-arch=sm_80 -Xcuda-fatbinary --compress=false -O2 %s -L%build/lib -Wl,-rpath,%build/lib -lflopmeter -lflopmeter-cpu -o untyped; \
// RUN:   flopmeter run --device cpu -o profile ./untyped; \
// RUN:   flopmeter check profile --expect 'mangled: threads < word'; \
// RUN:   not flopmeter check profile --expect 'plain: threads > word' 2>&1 | grep 'sign' %}
#include "expect.h"
#include <cstdint>

template <class T> __global__ void mangled(uint8_t byte, short negative, T word, size_t size) {}

KERNEL plain(unsigned word, int negative) {}

int main() {
  mangled<<<1, 1>>>(200, -3, 4000000000u, SIZE_MAX);
  plain<<<1, 1>>>(4000000000u, (int)4000000000u);
}
