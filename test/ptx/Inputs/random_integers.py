"""Usage: random_integers.py SEED. Writes integers.ptx, with a kernel that runs random instructions
twice: as they are, which the lifter turns into LLVM's own, and with a guard, which it carries as PTX.
"""

import random
import sys
from pathlib import Path

random.seed(int(sys.argv[1]))
COUNT = 400
WIDTHS = [16, 32, 64]


def value(bits):
    top = 1 << bits - 1
    return random.choice([0, 1, 2, top - 1, top, top + 1, 2 * top - 1, random.getrandbits(bits)])


def operand(bits):
    return f"r{bits}_{random.randrange(8)}" if random.random() < 0.7 else str(value(bits))


def instruction():
    """The opcode, the width of its result, and its inputs."""
    bits, sign = random.choice(WIDTHS), random.choice("su")
    narrow, other = random.choice(WIDTHS[:2]), random.choice([8, *WIDTHS])
    register = f"r{bits}_{random.randrange(8)}"
    two = [register, operand(bits)]
    amount = str(random.choice([0, 1, bits - 1, bits, bits + 3]))
    divisor = str(random.choice([1, 3, (1 << bits - 1) - 1, 1 << bits - 1]))
    narrow_two = [f"r{narrow}_{random.randrange(8)}", operand(narrow)]
    comparison = random.choice(["eq", "ne", "lt", "le", "gt", "ge"])
    return random.choice(
        [
            (f"{random.choice(['add', 'sub', 'mul.lo', 'min', 'max'])}.{sign}{bits}", bits, two),
            (f"{random.choice(['and', 'or', 'xor'])}.b{bits}", bits, two),
            (random.choice([f"shl.b{bits}", f"shr.{sign}{bits}", f"shr.b{bits}"]), bits, [register, amount]),
            (f"{random.choice(['div', 'rem'])}.{sign}{bits}", bits, [register, divisor]),
            (random.choice([f"neg.s{bits}", f"not.b{bits}", f"mov.b{bits}"]), bits, [register]),
            (f"mad.lo.{sign}{bits}", bits, [*two, operand(bits)]),
            (f"mul.wide.{sign}{narrow}", 2 * narrow, narrow_two),
            (f"mad.wide.{sign}{narrow}", 2 * narrow, [*narrow_two, operand(2 * narrow)]),
            (f"setp.{comparison}.{sign}{bits}", 1, two),
            (f"selp.b{bits}", bits, [*two, random.choice(["yes", "no"])]),
            (f"cvt.{sign}{other}.{random.choice('su')}{random.choice([8, bits])}", 64, [register]),
        ]
    )


lines = [".version 8.0", ".target sm_75", ".address_size 64", ".visible .entry integers(.param .u64 out) {"]
lines += [".reg .b64 at, word; .reg .pred yes, no, d1; ld.param.u64 at, [out];"]
lines += ["setp.ne.u64 yes, at, 0; not.pred no, yes;"]
for bits in WIDTHS:
    lines += [f".reg .b{bits} r{bits}_<8>, d{bits};"]
    lines += [f"selp.b{bits} r{bits}_{i}, {value(bits)}, 5, yes;" for i in range(8)]
for number in range(COUNT):
    opcode, bits, inputs = instruction()
    widen = "selp.u64 word, 1, 0, d1;" if bits == 1 else f"cvt.u64.u{bits} word, d{bits};"
    for index, guard in enumerate(["", "@yes "]):
        lines += [f"{guard}{opcode} d{bits}, {', '.join(inputs)}; @yes {widen}"]
        lines += [f"st.u64 [at+{16 * number + 8 * index}], word;"]
Path("integers.ptx").write_text("\n".join([*lines, "}", ""]))
