"""Usage: same_occupancy.py PLAIN.log COUNTED.log LEAST_KERNELS, with what ptxas or nvlink print for -v."""

import re
import sys
from pathlib import Path


def warps(path):
    kernels = re.findall(
        r"(?:entry function|Function properties for) '(\w+)'.*?[Uu]sed (\d+) registers",
        Path(path).read_text(),
        re.DOTALL,
    )
    return {name: min(16, 512 // (-(-int(registers) // 8) * 8)) for name, registers in kernels}


plain, counted = warps(sys.argv[1]), warps(sys.argv[2])
assert len(plain) >= int(sys.argv[3])
for name, value in plain.items():
    assert counted[name] == value, (name, value, counted[name])
