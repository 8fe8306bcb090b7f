"""Runs programs under Nsight Compute, and prints each kernel's counters as in h100.csv.

Usage: read_nsight.py PROGRAM...
"""

import csv
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

METRICS = {
    kind + operation: f"smsp__sass_thread_inst_executed_op_{kind}{operation}_pred_on.sum"
    for kind in "fd"
    for operation in ("add", "mul", "fma")
}
for way in "ld", "st":
    METRICS[f"global_{way}_sectors"] = f"l1tex__t_sectors_pipe_lsu_mem_global_op_{way}.sum"
    METRICS[f"shared_{way}_conflicts"] = f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{way}.sum"

totals = defaultdict(Counter)
for program in sys.argv[1:]:
    options = ["--csv", "--page", "raw", "--print-units", "base", "--log-file", "nsight.log"]
    command = ["ncu", *options, "--metrics", ",".join(METRICS.values()), program]
    failed = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    log = Path("nsight.log").read_text()
    if failed:
        sys.exit(log)
    # The row under the headings has the units.
    for launch in list(csv.DictReader(line for line in log.splitlines() if line.startswith('"')))[1:]:
        for column, metric in METRICS.items():
            totals[launch["Kernel Name"].split("(")[0]][column] += round(
                float(launch[metric].replace(",", ""))
            )

table = csv.DictWriter(sys.stdout, ["kernel", *METRICS])
table.writeheader()
table.writerows({"kernel": kernel, **counters} for kernel, counters in totals.items())
