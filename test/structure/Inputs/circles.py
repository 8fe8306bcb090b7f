"""Fails if source files call each other in a circle, and names the files of one.

Usage: circles.py BUILD_FOLDER. It reads the objects that compile_commands.json lists.
"""

import graphlib
import json
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def symbols(path, which):
    listing = subprocess.run(["nm", "--extern-only", which, path], capture_output=True, text=True, check=True)
    return {line.split()[-1] for line in listing.stdout.splitlines()}


def objects_by_target(build):
    """Files of different targets cannot form a circle, as each target sees only the headers below it."""
    targets = defaultdict(dict)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words[words.index("-o") + 1]
        target = (entry["directory"], output.partition(".dir/")[0])
        targets[target][entry["file"]] = Path(entry["directory"], output)
    return targets.values()


def find_circle(objects):
    definer = {name: source for source, path in objects.items() for name in symbols(path, "--defined-only")}
    uses = {
        source: {definer[name] for name in symbols(path, "--undefined-only") if name in definer}
        for source, path in objects.items()
    }
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return reversed(error.args[1])
    return None


circles = [circle for objects in objects_by_target(Path(sys.argv[1])) if (circle := find_circle(objects))]
sys.exit("\n".join("a circle: " + " uses ".join(circle) for circle in circles) or None)
