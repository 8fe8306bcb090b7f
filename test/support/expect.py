"""Runs a program under flopmeter and compares its report with the "expect" lines that it prints.

Usage: expect.py ARGUMENTS_OF_FLOPMETER_RUN... The profile is left in ./profile.
"""

import csv
import subprocess
import sys


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


printed = output_of("flopmeter", "run", "-o", "profile", *sys.argv[1:])
rows = {
    row["kernel"]: row
    for row in csv.DictReader(output_of("flopmeter", "report", "profile", "--format", "csv"))
}
expected = {}
for _, kernel, column, value in csv.reader(line for line in printed if line.startswith("expect,")):
    expected[kernel, column] = value
    expected.setdefault((kernel, "unknown_ops"), "0")
wrong = [
    f"{kernel} {column}: {rows.get(kernel, {}).get(column)}, expected {value}"
    for (kernel, column), value in expected.items()
    if rows.get(kernel, {}).get(column) != value
]
wrong += [f"{kernel} is incomplete" for kernel, row in rows.items() if row["status"].startswith("incomplete")]
sys.exit("\n".join(wrong) or None if expected else "the program printed no expectation")
