// REQUIRES: chromium
// RUN: flopmeter run -o profile -std=c++17 %s
// RUN: flopmeter report profile --format html > page.html
// RUN: %python %S/Inputs/browse.py page.html 500 'for (int'
#include "work.h"
#include <utility>

template <int> __global__ void numbered(int steps, float *x) {
  work(steps, x);
}

template <int... N> void launch_all(std::integer_sequence<int, N...>, float *x) {
  for (auto [kernel, steps] : {std::pair{&numbered<N>, N + 1}...})
    kernel<<<1, 32>>>(steps, x);
}

int main() {
  launch_all(std::make_integer_sequence<int, 500>(), filled(32, 0.f));
}
