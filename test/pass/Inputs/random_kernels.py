"""Prints kernels whose arithmetic and accesses are random. Usage: random_kernels.py SEED COUNT

They are small and shaped like real ones, since those are what the backend rearranges: it hoists from
short branches, fuses, merges neighbouring accesses and drops repeated loads. Each thread has memory
of its own, so `main` prints the same checksums on every run.
"""

import random
import sys

VARIABLES = ["a", "b", "c", "d"]


def index():
    return random.choice(["i", "i", "i + 1", "i + 2", "2 * i", "2 * i + 1", "4 * i + 3", "i + j", "j", "0"])


def value():
    return random.choices(
        [
            random.choice(VARIABLES),
            random.choice(["p", "q", "0.75f", "3"]),
            f"{random.choice(['x', 'y', 'out'])}[{index()}]",
            f"quads[{index()}].{random.choice('xyzw')}",
            f"tile[({index()}) & 7]",
            f"either[({index()}) & 7]",
        ],
        [12, 4, 4, 1, 0.7, 0.3],
    )[0]


def expression(depth=0):
    if depth == 2 or random.random() < 0.25 * (depth + 1):
        return value()
    left, right = expression(depth + 1), expression(depth + 1)
    return random.choices(
        [
            f"({left} * {right})",
            f"({left} {random.choice('+-')} {right})",
            f"({condition()} ? {left} : {right})",
            f"fmaxf({left}, {right})",
            f"({left} / {right})",
            f"blend({left}, {right})",
        ],
        [8, 8, 1, 0.5, 0.3, 0.2],
    )[0]


def condition():
    variable = random.choice(VARIABLES)
    return random.choice(
        ["i < n", "n > 3", "threadIdx.x & 1", f"{variable} > p", f"{variable} < 0", "j != n"]
    )


def statement(depth):
    def inner():
        return "{ " + " ".join(statement(depth + 1) for _ in range(random.randint(1, 2))) + " }"

    variable = random.choice(VARIABLES)
    makers = [
        (8, lambda: f"{variable} = {expression()};"),
        (3, lambda: f"{variable} += {expression()};"),
        (4, lambda: f"out[{index()}] = {expression()};"),
        (0.7, lambda: f"tile[({index()}) & 7] = {expression()};"),
        (0.7, lambda: f"{{ float4 v = quads[{index()}]; a += v.x * b; c += v.y * v.z; d -= v.w; }}"),
        (0.7, lambda: f"pairs[{index()}] = make_float2({expression()}, {expression()});"),
        (0.3, lambda: f"atomicAdd(&out[{index()}], {variable});"),
        (0.5 if depth == 0 else 0, lambda: "__syncthreads();"),
        (0.3, lambda: f"if ({condition()}) return;"),
    ]
    if depth < 2:
        unrolling = random.choice(["", '_Pragma("unroll 1")', '_Pragma("unroll 2")'])
        makers += [
            (6, lambda: f"if ({condition()}) {inner()}"),
            (2, lambda: f"if ({condition()}) {inner()} else {inner()}"),
            (1.5, lambda: f"{unrolling} for (int j = 0; j < n; j++) {inner()}"),
            (0.7, lambda: f"{unrolling} for (int j = i; j < n && {condition()}; j += blockDim.x) {inner()}"),
        ]
    return random.choices([make for _, make in makers], [weight for weight, _ in makers])[0]()


def kernel(number):
    real = random.choice(["float", "float", "float", "double"])
    only = random.choice(["", "__restrict__"])
    body = "\n  ".join(statement(0) for _ in range(random.randint(3, 7)))
    return f"""
extern "C" __global__ void k{number}(int n, {real} p, {real} q, const {real} *{only} x,
    const {real} *{only} y, {real} *{only} out, const float4 *{only} quads, float2 *{only} pairs) {{
  __shared__ {real} tiles[32][8];
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = 1;
  {real} *tile = tiles[threadIdx.x];
  for (int k = 0; k < 8; k++) tile[k] = p + k;
  out += i * OWN, pairs += i * OWN;
  const {real} *either = n & 8 ? tile : x;
  {real} a = x[i], b = a * y[i], c = p * a, d = q;
  {body}
  out[i] = {random.choice(VARIABLES)};
  out[i + n] = {expression()};
}}"""


MAIN = """
template <class T> T *random_values(size_t count) {
  std::vector<T> values(count);
  unsigned seed = count;
  for (T &value : values) value = T((seed = seed * 1664525 + 1013904223) >> 8) / 7654321 - 1;
  return upload(values);
}
template <class T> u64 checksum(const T *device, size_t count) {
  u64 sum = 0;
  for (T value : download(device, count)) {
    u64 bits = 0;
    if (value == value) memcpy(&bits, &value, sizeof value); // NaNs have no fixed bits.
    sum = sum * 1000003 + bits;
  }
  CHECK(cudaFree((void *)device));
  return sum;
}
template <class T, class... Rest> void run(const char *name, void (*kernel)(int, T, Rest...)) {
  static T *x = random_values<T>(OWN), *y = random_values<T>(OWN + 1);
  static float *quads = random_values<float>(4 * OWN);
  for (int n : {2, 7, 11}) {
    T *out = random_values<T>(32 * OWN);
    float *pairs = random_values<float>(64 * OWN);
    kernel<<<1, 32>>>(n, T(0.1), T(-0.7), x, y, out, (float4 *)quads, (float2 *)pairs);
    CHECK(cudaGetLastError());
    printf("%s %d %llx %llx\\n", name, n, checksum(out, 32 * OWN), checksum(pairs, 64 * OWN));
  }
}"""

random.seed(int(sys.argv[1]))
count = int(sys.argv[2])
print('#include "expect.h"\n#include <cstring>\nenum { OWN = 160 };')
print("static __device__ __noinline__ float blend(float u, float v) { return u > v ? u * v + 1 : u - v; }")
print(*map(kernel, range(count)), MAIN)
print("int main() {", *(f'run("k{number}", k{number});' for number in range(count)), "}")
