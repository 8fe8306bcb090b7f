"""Reads LLVM IR, and prints a macro for each asm that the pass extended, without its own instruction."""

import re
import sys

for text in re.findall(r'asm sideeffect "([^"]*flopmeter_all[^"]*)"', sys.stdin.read()):
    instruction = re.search(r"(tcgen05|cp)\.[^;]*;", text)
    probes = re.sub(r"\$(\d)", r"%\1", text.replace(instruction[0], ""))
    print(f'#define PROBES_OF_{instruction[1]} "{probes}"')
