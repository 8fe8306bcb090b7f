"""Checks that each view's rows sum to the profile's totals. Usage: adds_up.py PROFILE"""

import json
import subprocess
import sys

for view in ["kernel", "launch", "line", "function", "rank"]:
    report = json.loads(
        subprocess.check_output(["flopmeter", "report", sys.argv[1], "--by", view, "--format", "json"])
    )
    assert report["total"]["flops"] > 0
    for column, total in report["total"].items():
        if column in report["rows"][0]:
            assert sum(row[column] for row in report["rows"]) == total, (view, column)
