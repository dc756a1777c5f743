"""Each command from start to finish, on simulated files and on real ones."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import (
    DATA_DIRECTORY,
    REPOSITORY_DIRECTORY,
    Measurement,
    print_header,
    print_row,
    read_megabytes,
)
from inputs import SHAPES, Inputs
from simulated_data import simulate_panel

import pyrank as pr

# The process reports its own peak memory, since a child's `ru_maxrss` includes its parent's.
ENTRY_POINT_SOURCE = """
import atexit, sys
atexit.register(lambda: sys.stderr.write(open("/proc/self/status").read()))
from pyrank.cli import main
main()
"""
REAL_DATA_PATTERNS = {
    "2002 Olympics": "olympics2002/*.csv",
    "2017 Worlds and 2018 Olympics": "isu_modern/*.csv",
    "1998 season": "preflib00006/*.[st]oc",
    "Mariner trajectories, 32 items with ties": "preflib_other/00003-00000001.toc",
    "ski jumping, 170 items on 4 partial lists": "preflib_other/00010-00000002.soi",
    "PrefLib's elections and surveys, with those two": "preflib_other/*.[st]o[ci]",
}


def build_command_lines(inputs):
    ballots = [inputs.wide_csv, "--values", "ranks"]
    return {
        "rank": ["rank", *ballots],
        "rank --report": ["rank", *ballots, "--report", inputs.directory / "report.html"],
        "compare": ["compare", *ballots],
        "compare --no-fit": ["compare", *ballots, "--no-fit"],
        "tournament": ["tournament", inputs.tournament_csv],
        "spread": ["spread", inputs.populations_csv],
    }


def measure_command(*arguments):
    command = [sys.executable, "-c", ENTRY_POINT_SOURCE, *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    return Measurement(seconds, read_megabytes("VmHWM", process.stderr), process.stdout)


def print_command_table(shapes, directory):
    rows = {}
    column_names = []
    for shape in shapes:
        inputs = Inputs(*shape, directory)
        column_names.append(inputs.name)
        for name, arguments in build_command_lines(inputs).items():
            rows.setdefault(name, []).append(measure_command(*arguments))
    print_header("Items × judges", *column_names)
    for name, measurements in rows.items():
        print_row(f"`{name}`", *measurements)


def print_rank_row(name, paths):
    """Print the worst time, memory and normalizer error of `pyrank rank` over `paths`."""
    measurements = [measure_command("rank", path, "--json", "--unranked", "last") for path in paths]
    outputs = [json.loads(measurement.result) for measurement in measurements]
    max_error = max(output["settings"]["normalizer_error"] for output in outputs)
    worst_cost = Measurement(
        max(measurement.seconds for measurement in measurements),
        max(measurement.megabytes for measurement in measurements),
    )
    proved_count = sum(output["converged"] and output["optimal"] for output in outputs)
    print_row(name, worst_cost, f"{max_error:.1%}", f"{proved_count} of {len(paths)}")


def main():
    with tempfile.TemporaryDirectory() as directory:
        print_command_table(SHAPES[1:], directory)
        measurement = measure_command("study", REPOSITORY_DIRECTORY / "studies/example.toml")
        print(f"\n`pyrank study studies/example.toml`: {measurement}")

        print_header("`pyrank rank`", "worst cost", "normalizer's error", "converged and proved")
        grouped_path = Path(directory) / "grouped.csv"
        pr.write(simulate_panel(60, 20, np.random.default_rng(), group_count=4), grouped_path)
        print_rank_row("60 × 20 in 4 groups", [grouped_path])
    for name, pattern in REAL_DATA_PATTERNS.items():
        paths = sorted(DATA_DIRECTORY.glob(pattern))
        if paths:
            print_rank_row(name, paths)


if __name__ == "__main__":
    main()
