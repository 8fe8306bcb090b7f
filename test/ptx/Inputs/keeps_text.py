"""Usage: keeps_text.py PLAIN.ptx COUNTED.ptx LEAST_KERNELS

Each kernel's counted text must have all the statements of its plain text, in order. Only the names that
branches and calls go to may differ.
"""

import re
import sys
from pathlib import Path


def kernels(path):
    text = re.sub(r"(bra(?:\.uni)?\s+)[\w$]+|_\$_copy\d*", r"\1", Path(path).read_text())
    text = re.sub(r"[ \t]*//.*", "", text)
    found = re.findall(r"\.entry ([\w$]+)(\(.*?\n\{.*?\n\})", text, re.DOTALL)
    return {name: re.findall(r"[^\s;][^;\n]*", body) for name, body in found}


plain, counted = kernels(sys.argv[1]), kernels(sys.argv[2])
assert len(plain) >= int(sys.argv[3])
for name, lines in plain.items():
    assert len(counted[name]) > len(lines), f"{name} has no counters"
    rest = iter(counted[name])
    for line in lines:
        assert line in rest, f"{name} loses {line}"
