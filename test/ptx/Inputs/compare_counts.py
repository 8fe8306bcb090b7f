"""Usage: compare_counts.py FIRST.csv SECOND.csv COLUMN_REGEX

Prints each kernel and column in which the two differ. A range in the second is to hold the first.
"""

import csv
import re
import sys


def rows(path):
    with open(path) as file:
        named = [row for row in csv.DictReader(file) if row.get("part", "per launch") == "per launch"]
    return {row["kernel"]: {name.removeprefix("ptx_"): cell for name, cell in row.items()} for row in named}


def holds(count, cell):
    least, dots, most = re.sub(r" ?\(?depends on data\)?", "", cell).partition("..")
    if not dots:
        return least in ("", count)
    return int(least) <= int(count) and (not most or int(count) <= int(most))


first, second = rows(sys.argv[1]), rows(sys.argv[2])
assert second
for kernel, row in second.items():
    columns = [name for name in row if re.fullmatch(sys.argv[3], name)]
    assert len(columns) > 8
    for name in columns:
        if not holds(first[kernel][name], row[name]):
            print(kernel, name, first[kernel][name], row[name])
