"""Prints kernels whose arithmetic and accesses are random. Usage: random_kernels.py SEED COUNT

They are small and shaped like real ones, since those are what the backend rearranges: it hoists from
short branches, fuses, merges neighbouring accesses and drops repeated loads.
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
            f"tile[({index()}) & 255]",
            f"either[{index()}]",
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
    return random.choice(["i < n", "n > 3", "threadIdx.x & 1", f"{variable} > p", f"{variable} < 0", "j != n"])


def statement(depth):
    def inner():
        return "{ " + " ".join(statement(depth + 1) for _ in range(random.randint(1, 2))) + " }"

    variable = random.choice(VARIABLES)
    makers = [
        (8, lambda: f"{variable} = {expression()};"),
        (3, lambda: f"{variable} += {expression()};"),
        (4, lambda: f"out[{index()}] = {expression()};"),
        (0.7, lambda: f"tile[({index()}) & 255] = {expression()};"),
        (0.7, lambda: f"{{ float4 v = quads[{index()}]; a += v.x * b; c += v.y * v.z; d -= v.w; }}"),
        (0.7, lambda: f"pairs[{index()}] = make_float2({expression()}, {expression()});"),
        (0.3, lambda: f"atomicAdd(&out[{index()}], {variable});"),
        (0.3, lambda: "__syncthreads();"),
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
extern "C" __global__ void k{number}(int n, {real} p, {real} q, const {real} *{only} x, const {real} *{only} y,
    {real} *{only} out, const float4 *{only} quads, float2 *{only} pairs) {{
  __shared__ {real} tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = 1;
  tile[i & 255] = p;
  const {real} *either = n & 8 ? tile : x;
  {real} a = x[i], b = a * y[i], c = p * a, d = q;
  {body}
  out[i] = {random.choice(VARIABLES)};
  out[i + n] = {expression()};
}}"""


random.seed(int(sys.argv[1]))
print("static __device__ __noinline__ float blend(float u, float v) { return u > v ? u * v + 1 : u - v; }")
for number in range(int(sys.argv[2])):
    print(kernel(number))
