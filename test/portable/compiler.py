#!/usr/bin/env python3
"""Stands in for clang++, c++ and nvcc in the archive. While the archive is made it runs the real compiler
and keeps what that gave. Afterwards it gives the same again, so the tests need no compiler.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

NAME = Path(sys.argv[0]).name
ARGUMENTS = sys.argv[1:]


def identity():
    """What stays the same on another machine: not its folders, its toolkit or its GPU."""
    words = [Path(word).name if re.search(r"\.(cu|cpp|c|o)$", word) else word for word in ARGUMENTS]
    kept = [
        word
        for word in words
        if not re.search(r"/|__CUDA|cuda-feature|__nv_|sm_\d|^-Xlinker$|^-rpath$", word)
    ]
    return hashlib.sha256(" ".join([NAME, *kept]).encode()).hexdigest()[:16]


def next_recording():
    """A test may give the same command twice, with other files."""
    calls = Path(os.environ["FLOPMETER_CHECK_CALLS"])
    own = identity()
    with calls.open("a") as log:
        print(own, file=log)
    return Path(os.environ["FLOPMETER_CHECK_RECORDINGS"], f"{own}.{calls.read_text().count(own)}")


def named_output():
    return ARGUMENTS[len(ARGUMENTS) - ARGUMENTS[::-1].index("-o")] if "-o" in ARGUMENTS else None


def files_here():
    return {path.name: path.stat().st_mtime_ns for path in Path().iterdir() if path.is_file()}


def record(recording, compilers):
    before = files_here()
    done = subprocess.run([compilers[NAME], *ARGUMENTS], capture_output=True, check=False)
    (recording / "files").mkdir(parents=True)
    (recording / "stdout").write_bytes(done.stdout)
    (recording / "stderr").write_bytes(done.stderr)
    (recording / "command.json").write_text(json.dumps({"status": done.returncode, "words": ARGUMENTS}))
    if named_output() is None:
        for name, time in files_here().items():
            if before.get(name) != time and name.endswith((".o", ".out", ".cubin")):
                shutil.copy(name, recording / "files")
    elif Path(named_output()).is_file():
        shutil.copy(named_output(), recording / "output")


def replay(recording):
    if not recording.exists():
        sys.exit(f"the archive lacks the result of: {NAME} {' '.join(ARGUMENTS)}")
    shutil.copytree(recording / "files", ".", dirs_exist_ok=True)
    if (recording / "output").exists():
        shutil.copy(recording / "output", named_output())
    sys.stdout.buffer.write((recording / "stdout").read_bytes())
    sys.stderr.buffer.write((recording / "stderr").read_bytes())
    return json.loads((recording / "command.json").read_text())["status"]


folder = next_recording()
if "FLOPMETER_CHECK_COMPILERS" in os.environ:
    record(folder, json.loads(os.environ["FLOPMETER_CHECK_COMPILERS"]))
sys.exit(replay(folder))
