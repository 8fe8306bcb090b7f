"""Runs the commands in a page's console blocks, and compares what they print with the page.

A line of "..." stands for any lines. A command must succeed unless the page shows it to FAIL.
"""

import re
import subprocess
import sys
from pathlib import Path

blocks = re.findall(r"^```console\n(.*?)^```", Path(sys.argv[1]).read_text("utf-8"), re.DOTALL | re.MULTILINE)
steps = [step for block in blocks for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
assert steps, "the page has no commands"

for step in steps:
    command, *shown = step.splitlines()
    done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    printed = "".join(line.rstrip() + "\n" for line in done.stdout.decode().splitlines())
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in shown)
    if not re.fullmatch(pattern, printed) or done.returncode != ("FAIL" in step):
        sys.exit(f"The page has:\n$ {step}\nThe command exited with {done.returncode} after:\n{printed}")
