"""Compares the floating-point and memory instructions of two PTX files, kernel by kernel.

Usage: same_instructions.py PLAIN.ptx COUNTED.ptx LEAST_KERNELS KIND...

Inline asm is left out, since that is how flopmeter makes its own accesses.
"""

import re
import sys
from collections import Counter
from pathlib import Path

KINDS = {
    "arithmetic": r"(?:fma|mul|add|sub|div|rcp|sqrt|min|max)\b\S*\.b?f\d+(?:x2)?",
    "fusion": r"fma\.\S+",
    "accesses": r"(?:ld|st|atom|red)\.(?!param)\S+",
}
WANTED = "|".join(KINDS[kind] for kind in sys.argv[4:])


def by_width(instruction):
    """A load of v4.b32 and one of v2.b64 are the same to the hardware."""
    vector = re.fullmatch(r"((?:ld|st)\..*)\.v(\d)\.[a-z](\d+)", instruction)
    return f"{vector[1]}.b{int(vector[2]) * int(vector[3])}" if vector else instruction


def instructions(path):
    text = re.sub(r"// begin inline asm.*?// end inline asm", "", Path(path).read_text(), flags=re.DOTALL)
    kernels = re.findall(r"\.entry (\w+)\(.*?\n\{(.*?)\n\}", text, re.DOTALL)
    pattern = rf"^\s+(?:@\S+ )?({WANTED})\s"
    return {name: Counter(map(by_width, re.findall(pattern, body, re.MULTILINE))) for name, body in kernels}


plain, counted = instructions(sys.argv[1]), instructions(sys.argv[2])
assert len(plain) >= int(sys.argv[3]) and any(plain.values())
wrong = [
    f"{name} loses {dict(plain[name] - counted[name])} and gains {dict(counted[name] - plain[name])}"
    for name in plain
    if plain[name] != counted[name]
]
sys.exit("\n".join(wrong) or None)
