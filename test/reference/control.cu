// Control flow that no static estimate can follow: data, calls, recursion, exits.
// RUN: %expect %s
// RUN: %expect %s --plugin-options=oracle
// RUN: %expect %s --detail
// RUN: %real_counters %expect %s
// RUN: %real_counters %expect %s %oldest_gpu
#include "expect.h"

__host__ __device__ inline unsigned hailstone(unsigned v) {
  return v % 2 ? 3 * v + 1 : v / 2;
}

KERNEL data_dependent_loop(float a, float *x) {
  float v = x[THREAD];
  for (unsigned h = THREAD + 1; h != 1; h = hailstone(h))
    v = v * a + a;
  x[THREAD] = v;
}

KERNEL csr_product(int rows, const int *start, const int *column, const double *value,
                   const double *x, double *y) {
  int r = THREAD;
  if (r >= rows)
    return;
  double sum = 0;
  for (int p = start[r], end = start[r + 1]; p < end; p++)
    sum += value[p] * x[column[p]];
  y[r] = sum;
}

KERNEL by_case(const int *kind, float *f, double *d) {
  int i = THREAD;
  switch (kind[i]) {
  case 0:
    f[i] = f[i] * 3;
    break;
  case 1:
  case 4:
    d[i] = d[i] * 3 + 1;
    break;
  case 2:
    return;
  default:
    f[i] = 0;
  }
}

__device__ __noinline__ float horner(float v, int degree) {
  float sum = v;
  for (int k = 0; k < degree; k++)
    sum = sum * v + v;
  return sum;
}

KERNEL first_caller(int degree, float *x) {
  x[THREAD] = horner(x[THREAD], degree);
}

KERNEL second_caller(int degree, float *x) {
  x[THREAD] = horner(x[THREAD], degree);
}

__device__ __noinline__ float branch_sum(int depth, float v) {
  return depth == 0 ? v : branch_sum(depth - 1, v) + branch_sum(depth - 1, v * 3);
}

KERNEL recursive(int depth, float *x) {
  x[THREAD] = branch_sum(depth, x[THREAD]);
}

__device__ __noinline__ float one_flop(float v) {
  return v * v;
}

__device__ __noinline__ float two_flops(float v) {
  return v * v + v;
}

__device__ float (*methods[2])(float) = {one_flop, two_flops};

KERNEL indirect(float *x) {
  x[THREAD] = methods[THREAD % 4 == 0](x[THREAD]);
}

// The callee cannot know which memory it reads.
__device__ __noinline__ float read_either(const float *p) {
  return *p;
}

KERNEL generic_pointer(const float *in, float *out) {
  __shared__ float staged[128];
  staged[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[THREAD] = read_either(threadIdx.x % 4 ? &in[THREAD] : &staged[127 - threadIdx.x]);
}

// A thread that leaves inside a callee never reaches its caller's return.
__device__ __noinline__ void leave_if(bool leave) {
  if (leave)
    asm volatile("exit;");
}

KERNEL exit_in_callee(int steps, float a, float *x) {
  for (int s = 0; s < steps; s++) {
    leave_if(s == threadIdx.x);
    x[THREAD] *= a;
  }
}

struct Record {
  int word[100];
};

KERNEL struct_copy(const Record *in, Record *out) {
  out[THREAD] = in[THREAD];
}

__constant__ float taps[16];

KERNEL constant_taps(int count, const float *in, float *out) {
  float sum = 0;
  for (int k = 0; k < count; k++)
    sum += taps[k] * __ldg(&in[THREAD + k]);
  out[THREAD] = sum;
}

int main() {
  const u64 n = 1280;
  float *f = filled(n * 200, .5f);
  float *g = filled(n * 200, .5f);
  double *d = filled(n * 200, 1.);
  double *e = filled(n, 1.);
  double *o = filled(n, 1.);

  u64 steps = 0;
  for (unsigned i = 1; i <= n; i++)
    for (unsigned h = i; h != 1; h = hailstone(h))
      steps++;
  data_dependent_loop<<<10, 128>>>(.5f, f);
  expect("data_dependent_loop", {{"flops", 2 * steps}});

  std::vector<int> start{0};
  std::vector<int> column;
  std::vector<int> kind;
  for (int r = 0; r < 1001; r++) {
    for (int k = 0; k < r * r % 41; k++)
      column.push_back((r + 13 * k) % 1001);
    start.push_back(column.size());
  }
  const u64 nonzeros = column.size();
  csr_product<<<8, 128>>>(1001, upload(start), upload(column), d, e, o);
  expect("csr_product",
         {{"flops_fp64", 2 * nonzeros}, {"global_load_bytes", 20 * nonzeros + 8 * 1001}});

  for (u64 i = 0; i < n; i++)
    kind.push_back(i % 5);
  by_case<<<10, 128>>>(upload(kind), f, d);
  expect("by_case",
         {{"flops_fp32", n / 5}, {"flops_fp64", 4 * n / 5}, {"global_store_bytes", 24 * n / 5}});

  first_caller<<<10, 128>>>(7, f);
  expect("first_caller", {{"flops", 14 * n}});
  second_caller<<<5, 128>>>(30, f);
  expect("second_caller", {{"flops", 30 * n}});

  recursive<<<10, 128>>>(5, f);
  expect("recursive", {{"flops", 2 * 31 * n}});

  indirect<<<10, 128>>>(g);
  expect("indirect", {{"flops", n + n / 4}});

  generic_pointer<<<10, 128>>>(f, g);
  expect("generic_pointer", {{"global_load_bytes", 3 * n}, {"shared_load_bytes", n}});

  exit_in_callee<<<1, 64>>>(40, .5f, f);
  expect("exit_in_callee", {{"flops", 39 * 40 / 2 + 24 * 40}});

  struct_copy<<<10, 128>>>((Record *)f, (Record *)g);
  expect("struct_copy",
         {{"flops", 0}, {"global_load_bytes", 400 * n}, {"global_store_bytes", 400 * n}});

  constant_taps<<<10, 128>>>(11, f, g);
  expect("constant_taps",
         {{"flops", 22 * n}, {"constant_load_bytes", 44 * n}, {"global_load_bytes", 44 * n}});
}
