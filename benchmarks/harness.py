"""Measures a job's time and peak memory, runs peer scripts, and prints Markdown tables."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from peers.measurement import repeat_measurement, run_in_subprocess

REPOSITORY_DIRECTORY = Path(__file__).resolve().parents[1]
PEERS_DIRECTORY = REPOSITORY_DIRECTORY / "benchmarks" / "peers"
DATA_DIRECTORY = REPOSITORY_DIRECTORY.parent / "shared" / "data"
BASELINE_DIRECTORY = REPOSITORY_DIRECTORY.parent / "shared" / "baseline"

MIN_REPORTED_MEGABYTES = 20
_RESET_PEAK_MEMORY_COMMAND = "5"  # for /proc/self/clear_refs


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    result: object = None

    def __str__(self):
        if self.megabytes < MIN_REPORTED_MEGABYTES:
            return format_duration(self.seconds)
        return f"{format_duration(self.seconds)}, {self.megabytes:,.0f} MB"


def measure_job(job, create_arguments=tuple, summarize_result=None, timeout_seconds=None):
    """Measure `job(*create_arguments())` in a subprocess, or return `None` on timeout.

    The time is the median wall time, and the memory is the peak that the first call adds.
    """
    measurements = []

    def run_once():
        arguments = create_arguments()
        Path("/proc/self/clear_refs").write_text(_RESET_PEAK_MEMORY_COMMAND)
        initial_megabytes = read_megabytes("VmRSS")
        start = time.perf_counter()
        result = job(*arguments)
        seconds = time.perf_counter() - start
        added_megabytes = read_megabytes("VmHWM") - initial_megabytes
        summary = summarize_result(result) if summarize_result else None
        measurements.append(Measurement(seconds, added_megabytes, summary))
        return seconds

    def run_repeatedly():
        median_seconds = repeat_measurement(run_once)
        return measurements[0]._replace(seconds=median_seconds)

    return run_in_subprocess(run_repeatedly, timeout_seconds)


def read_megabytes(field, process_status=None):
    """Return a memory `field` of `process_status`, by default that of this process."""
    process_status = process_status or Path("/proc/self/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", process_status)[1]) / 1024


def run_peer(script_name, **request):
    """Return the JSON that a script in `peers` prints for `request`, or `None` if it fails."""
    if shutil.which("uv") is None:
        print(f"Skipped {script_name}: uv is not installed.")
        return None
    process = subprocess.run(
        ["uv", "run", "--quiet", "--script", PEERS_DIRECTORY / f"{script_name}.py"],
        input=json.dumps(request, default=str),
        capture_output=True,
        text=True,
    )
    if process.returncode != 0:
        print(f"Skipped {script_name}, which failed:\n{process.stderr}")
        return None
    return json.loads(process.stdout.splitlines()[-1])  # a peer may print before the result


def round_to_two_digits(value):
    return float(f"{value:.2g}")


def format_duration(seconds):
    if seconds >= 0.1:
        return f"{round_to_two_digits(seconds):g} s"
    if seconds >= 1e-3:
        return f"{round_to_two_digits(seconds * 1e3):g} ms"
    return f"{round_to_two_digits(seconds * 1e6):g} µs"


def print_header(*column_names):
    print()
    print_row(*column_names)
    print("|---|" + "---:|" * (len(column_names) - 1))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
