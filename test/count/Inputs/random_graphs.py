"""Prints a CUDA program whose control flow is random. Usage: random_graphs.py SEED

Its functions mix arbitrary gotos, so irreducible loops too, with the shapes that the pass treats
specially: counted loops, uniform branches, bounds checks, calls, recursion and exits.
"""

import random
import sys

random.seed(int(sys.argv[1]))
CALLEES, KERNELS = 4, 10


def condition():
    return random.choice(
        [
            f"next(r) % {random.randint(2, 5)} == 0",
            f"next(r) % 7 < {random.randint(1, 6)}",
            f"n > {random.randint(0, 9)}",
            f"(m & {random.randint(1, 3)}) != 0",
            f"n * blockDim.x < {random.randint(1, 400)}",
            f"threadIdx.x < {random.randint(1, 40)}",
        ]
    )


def loop(name):
    start = random.choice(["0", "m", "-3", "(int)threadIdx.x % 4", "(int)(next(r) % 5)"])
    bound = random.choice(["n", "n + m", "5", "(int)threadIdx.x % 7", "n - 4"])
    step = random.choice([1, 1, 2, 3, 4])
    return random.choice(["", "", "\n#pragma unroll 1\n", "\n#pragma unroll 4\n"]) + random.choice(
        [
            f"for (int {name} = {start}; {name} < {bound}; {name} += {step})",
            f"for (long {name} = {bound}, low = {start}; {name} > low; {name} -= {step})",
            f"for (unsigned {name} = 0; {name} != (unsigned)n * {step}; {name} += {step})",
            f"for (unsigned char {name} = 250; {name} != (unsigned char)n; {name}++)",
            f"for (unsigned {name} = threadIdx.x; {name} < n * 20; {name} += blockDim.x)",
        ]
    )


def statement(depth, callees, labels, leave):
    def inner():
        return (
            "{"
            + " ".join(statement(depth + 1, callees, labels, leave) for _ in range(random.randint(1, 2)))
            + "}"
        )

    makers = [(6, lambda: f"*x = *x * 0.5f + {random.randint(1, 9)}; STEP;")]
    if depth < 3:
        makers += [
            (3, lambda: f"if ({condition()}) {inner()}"),
            (2, lambda: f"if ({condition()}) {inner()} else {inner()}"),
            (4, lambda: f"{loop(f'i{depth}')} {inner()}"),
            (
                1,
                lambda: (
                    f"switch (next(r) % 6) {{ case 0: case 3: {inner()} "
                    f"case 1: {inner()} break; default: {inner()} }}"
                ),
            ),
        ]
    makers += [
        (1, lambda: f"if (next(r) % 23 == 0) {leave};"),
        (0.3, lambda: 'if (next(r) % 31 == 0) asm volatile("exit;");'),
    ]
    if labels:
        makers += [(3, lambda: f"if (fuel-- > 0 && {condition()}) goto {random.choice(labels)};")]
    if callees:
        makers += [
            (0.7, lambda: f"if (depth > 0) r = f{random.choice(callees)}(depth - 1, m, n % 4, x, r);"),
            (0.2, lambda: f"if (depth > 0) r = table[next(r) % {CALLEES}](0, m, 2, x, r);"),
        ]
    return random.choices([make for _, make in makers], [weight for weight, _ in makers])[0]()


def body(leave):
    labels = [f"l{i}" for i in range(random.choice([0, 0, 4, 7]))]
    callees = list(range(CALLEES)) if random.random() < 0.5 else []
    return "\n".join(
        f"{label and label + ':'} {statement(0, callees, labels, leave)}" for label in labels or [""] * 4
    )


PARAMETERS = "int depth, int n, int m, float *x, unsigned r"
print('#include "expect.h"\n#define STEP asm volatile("" ::: "memory")')
print(
    "__device__ __forceinline__ unsigned next(unsigned &r) { return (r = r * 1664525 + 1013904223) >> 16; }"
)
for index in range(CALLEES):
    print(f"__device__ __noinline__ unsigned f{index}({PARAMETERS});")
print(f"__device__ unsigned (*table[])({PARAMETERS}) = {{{', '.join(f'f{i}' for i in range(CALLEES))}}};")
for index in range(CALLEES):
    print(f"__device__ unsigned f{index}({PARAMETERS}) {{ int fuel = 5;\n{body('return r')}\nreturn r; }}")
for index in range(KERNELS):
    guard = random.choice(
        ["", "if (THREAD >= 13 * n) return;", "if (THREAD >= 70 || threadIdx.x < m) return;"]
    )
    print(
        f"KERNEL k{index}(int n, int m, float *x) {{ {guard} x += THREAD; "
        "unsigned r = THREAD; int fuel = 12, depth = 2;"
    )
    print(body("return") + "\n}")
print("int main() { float *x = filled(128, 1.f);\nfor (int n : {0, 1, 6, 11}) for (int m : {0, 3, 2}) {")
for index in range(KERNELS):
    print(f"k{index}<<<{random.randint(1, 3)}, {random.randint(1, 42)}>>>(n, m, x);")
print('for (float value : download(x, 128)) printf("%a\\n", value); } }')
