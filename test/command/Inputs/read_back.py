"""Reads the reports of names.cu with other parsers, and finds the names as they were."""

import csv
import io
import json
import subprocess
from xml.etree import ElementTree

REGION = 'a|b "c", <i>&amp; \\x{} #1 100% $_^~ é'
KERNEL = "odd_name<pair_of<char, bool&>, (char)60>(pair_of<char, bool&>, float*)"


def report(*arguments):
    return subprocess.check_output(["flopmeter", "report", "profile", *arguments], encoding="utf-8")


for by in "launch", "line":
    from_csv = list(csv.DictReader(io.StringIO(report("--by", by, "--format", "csv"))))
    from_json = json.loads(report("--by", by, "--format", "json"))["rows"]
    for rows in from_csv, from_json:
        (row,) = (row for row in rows if int(row["flops"]) == 64)
        assert row["kernel"] == KERNEL, row["kernel"]
        if by == "launch":
            assert row["region"] == REGION, row["region"]
        else:
            assert row["file"].endswith('a <b>&"c/names.cu'), row["file"]
            assert row["source"].endswith("\\end{tabular} 100% $^~ é 漢"), row["source"]

assert KERNEL in "".join(ElementTree.fromstring(report("--format", "svg").encode()).itertext())
