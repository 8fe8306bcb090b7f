#!/usr/bin/env python3
"""Makes an archive that checks flopmeter on a machine without a compiler. It needs no GPU.

The archive has the lit tests that run programs, and everything that their compiles gave. To learn
that, each test is run once here, with failures ignored and a mock in place of the GPU's driver.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
from check import Archive  # noqa: E402

TESTS = Path(__file__).resolve().parents[1]
SUITES = ["reference", "count", "runtime", "nvcc", "ptx", "cpu", "pass", "command"]
MOST_BYTES = 60 << 20
# Those that every machine has, and those that must be its own or are too large.
NOT_CARRIED = r"lib(c|m|dl|rt|pthread|cuda|cudart|flopmeter.*|LLVM.*)\.so"


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def read_build(build):
    """The settings that CMake gave lit."""
    site = (build / "test/lit.site.cfg.py").read_text()
    settings = dict(re.findall(r'^config\.(\w+) = "(.*)"$', site, re.MULTILINE))
    lit = re.search(r"^FLOPMETER_LIT:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[1]
    homes = Path(lit).parent, Path(settings["llvm_bin"]).parent / "utils/lit"
    return settings | {"lit": next(home / "lit" for home in homes if (home / "lit/main.py").exists())}


def runs_programs(test):
    commands = "\n".join(re.findall(r"(?:RUN|DEFINE):.*", test.read_text()))
    return re.search(r"%expect|flopmeter run|\.sh\b|(?<!\.)\./", commands)


def list_tests():
    files = [path for suite in SUITES for path in sorted((TESTS / suite).iterdir()) if path.is_file()]
    return [str(path.relative_to(TESTS)) for path in files if runs_programs(path)]


def stage(folder, build, made_with, device):
    output_of("cmake", "--install", build, "--prefix", folder / "build", "--strip")
    if device == "gpu":
        (folder / "build/lib/libflopmeter-cpu.so").unlink()
        (folder / "build/libexec/flopmeter/cpu/libcudart.so").unlink()
    (folder / "build/test").mkdir()
    for mock in (build / "test").glob("libmock-*.so"):
        shutil.copy(mock, folder / "build/test")
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(TESTS, folder / "test", ignore=unwanted)
    shutil.copytree(TESTS.parent / "examples", folder / "examples")
    shutil.copytree(made_with["lit"], folder / "tools/lit", ignore=unwanted)
    for tool in "FileCheck", "count", "not", "split-file":
        shutil.copy(Path(made_with["llvm_bin"], tool), folder / "tools")
    for compiler in "c++", "clang++", "launch-nvcc":
        shutil.copy(TESTS / "portable/compiler.py", folder / "tools" / compiler)
    shutil.copy(TESTS / "portable/check.py", folder / "check")


def carry_libraries(folder):
    (folder / "lib").mkdir()
    listed = output_of("ldd", folder / "build/bin/flopmeter", folder / "tools/FileCheck")
    for name, path in set(re.findall(r"(\S+) => (/\S+)", listed)):
        if not re.match(NOT_CARRIED, name):
            shutil.copy(path, folder / "lib" / name)


def record(archive, made_with, scratch):
    settings = archive.settings
    compilers = {"c++": shutil.which("c++"), "clang++": str(Path(made_with["llvm_bin"], "clang++"))}
    compilers["launch-nvcc"] = shutil.which("env")
    archive.environment["FLOPMETER_CHECK_COMPILERS"] = json.dumps(compilers)
    if settings["device"] == "gpu":
        (scratch / "libcuda.so.1").symlink_to(archive.folder / "build/test/libmock-driver.so")
        archive.environment["LD_LIBRARY_PATH"] = f"{scratch}:{archive.environment['LD_LIBRARY_PATH']}"
        archive.environment["MOCK_GPU"] = str(settings["architecture"])
        archive.environment["MOCK_DRIVER"] = "99000"
        archive.environment["BASH_ENV"] = str(TESTS / "portable/carry-on.sh")
    archive.configure_lit(["ncu"])

    def record_test(name):
        outcome = archive.run_test(name, 1800)
        print(f"pack: {name}{' is left out' * (outcome.verdict == 'skipped')}", flush=True)
        return outcome

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(record_test, settings["tests"]))
    shutil.rmtree(archive.folder / "build/test/Output", ignore_errors=True)
    for suite in SUITES:
        shutil.rmtree(archive.folder / "build/test" / suite, ignore_errors=True)
    return [outcome.part for outcome in outcomes if outcome.verdict != "skipped"]


def refuse_cpu_programs(folder):
    for command in (folder / "recordings").rglob("command.json"):
        words = json.loads(command.read_text())["words"]
        if any(word.endswith(("-lflopmeter-cpu", "libexec/flopmeter/cpu")) for word in words):
            test = command.parents[1].relative_to(folder / "recordings")
            sys.exit(f"pack: {test} builds for the CPU device, so it needs 'REQUIRES: cpu-device'")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build", help="flopmeter's build folder")
    parser.add_argument("--arch", default="sm_90", help="the GPU to check")
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu", help="cpu tries out the check")
    parser.add_argument(
        "-o", "--output", type=Path, help="default: flopmeter-check.tar.xz in the build folder"
    )
    options = parser.parse_args()
    if not re.fullmatch(r"sm_\d+", options.arch):
        parser.error(f"--arch takes a name such as sm_80, not '{options.arch}'")
    build = options.build.resolve()
    made_with = read_build(build)
    output = options.output or build / "flopmeter-check.tar.xz"
    is_gpu = options.device == "gpu"
    version = output_of(build / "bin/flopmeter", "--version").strip()
    settings = {
        "description": f"{version}, for {options.arch if is_gpu else 'the CPU device'}",
        "device": options.device,
        "architecture": int(options.arch.removeprefix("sm_")),
        "llvm_major": made_with["llvm_major"],
        "tests": list_tests(),
        "benchmark_options": ["--rounds", "3", "--sizes", "32"]
        if is_gpu
        else ["--rounds", "1", "--sizes", "1"],
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "flopmeter-check")
        stage(folder, build, made_with, options.device)
        carry_libraries(folder)
        (folder / "settings.json").write_text(json.dumps(settings))
        settings["tests"] = record(Archive(folder, Path(made_with["cuda"])), made_with, Path(scratch))
        (folder / "settings.json").write_text(json.dumps(settings, indent=2))
        if is_gpu:
            refuse_cpu_programs(folder)
        benchmarks = [sys.executable, TESTS / "bench/run.py", "build", "--build", folder / "build"]
        output_of(*benchmarks, "--device", options.device, "--arch", options.arch)
        with tarfile.open(output, "w:xz") as tar:
            tar.add(folder, folder.name)
    print(f"pack: wrote {output}, {output.stat().st_size / 2**20:.1f} MiB")
    if output.stat().st_size > MOST_BYTES:
        sys.exit(f"pack: that is over the limit of {MOST_BYTES >> 20} MiB")


main()
