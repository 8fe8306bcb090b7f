// CUB, Thrust and cooperative groups have no unknown operations, and give right results.
// RUN: flopmeter run -o profile %s
// RUN: flopmeter check profile --expect '*: unknown_ops = 0' --expect 'tile_sum: flops = 5*threads'
// RUN: flopmeter c++ --device gpu -arch=sm_90 -c %s
#include "expect.h"
#include <algorithm>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
namespace groups = cooperative_groups;

KERNEL tile_sum(float *x) {
  auto tile = groups::tiled_partition<32>(groups::this_thread_block());
  x[THREAD] = groups::reduce(tile, x[THREAD], groups::plus<float>());
}

int main() {
  std::vector<int> numbers(30000);
  for (size_t i = 0; i < numbers.size(); i++)
    numbers[i] = i * 7919 % 10007;
  thrust::device_vector<int> on_device(numbers.begin(), numbers.end());
  thrust::sort(on_device.begin(), on_device.end());
  thrust::inclusive_scan(on_device.begin(), on_device.end(), on_device.begin());
  std::sort(numbers.begin(), numbers.end());
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  REQUIRE(download(on_device.data().get(), numbers.size()) == numbers);

  float *x = filled(64, 1.f);
  tile_sum<<<1, 64>>>(x);
  REQUIRE(download(x, 64)[40] == 32);
}
