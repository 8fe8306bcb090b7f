// The device's results against the host's, for libdevice, intrinsics and the narrow types.
// RUN: flopmeter run -o profile %s
// RUN: flopmeter check profile --expect '*: unknown_ops = 0'
#include "expect.h"
#include <cmath>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Each line is an expression of x for the device, and one for the host.
// clang-format off
#define REALS(X) \
  X(sinf(x * 1e6f), sin((double)(x * 1e6f))) X(cos(x * 1e12), cos(x * 1e12)) X(tanhf(x), tanh(x)) \
  X(expf(x), exp(x)) X(log(x * x + 1.), log(x * x + 1.)) X(powf(fabsf(x), 2.5f), pow(fabs(x), 2.5)) \
  X(erfc((double)x), erfc((double)x)) X(atan2f(x, 2), atan2(x, 2)) X(cbrt((double)x), cbrt((double)x)) \
  X(rsqrtf(x * x + 1), 1 / sqrt(x * x + 1.)) X(fmodf(x, .7f), fmodf(x, .7f)) X(roundf(x), round(x)) \
  X(__saturatef(x), fmin(fmax(x, 0), 1)) X(__float2int_rd(x), floor(x)) X(__double2ll_ru(x), ceil(x)) \
  X(__fadd_ru(1, 1e-9f) > __fadd_rd(1, 1e-9f), 1) X((int)(x * 1e20f), x > 0 ? INT32_MAX : INT32_MIN) \
  X(__half2float(__hfma(__float2half(x), __float2half(4), __float2half(1))), 4 * x + 1) \
  X(__high2float(__hmul2(__floats2half2_rn(1, x), __floats2half2_rn(1, -2))), -2 * x) \
  X(__hgt(__float2half(x), __float2half(0)), x > 0) X(__half2float(__hmax(__float2half(x), __float2half(1))), fmax(x, 1)) \
  X(__bfloat162float(__hsub(__float2bfloat16(x), __float2bfloat16(1))), x - 1) \
  X(__low2float(__hmul2(__floats2bfloat162_rn(x, 0), __floats2bfloat162_rn(2, 2))), 2 * x)

#define INTEGERS(X) \
  X(__popc(u), __builtin_popcount(u)) X(__clz(u), __builtin_clz(u)) X(__brev(u), __builtin_bitreverse32(u)) \
  X(__umulhi(u, u), (u64)u * u >> 32) X(__mul24(u << 8 >> 8 & 0xfff, -3), (u & 0xfff) * -3) \
  X(__byte_perm(u, 0, 0x0123), __builtin_bswap32(u)) X(__funnelshift_l(u, u, 5), u << 5 | u >> 27) \
  X(__usad(u, 7, 1), u - 6) X(__vaddus4(u & 0xff, 0xf0), std::min(255u, (u & 0xff) + 0xf0)) \
  X(__vcmpgtu2(u, 0x8000ffff), u >> 16 > 0x8000 ? 0xffff0000 : 0) X(__mul64hi(-1, u), -1) \
  X(__dp4a(u, 0x01010101u, 0u), (u & 255) + (u >> 8 & 255) + (u >> 16 & 255) + (u >> 24)) \
  X(__shfl_xor_sync(~0u, threadIdx.x, 3, 8), i ^ 3) X(__shfl_up_sync(~0u, threadIdx.x, 2, 16), i % 16 < 2 ? i : i - 2) \
  X(__ballot_sync(~0u, threadIdx.x % 2), 0xaaaaaaaa) X(__match_any_sync(~0u, threadIdx.x / 8), 0xff << i / 8 * 8) \
  X(__syncthreads_count(threadIdx.x < 5), 5) X(threadIdx.x < 9 ? __activemask() : 0, i < 9 ? 0x1ff : 0)
// clang-format on

#define STORE(device, host) out[32 * row++ + threadIdx.x] = device;

__host__ __device__ float real_input(int i) {
  return (i - 15.5f) / 4;
}

__host__ __device__ unsigned integer_input(int i) {
  return (i + 1) * 2654435761u;
}

KERNEL reals(double *out) {
  int row = 0;
  float x = real_input(threadIdx.x);
  REALS(STORE)
}

KERNEL integers(unsigned *out) {
  unsigned row = 0;
  unsigned u = integer_input(threadIdx.x);
  INTEGERS(STORE)
}

int main() {
  double *out = filled(32 * 64, 0.);
  reals<<<1, 32>>>(out);
  std::vector<double> got = download(out, 32 * 64);
  for (int i = 0, row = 0; i < 32; i++, row = 0) {
    float x = real_input(i);
#define COMPARE_REAL(device, host)                                                                 \
  REQUIRE(fabs(got[32 * row++ + i] - (host)) <= 1e-6 * fabs((double)(host)) && #device);
    REALS(COMPARE_REAL)
  }
  integers<<<1, 32>>>((unsigned *)out);
  std::vector<unsigned> words = download((unsigned *)out, 32 * 64);
  for (unsigned i = 0, row = 0; i < 32; i++, row = 0) {
    unsigned u = integer_input(i);
#define COMPARE_INTEGER(device, host) REQUIRE(words[32 * row++ + i] == (unsigned)(host) && #device);
    INTEGERS(COMPARE_INTEGER)
  }
}
