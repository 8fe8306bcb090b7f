"""Compares plain.ptx and plain.log with their counted twins, kernel by kernel."""

import re
from collections import Counter
from pathlib import Path


def arithmetic(build):
    kernels = re.findall(r"\.entry (\w+)\(.*?\n\{(.*?)\n\}", Path(f"{build}.ptx").read_text(), re.DOTALL)
    return {name: Counter(re.findall(r"\b(?:fma|mul|add|sub)[.a-z]*\.f\d+", body)) for name, body in kernels}


def warps(build):
    kernels = re.findall(
        r"entry function '(\w+)' for.*?Used (\d+) registers", Path(f"{build}.log").read_text(), re.DOTALL
    )
    return {name: min(16, 512 // (-(-int(registers) // 8) * 8)) for name, registers in kernels}


for measure in arithmetic, warps:
    plain, counted = measure("plain"), measure("counted")
    assert len(plain) >= 10
    for name, value in plain.items():
        assert counted[name] == value, (name, value, counted[name])
