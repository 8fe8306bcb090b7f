#!/usr/bin/env python3
"""Stands in for ncu --csv --page raw, and logs the counters of h100.csv in that form."""

import csv
import re
import sys
from pathlib import Path

metrics = sys.argv[sys.argv.index("--metrics") + 1].split(",")


def column(metric):
    operation, access = re.search(r"op_(\w+)_pred_on|_mem_(\w+_op_..)", metric).groups()
    return operation or access.replace("_op", "") + ("_sectors" if "sectors" in metric else "_conflicts")


with open(sys.argv[sys.argv.index("--log-file") + 1], "w", encoding="utf-8") as log:
    print("==PROF== Connected to process 1", file=log)
    table = csv.writer(log, quoting=csv.QUOTE_ALL)
    table.writerows([["ID", "Kernel Name", *metrics], ["", "", *["inst"] * len(metrics)]])
    for row in csv.DictReader((Path(__file__).resolve().parents[1] / "h100.csv").read_text().splitlines()):
        if row["program"] in sys.argv[-1]:
            table.writerow([0, row["kernel"], *(f"{int(row[column(metric)]):,}" for metric in metrics)])
