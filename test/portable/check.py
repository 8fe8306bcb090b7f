#!/usr/bin/env python3
"""Checks flopmeter on this machine within ten minutes, and writes report.md.

It needs the driver, a CUDA toolkit and Python 3.9. Each part has a time limit of its own, and the
others run whatever becomes of it. It exits with 1 unless every part passed or was skipped.
"""

import argparse
import contextlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

# Seconds. With those of the benchmarks, they come to under ten minutes.
ONE_TEST, ALL_TESTS = 120, 300
BENCHMARKS = {"kernels": 150, "launches": 50, "nsight": 70}


class Outcome(NamedTuple):
    part: str
    verdict: str
    seconds: float
    output: str


def run_limited(part, command, seconds, environment):
    """Runs a command in a process group of its own, which is killed as a whole."""
    if seconds <= 0:
        return Outcome(part, "NOT RUN", 0, "No time was left.")
    start = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        try:
            verdict = "FAILED" if process.wait(seconds) else "passed"
        except subprocess.TimeoutExpired:
            verdict = "TIMED OUT"
        kill_session(process.pid)
        log.seek(0)
        output = log.read()
    if verdict != "TIMED OUT" and re.search(
        r"^UNSUPPORTED:|^skipped:|ERR_NVGPUCTRPERM", output, re.MULTILINE
    ):
        verdict = "skipped"
    return Outcome(part, verdict, time.monotonic() - start, output)


def kill_session(leader):
    """Programs such as timeout start process groups of their own, but stay in the session."""
    for process in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.getsid(int(process)) == leader:
                os.kill(int(process), signal.SIGKILL)


class Archive:
    def __init__(self, folder, toolkit):
        self.folder = folder
        self.settings = json.loads((folder / "settings.json").read_text())
        self.toolkit = toolkit
        libraries = [folder / "build/lib", folder / "lib", toolkit / "lib64", toolkit / "lib"]
        libraries += [toolkit / "extras/CUPTI/lib64", os.environ.get("LD_LIBRARY_PATH", "")]
        self.environment = os.environ | {
            "CUDA_PATH": str(toolkit),
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, map(str, libraries))),
            "PATH": os.pathsep.join([str(folder / "tools"), str(toolkit / "bin"), os.environ["PATH"]]),
            "PYTHONPATH": str(folder / "tools"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def configure_lit(self, features):
        site = {
            "build": str(self.folder / "build"),
            "cuda": str(self.toolkit),
            "llvm_bin": str(self.folder / "tools"),
            "llvm_major": self.settings["llvm_major"],
            "archive": self.settings | {"features": features},
        }
        lines = [f"config.{name} = {value!r}" for name, value in site.items()]
        lines.append(f"lit_config.load_config(config, {str(self.folder / 'test/lit.cfg.py')!r})")
        (self.folder / "build/test/lit.site.cfg.py").write_text("\n".join(lines))

    def run_test(self, name, seconds):
        with tempfile.NamedTemporaryFile() as calls:
            environment = self.environment | {
                "FLOPMETER_CLANG": str(self.folder / "tools/clang++"),
                "FLOPMETER_NVCC_LAUNCHER": str(self.folder / "tools/launch-nvcc"),
                "FLOPMETER_CHECK_CALLS": calls.name,
                "FLOPMETER_CHECK_RECORDINGS": str(self.folder / "recordings" / name),
            }
            lit = [sys.executable, "-c", "import lit.main; lit.main.main()", "-v", "-j1", "--order=lexical"]
            return run_limited(name, [*lit, self.folder / "build/test" / name], seconds, environment)

    def run_benchmark(self, part, seconds):
        command = [sys.executable, self.folder / "test/bench/run.py", "gpu", "--build", self.folder / "build"]
        command += ["--device", self.settings["device"], "--parts", part]
        command += self.settings["benchmark_options"]
        return run_limited(f"benchmark: {part}", command, seconds, self.environment)


def find_toolkit():
    ptxas = shutil.which("ptxas")
    on_path = ptxas and Path(ptxas).resolve().parents[1]
    for candidate in os.environ.get("CUDA_PATH"), os.environ.get("CUDA_HOME"), on_path, "/usr/local/cuda":
        if candidate and Path(candidate, "bin/ptxas").exists():
            return Path(candidate)
    sys.exit("check: no CUDA toolkit was found; set CUDA_PATH to one")


def describe_machine(archive):
    query = ["nvidia-smi", "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
    gpus = run_limited("", query, 10, os.environ).output if shutil.which(query[0]) else "none found"
    return [
        f"- Built: {archive.settings['description']}",
        f"- GPUs: {'; '.join(gpus.splitlines())}",
        f"- Toolkit: {archive.toolkit}",
        f"- Host: {platform.platform()}, {os.cpu_count()} cores",
    ]


def is_bad(outcome):
    return outcome.verdict not in ("passed", "skipped")


def write_report(path, machine, outcomes):
    bad = list(filter(is_bad, outcomes))
    lines = ["# flopmeter's check", "", f"{len(bad)} of {len(outcomes)} parts went wrong.", "", *machine]
    lines += ["", "| part | result | s |", "|:--|:--|--:|"]
    lines += [f"| {each.part} | {each.verdict} | {each.seconds:.0f} |" for each in outcomes]
    for each in outcomes:
        if is_bad(each):
            lines += ["", f"## {each.part}: {each.verdict}", ""]
            lines += [f"    {line}" for line in each.output.splitlines()[-60:]]
        elif each.part.startswith("benchmark"):
            lines += ["", f"## {each.part}", each.output]
    path.write_text("\n".join(lines) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, default=Path("report.md"))
    parser.add_argument("--only", default="", metavar="REGEX", help="run only the parts whose names match")
    parser.add_argument("--test-seconds", type=int, default=ONE_TEST, help="the limit for each test")
    options = parser.parse_args()
    archive = Archive(Path(__file__).resolve().parent, find_toolkit())
    archive.configure_lit(["ncu"] if shutil.which("ncu", path=archive.environment["PATH"]) else [])
    machine, outcomes = describe_machine(archive), []

    def finish(outcome):
        outcomes.append(outcome)
        print(f"{outcome.verdict:10} {outcome.part}", flush=True)
        write_report(options.report, machine, outcomes)

    deadline = time.monotonic() + ALL_TESTS

    def run_test(name):
        return archive.run_test(name, min(options.test_seconds, deadline - time.monotonic()))

    tests = [name for name in archive.settings["tests"] if re.search(options.only, name)]
    with ThreadPoolExecutor(min(4, os.cpu_count())) as pool:
        for outcome in pool.map(run_test, tests):
            finish(outcome)
    for part, seconds in BENCHMARKS.items():
        if re.search(options.only, f"benchmark: {part}"):
            finish(archive.run_benchmark(part, seconds))
    if not outcomes:
        sys.exit(f"check: no part matches '{options.only}'")
    print(f"{sum(map(is_bad, outcomes))} of {len(outcomes)} parts went wrong; see {options.report}")
    return any(map(is_bad, outcomes))


if __name__ == "__main__":
    sys.exit(main())
