// REQUIRES: cpu-device
// RUN: flopmeter run --device cpu --detail -o detailed %s
// RUN: flopmeter report detailed --gpu h100 --format csv --columns kernel,verdict | FileCheck %s
// CHECK-DAG: convert_and_turn,memory
// CHECK-DAG: nbody,compute
// CHECK-DAG: one_block,too little work
// RUN: flopmeter run --device cpu -o plain %s
// RUN: flopmeter report plain --gpu h100 --format csv --columns kernel,verdict | FileCheck %s
// RUN: flopmeter report plain --kernel convert_and_turn | grep 'Confirm with --detail'

// With arithmetic that slow, everything is bound by it.
// RUN: flopmeter report detailed --peaks fp32=1 --format csv --columns kernel,verdict | grep convert_and_turn,compute

// RUN: flopmeter report detailed --kernel strided | FileCheck %s --check-prefix=FINDING
#include "work.h"

// The kernel of the same name in reference/dense.cu, at a size that fills a GPU.
KERNEL convert_and_turn(int width, int turned, const short2 *in, const float2 *phase, float2 *out) {
  int x = THREAD;
  int row = blockIdx.y;
  if (x >= width)
    return;
  short2 raw = in[row * width + x];
  float2 v = make_float2(raw.x, raw.y);
  if (x < turned) {
    float2 p = phase[row * turned + x];
    v = make_float2(v.x * p.x - v.y * p.y, v.x * p.y + v.y * p.x);
  }
  out[row * width + x] = v;
}

KERNEL nbody(int n, const float4 *bodies, float *pulls) {
  __shared__ float4 tile[128];
  float4 own = bodies[THREAD];
  float pull = 0;
  for (int first = 0; first < n; first += 128) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (const float4 &other : tile) {
      float x = other.x - own.x;
      float y = other.y - own.y;
      float z = other.z - own.z;
      float inverse = rsqrtf(x * x + y * y + z * z + 1e-6f);
      pull += (x + y + z) * other.w * inverse * inverse * inverse;
    }
    __syncthreads();
  }
  pulls[THREAD] = pull;
}

KERNEL one_block(float *x) {
  work(1000, x);
}

// FINDING: verdicts.cu:[[#@LINE+2]]: reads 8x the sectors it needs
KERNEL strided(const float *in, float *out) {
  out[THREAD] = in[8 * THREAD];
}

int main() {
  float *x = filled(1 << 18, 1.f);
  float *y = filled(1 << 18, 1.f);
  float *z = filled(1 << 18, 1.f);
  convert_and_turn<<<dim3(8, 100), 128>>>(1000, 300, (short2 *)x, (float2 *)y, (float2 *)z);
  nbody<<<40, 128>>>(1024, (float4 *)x, y);
  one_block<<<1, 64>>>(x);
  strided<<<128, 256>>>(x, y);
}
