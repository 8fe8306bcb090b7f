"""Each test runs in an empty folder of its own, with flopmeter and LLVM's tools on the path.

Programs run on the GPU if there is one. Tests of the CPU device itself say --device cpu, and require
cpu-device. Those that need more of LLVM than clang++ and FileCheck require toolchain. An archive from
portable/pack.py lacks both.
"""

import os
import re
import shutil
import subprocess
import sys

import lit.formats

config.name = "flopmeter"
config.test_format = lit.formats.ShTest(
    execute_external=True, preamble_commands=["rm -rf %t && mkdir -p %t && cd %t"]
)
lit_config.bashPath = os.path.join(os.path.dirname(__file__), "support", "strict-bash")
config.suffixes = [".cu", ".ll", ".test"]
config.excludes = ["Inputs", "bench", "portable", "support"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build, "test")

config.environment["PATH"] = os.pathsep.join([f"{config.build}/bin", config.llvm_bin, os.environ["PATH"]])
config.environment["CPATH"] = f"{config.test_source_root}/support"
config.environment["HOME"] = config.test_exec_root
config.environment["OMPI_ALLOW_RUN_AS_ROOT"] = config.environment["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1"

passed_on = r"CUDA_(PATH|VISIBLE_DEVICES)|FLOPMETER_(CHECK_.*|CLANG|NVCC_LAUNCHER)|MOCK_.*|BASH_ENV"
archive = getattr(config, "archive", None)
if archive:
    config.environment.update(
        {name: value for name, value in os.environ.items() if re.fullmatch(passed_on, name)}
    )
    architecture = archive["architecture"] if archive["device"] == "gpu" else None
    config.available_features.update(archive["features"])
else:
    doctor = subprocess.run(
        [f"{config.build}/bin/flopmeter", "doctor"], capture_output=True, text=True, check=False
    )
    works = "counted correctly on the GPU" in doctor.stdout
    architecture = int(re.search(r"sm_(\d+)", doctor.stdout)[1]) if works else None
    tools = ["chromium", "clang-19", "clang-22", "mpirun", "ncu", "pdflatex"]
    config.available_features.update(["toolchain", *filter(shutil.which, tools)])
config.environment["FLOPMETER_DEVICE"] = "gpu" if architecture else "cpu"
config.available_features.update(["gpu", f"sm_{architecture}"] if architecture else ["no-gpu"])
config.available_features.add(f"llvm{config.llvm_major}")
if not archive or not architecture:
    config.available_features.add("cpu-device")

cmake_settings = {
    "CMAKE_CUDA_ARCHITECTURES": "80",
    "CMAKE_CUDA_COMPILER": f"{config.cuda}/bin/nvcc",
    "CUDAToolkit_ROOT": config.cuda,
    "FLOPMETER_DEVICE": config.environment["FLOPMETER_DEVICE"],
    "FLOPMETER_LLVM_VERSION": config.llvm_major,
}
plugin = f"{config.build}/lib/flopmeter-pass.so"
config.substitutions += [
    ("%build", config.build),
    ("%source", os.path.dirname(config.test_source_root)),
    ("%cmake_flags", " ".join(f"-D{name}={value}" for name, value in cmake_settings.items())),
    ("%count_ptx", f"{config.build}/test/count-ptx"),
    ("%cuda", config.cuda),
    ("%clang", f"clang++ --cuda-path={config.cuda} -Wno-unknown-cuda-version"),
    ("%plugin", plugin),
    ("%opt", f"opt -load-pass-plugin={plugin} -passes=flopmeter -S"),
    ("%python", sys.executable),
    ("%expect", f"{sys.executable} {config.test_source_root}/support/expect.py"),
    ("%oldest_gpu", "-arch=sm_75"),
    ("%real_counters", "env FLOPMETER_CPU_TESTING=real-counters,late-drains"),
    ("%late_drains", "env FLOPMETER_CPU_TESTING=late-drains"),
    ("%llvm_major", config.llvm_major),
]
