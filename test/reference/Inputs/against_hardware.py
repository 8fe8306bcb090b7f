"""Usage: against_hardware.py COUNTERS.csv PROFILE..."""

import csv
import subprocess
import sys

report = subprocess.check_output(["flopmeter", "report", *sys.argv[2:], "--format", "csv"], text=True)
ours = {row["kernel"]: row for row in csv.DictReader(report.splitlines())}
with open(sys.argv[1], encoding="utf-8") as file:
    theirs = [row for row in csv.DictReader(file) if row["kernel"] in ours]
assert len(theirs) == len(ours)

wrong = []
for row in theirs:
    own = ours[row["kernel"]]
    pairs = {
        "fp32": (
            int(own["flops_fp32"]) - int(own["flops_fp32_atomic"]),
            int(row["fadd"]) + int(row["fmul"]) + 2 * int(row["ffma"]),
        ),
        "fp64": (int(own["flops_fp64"]), int(row["dadd"]) + int(row["dmul"]) + 2 * int(row["dfma"])),
        "load sectors": (int(own["global_load_sectors"]), int(row["global_ld_sectors"])),
        "store sectors": (int(own["global_store_sectors"]), int(row["global_st_sectors"])),
        "conflicts": (
            int(own["bank_conflicts"]),
            int(row["shared_ld_conflicts"]) + int(row["shared_st_conflicts"]),
        ),
    }
    if row["kernel"].startswith("bank_quad"):
        # The rules count a copy of a float4 as one request, and this backend splits it in two.
        del pairs["load sectors"], pairs["store sectors"]
    wrong += [f"{row['kernel']} {name}: {a}, hardware {b}" for name, (a, b) in pairs.items() if a != b]
sys.exit("\n".join(wrong) or None)
