#!/usr/bin/env python3
"""flopmeter's benchmarks. Each mode prints Markdown tables; docs/performance.md explains them.

gpu    time plain, counter-per-block and flopmeter builds, and Nsight Compute if it is installed
build  only build for 'gpu', which can then run on a machine without clang
sass   what can be read without a GPU: registers, spills, loop instructions and atomics
host   compile time, counter memory, the CPU device and the report
"""

import argparse
import csv
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASES = ["stream", "stencil", "naive_gemm", "register_gemm", "wmma_gemm", "nbody", "spmv", "intersect"]
CASES += ["monte_carlo", "cub_sort", "layer_norm", "short_loop"]
BUILDS = {
    "plain": ["--plugin-options=uncounted"],
    "per_block": ["--plugin-options=oracle"],
    "flopmeter": [],
    "detail": ["--detail"],
}
FLOP_COUNTERS = [
    f"smsp__sass_thread_inst_executed_op_{kind}{op}_pred_on.sum"
    for kind in "fdh"
    for op in ("add", "mul", "fma")
]

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("mode", choices=["gpu", "build", "sass", "host"])
parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build", help="flopmeter's build folder")
parser.add_argument("--arch", default="sm_90")
parser.add_argument("--compiler", choices=["c++", "nvcc"], default="c++", help="for all but 'host'")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--sizes", type=int, nargs="+", default=[4, 32], help="for 'gpu'")
parser.add_argument(
    "--device", default="gpu", help="cpu tries out 'gpu' without one, and so without kernel times"
)
PARTS = ["kernels", "launches", "nsight"]
parser.add_argument("--parts", choices=PARTS, nargs="+", default=PARTS, help="for 'gpu'")
options = parser.parse_args()
FLOPMETER = options.build.resolve() / "bin/flopmeter"
WORK = options.build.resolve() / ("bench-nvcc" if options.compiler == "nvcc" else "bench")
WORK.mkdir(exist_ok=True)


def run(*command, **environment):
    done = subprocess.run(
        command, cwd=WORK, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def seconds(*command, **environment):
    start = time.perf_counter()
    run(*command, **environment)
    return time.perf_counter() - start


def compiler(*flags):
    return [FLOPMETER, options.compiler, "-O3", f"-I{HERE}/../support", *flags]


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def table(*headings):
    print()
    row(*headings)
    print("|:--|" + "--:|" * (len(headings) - 1))


def interleaved(measures):
    """Takes each measure in turn, round after round, and returns each one's samples."""
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(options.rounds)]
    return {name: [each[name] for each in rounds] for name in measures}


def with_spread(samples):
    return f"{statistics.median(samples):.3g} ±{(max(samples) - min(samples)) / 2:.1g}"


def report(*arguments):
    printed = subprocess.run(
        [FLOPMETER, "report", "profile", "--format", "csv", *arguments],
        cwd=WORK,
        capture_output=True,
        text=True,
        check=True,
    )
    return list(csv.DictReader(printed.stdout.splitlines()))


def build():
    architecture = [f"-arch={options.arch}"] if options.device == "gpu" else []
    for name, flags in BUILDS.items():
        run(
            *compiler(
                "--device",
                options.device,
                *architecture,
                *flags,
                HERE / "kernels.cu",
                "-o",
                f"{options.device}-{name}",
            )
        )


def launch(name, case, size, **environment):
    command = [f"./{options.device}-{name}", case, str(size)]
    return (
        float(run(*command, FLOPMETER_OUTPUT="profile", FLOPMETER_SUMMARY="0", **environment).split()[0])
        * 1e6
    )


def kernel_microseconds(name, case, size):
    """CUPTI's time for a launch. Reports withhold that of --detail, so there the wall clock stands in."""
    wall = launch(name, case, size)
    rows = [each for each in report() if each.get("time_ns")]
    return (
        sum(int(each["time_ns"]) for each in rows) / 1e3 / min(int(each["launches"]) for each in rows)
        if rows
        else wall
    )


def kernel_overheads():
    table(
        "kernel",
        "size",
        *(f"{name}, µs" for name in BUILDS),
        *(f"{name} / plain" for name in list(BUILDS)[1:]),
    )
    ratios = []
    for case in CASES:
        for size in options.sizes:
            samples = interleaved(
                {name: lambda n=name, c=case, s=size: kernel_microseconds(n, c, s) for name in BUILDS}
            )
            plain, *others = map(statistics.median, samples.values())
            row(case, size, *map(with_spread, samples.values()), *(other / plain for other in others))
            if plain > 20:
                ratios.append([other / plain for other in others])
    for title, summarise in (
        ("geometric mean over 20 µs", statistics.geometric_mean),
        ("worst over 20 µs", max),
    ):
        row(title, *[""] * (1 + len(BUILDS)), *map(summarise, zip(*ratios)))


def launch_costs():
    table("back-to-back launches", "plain, µs", "flopmeter, µs", "totals only, µs")
    for title, size in ("empty", 1), ("27 µs", 32):
        measures = {
            "plain": lambda s=size: launch("plain", "tiny", s, FLOPMETER_CUPTI="off"),
            "flopmeter": lambda s=size: launch("flopmeter", "tiny", s),
            "totals": lambda s=size: launch("flopmeter", "tiny", s, FLOPMETER_TOTALS_ONLY="1"),
        }
        row(title, *map(with_spread, interleaved(measures).values()))


def against_nsight():
    if not shutil.which("ncu"):
        print("\nskipped: Nsight Compute is not installed")
        return
    table("whole run", "flopmeter, s", "Nsight Compute, s", "ratio")
    for case, size in [(case, options.sizes[-1]) for case in CASES] + [("tiny", 1)]:
        ours = seconds(f"./{options.device}-flopmeter", case, str(size), FLOPMETER_OUTPUT="profile")
        counters = ["ncu", "--metrics", ",".join(FLOP_COUNTERS)]
        theirs = seconds(
            *counters,
            f"./{options.device}-plain",
            case,
            str(size),
            FLOPMETER_OUTPUT="profile",
            FLOPMETER_CUPTI="off",
        )
        row(case, ours, theirs, theirs / ours)


def gpu():
    if not (WORK / f"{options.device}-detail").exists():
        build()
    for part in options.parts:
        {"kernels": kernel_overheads, "launches": launch_costs, "nsight": against_nsight}[part]()


def innermost_loop_instructions(listing):
    """The instructions in all loops that hold no other."""
    places = [
        (int(at, 16), int(to, 16))
        for at, to in re.findall(r"/\*([0-9a-f]{4,})\*/[^;]*\bBRA\b[^;]*?(0x[0-9a-f]+) *;", listing)
    ]
    # Rare paths are laid out after the end, and their jumps back make no loop.
    end = max(int(at, 16) for at in re.findall(r"/\*([0-9a-f]{4,})\*/[^;]*\bEXIT\b", listing))
    loops = [(to, at) for at, to in places if to < at < end]
    inner = [
        loop
        for loop in loops
        if not any(other != loop and loop[0] <= other[0] and other[1] <= loop[1] for other in loops)
    ]
    return sum((end - start) // 16 + 1 for start, end in inner)


def read_cubin(flags):
    printed = run(
        *compiler(
            f"-arch={options.arch}",
            "-cubin",
            "-Xptxas",
            "-v",
            *flags,
            HERE / "kernels.cu",
            "-o",
            "kernels.cubin",
        )
    )
    usage = re.findall(
        r"entry function '(\w+)'.*?(\d+) bytes spill stores.*?Used (\d+) registers", printed, re.DOTALL
    )
    listings = dict(
        re.findall(
            r"Function : (\w+)\n(.*?)\n\s+\.{5,}", run("cuobjdump", "-sass", "kernels.cubin"), re.DOTALL
        )
    )
    return {
        name: (int(registers), int(spills), innermost_loop_instructions(listings[name]))
        for name, spills, registers in usage
    }


def sass():
    if not shutil.which("cuobjdump") or not shutil.which("nvdisasm"):
        raise SystemExit("this needs cuobjdump and nvdisasm, from the CUDA toolkit or conda-forge")
    plain, counted = read_cubin(BUILDS["plain"]), read_cubin([])
    for name, extra in ("per_block", ",oracle"), ("flopmeter", ""):
        run(
            *compiler(
                "--device",
                "cpu",
                "--detail",
                f"--plugin-options=audit{extra}",
                HERE / "kernels.cu",
                "-o",
                f"audit-{name}",
            )
        )
    table(
        "kernel",
        "registers",
        "spilled bytes",
        "inner-loop instructions",
        "atomics a warp",
        "with a counter per block",
    )
    for case in CASES:
        symbol = next(name for name in plain if name == case or (case == "cub_sort" and "Onesweep" in name))
        atomics = []
        for name in "flopmeter", "per_block":
            run(f"./audit-{name}", case, "2", FLOPMETER_OUTPUT="profile")
            rows = report()
            atomics.append(
                32
                * sum(int(each["runs_counter_adds"]) for each in rows)
                / sum(int(each["threads"]) for each in rows)
            )
        row(
            case,
            *(f"{before} → {after}" for before, after in zip(plain[symbol], counted[symbol])),
            *atomics,
        )


def many_blocks(count):
    steps = "".join(f"if (x[{i % 97}] > {i}) x[{i % 89}] *= {i};\n" for i in range(count // 2))
    return f"__global__ void k(volatile float *x) {{\n{steps}}}\n"


def many_kernels(count, branches):
    steps = "".join(f"if (x[{i}] > n) x[{i + 1}] *= {i + 2};" for i in range(branches))
    return "".join(f"__global__ void k{i}(int n, volatile float *x) {{ {steps} }}\n" for i in range(count))


def compare_compiles(title, plain, counted, sources):
    table(title, "plain, s", "counted, s", "ratio")
    for source in sources:
        samples = interleaved(
            {
                name: lambda c=words, s=source: seconds(*c, s)
                for name, words in (("plain", plain), ("counted", counted))
            }
        )
        row(
            source.name,
            *map(with_spread, samples.values()),
            statistics.median(samples["counted"]) / statistics.median(samples["plain"]),
        )


def compile_times():
    command = run(
        *compiler(f"-arch={options.arch}", "-c", "-###", HERE / "cpu.cu"), FLOPMETER_VERBOSE="1"
    ).splitlines()[0]
    counted = [word for word in re.findall(r"'([^']*)'", command)[:-1] if word != "-###"]
    plain = [word for word in counted if "plugin" not in word and not word.startswith("-Xclang")]
    (WORK / "kernels-2000.cu").write_text(many_kernels(2000, 2))
    (WORK / "kernels-500.cu").write_text(many_kernels(500, 2))
    sources = [HERE.parents[1] / "examples/demo.cu", HERE / "kernels.cu"]
    sources += [WORK / "kernels-500.cu", WORK / "kernels-2000.cu"]
    compare_compiles("clang", plain, counted, sources)
    flags = ["-O3", f"-I{HERE}/../support", f"-arch={options.arch}", "-c"]
    nvcc = re.search(r"TOP=(.*)", run(FLOPMETER, "nvcc", "-dryrun", *flags, sources[0]))[1] + "/bin/nvcc"
    compare_compiles("nvcc", [nvcc, *flags], [FLOPMETER, "nvcc", *flags], sources[:3])

    table("the pass alone", "s", "counter memory, MiB")
    opt = [
        Path(counted[0]).with_name("opt"),
        f"-load-pass-plugin={FLOPMETER.parents[1]}/lib/flopmeter-pass.so",
        "-passes=flopmeter",
    ]
    inputs = {f"{count} blocks": many_blocks(count) for count in (10000, 100000)}
    inputs |= {f"{count} kernels of 200 blocks": many_kernels(count, 100) for count in (200, 2000)}
    for title, text in inputs.items():
        (WORK / "large.cu").write_text(text)
        run(*plain, "-O0", "-g0", "--cuda-device-only", "-emit-llvm", "large.cu", "-o", "large.bc")
        taken = seconds(*opt, "-disable-output", "large.bc")
        words = re.search(r"@flopmeter_states = .*?\[(\d+) x i64\]", run(*opt, "-S", "large.bc"))
        row(title, taken, int(words[1]) * 8 / 2**20)


def host():
    run("cc", "-O3", "-march=native", "-fopenmp", "-c", HERE / "plain.c")
    run(*compiler("--device", "cpu", HERE / "cpu.cu", "plain.o", "-l:libgomp.so.1", "-o", "cpu"))
    table("CPU device", "counted, ms", "C with OpenMP, ms", "ratio")
    for name, device, plain in map(
        str.split,
        run(
            "./cpu", FLOPMETER_OUTPUT="profile", FLOPMETER_SUMMARY="0", OMP_WAIT_POLICY="passive"
        ).splitlines(),
    ):
        row(name, float(device) * 1e3, float(plain) * 1e3, float(device) / float(plain))

    run(
        FLOPMETER,
        "run",
        "--device",
        "cpu",
        "-o",
        "profile",
        f"-I{HERE}/../support",
        HERE.parent / "runtime/memory.cu",
        "--",
        "1000000",
    )
    table("a million launches", "s", "MB")
    for arguments in (
        ["report"],
        ["report", "--by", "launch", "--format", "csv"],
        ["check", "--expect", "tiny: flops = 2*steps"],
    ):
        start = time.perf_counter()
        with subprocess.Popen(
            [FLOPMETER, *arguments, "profile"], cwd=WORK, stdout=subprocess.DEVNULL
        ) as process:
            usage = os.wait4(process.pid, 0)[2]
        row(" ".join(arguments), time.perf_counter() - start, usage.ru_maxrss / 1e3)
    compile_times()  # Last, since a child's peak memory includes this process's.


{"gpu": gpu, "build": build, "sass": sass, "host": host}[options.mode]()
