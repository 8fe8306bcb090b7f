// What LLVM's backend does to FLOPs and bytes.
#include "expect.h"

KERNEL fused_twice(float a, float b, float c, float d, float *out) {
  float product = a * b;
  out[0] = product + c;
  out[2] = product + d;
}

KERNEL widened(const float4 *in, float *out) {
  float4 loaded = *in;
  *out = loaded.x + loaded.y + loaded.z;
}

// After unrolling, the IR has many of these loads twice.
KERNEL repeated_loads(float *out) {
  __shared__ float left[8][128];
  __shared__ float right[8][128];
  int t = threadIdx.x;
  left[t % 8][t] = right[t % 8][t] = out[t];
  __syncthreads();
  float sum[8][8] = {};
#pragma unroll
  for (int k = 0; k < 8; k++)
#pragma unroll
    for (int i = 0; i < 64; i++)
      sum[i / 8][i % 8] += left[k][t / 16 * 8 + i / 8] * right[k][t % 16 * 8 + i % 8];
#pragma unroll
  for (int i = 0; i < 64; i++)
    out[i * 32 + t] = sum[i / 8][i % 8];
}

int main() {
  float *out = filled(2048, 1.f);
  fused_twice<<<1, 1>>>(1, 2, 3, 4, out);
  widened<<<1, 1>>>((float4 *)out, out);
  repeated_loads<<<1, 1>>>(out);
  CHECK(cudaDeviceSynchronize());
}
