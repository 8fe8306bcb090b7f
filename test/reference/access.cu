// Access patterns: 32-byte sectors, shared-memory bank conflicts, footprint and
// divergence. These totals need the detailed mode.
// RUN: %expect %s --detail
// RUN: %real_counters %expect %s --detail
// RUN: %real_counters %expect %s --detail %oldest_gpu
#include "expect.h"

#define GATHER(name, index)                                                                        \
  KERNEL name(const float *in, float *out) {                                                       \
    unsigned i = THREAD;                                                                           \
    out[i] = in[index];                                                                            \
  }
GATHER(unit_stride, i)
GATHER(misaligned, i + 1)
GATHER(stride_2, 2 * i)
GATHER(stride_32, 32 * i)
GATHER(broadcast, i / 32)

KERNEL wide_load(const float4 *in, float *out) {
  float4 v = in[THREAD];
  out[THREAD] = v.x + v.y + v.z + v.w;
}

template <int pitch> __device__ void transpose(const float *in, float *out) {
  __shared__ float tile[32][pitch];
  tile[threadIdx.y][threadIdx.x] = in[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

KERNEL conflicted_transpose(const float *in, float *out) {
  transpose<32>(in, out);
}

KERNEL padded_transpose(const float *in, float *out) {
  transpose<33>(in, out);
}

template <class T> __device__ void strided_shared(int stride, const T *in, T *out) {
  __shared__ T staged[256];
  staged[threadIdx.x] = in[THREAD];
  __syncthreads();
  out[THREAD] = staged[threadIdx.x * stride % 256];
}

KERNEL bank_stride_2(int s, const float *in, float *out) {
  strided_shared(s, in, out);
}

KERNEL bank_broadcast(int s, const float *in, float *out) {
  strided_shared(s, in, out);
}

KERNEL bank_wide_unit(int s, const double *in, double *out) {
  strided_shared(s, in, out);
}

KERNEL bank_wide_stride_2(int s, const double *in, double *out) {
  strided_shared(s, in, out);
}

KERNEL bank_quad_unit(int s, const float4 *in, float4 *out) {
  strided_shared(s, in, out);
}

KERNEL bank_quad_stride_2(int s, const float4 *in, float4 *out) {
  strided_shared(s, in, out);
}

KERNEL split_warps(int mask, float *out) {
  if (threadIdx.x & mask)
    out[THREAD] = 1;
}

KERNEL whole_warps(int mask, float *out) {
  if (threadIdx.x & mask)
    out[THREAD] = 1;
}

int main() {
  const u64 n = 4096;
  const u64 warps = n / 32;
  float *f = filled(n * 33, 1.f);
  float *g = filled(n * 4, 0.f);

  unit_stride<<<16, 256>>>(f, g);
  expect("unit_stride", {{"global_load_sectors", 4 * warps},
                         {"global_store_sectors", 4 * warps},
                         {"footprint_bytes", 8 * n}});
  misaligned<<<16, 256>>>(f, g);
  expect("misaligned", {{"global_load_sectors", 5 * warps}, {"footprint_bytes", 8 * n + 32}});
  stride_2<<<16, 256>>>(f, g);
  expect("stride_2", {{"global_load_sectors", 8 * warps}, {"footprint_bytes", 12 * n}});
  stride_32<<<16, 256>>>(f, g);
  expect("stride_32", {{"global_load_sectors", 32 * warps}, {"footprint_bytes", 36 * n}});
  broadcast<<<16, 256>>>(f, g);
  expect("broadcast", {{"global_load_sectors", warps},
                       {"global_load_bytes", 4 * n},
                       {"footprint_bytes", 4 * warps + 4 * n}});
  wide_load<<<16, 256>>>((float4 *)f, g);
  expect("wide_load", {{"global_load_sectors", 16 * warps}});

  conflicted_transpose<<<4, dim3(32, 32)>>>(f, g);
  expect("conflicted_transpose", {{"bank_conflicts", 31 * warps}});
  padded_transpose<<<4, dim3(32, 32)>>>(f, g);
  expect("padded_transpose", {{"bank_conflicts", 0}});
  bank_stride_2<<<16, 256>>>(2, f, g);
  expect("bank_stride_2", {{"bank_conflicts", warps}});
  bank_broadcast<<<16, 256>>>(0, f, g);
  expect("bank_broadcast", {{"bank_conflicts", 0}});
  bank_wide_unit<<<16, 256>>>(1, (double *)f, (double *)g);
  expect("bank_wide_unit", {{"bank_conflicts", 0}});
  bank_wide_stride_2<<<16, 256>>>(2, (double *)f, (double *)g);
  expect("bank_wide_stride_2", {{"bank_conflicts", 2 * warps}});
  bank_quad_unit<<<16, 256>>>(1, (float4 *)f, (float4 *)g);
  expect("bank_quad_unit", {{"bank_conflicts", 0}});
  bank_quad_stride_2<<<16, 256>>>(2, (float4 *)f, (float4 *)g);
  expect("bank_quad_stride_2", {{"bank_conflicts", 4 * warps}});

  split_warps<<<16, 256>>>(1, g);
  expect("split_warps", {{"divergent_branches", warps}});
  whole_warps<<<16, 256>>>(32, g);
  expect("whole_warps", {{"divergent_branches", 0}});
}
