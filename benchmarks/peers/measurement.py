"""Timing that the benchmarks and the peer scripts share.

Peers run in their own environments, so this module uses only the standard library of Python 3.13.
"""

import json
import multiprocessing
import os
import statistics
import sys
import time

MIN_TOTAL_WALL_SECONDS = 0.2
MIN_TOTAL_CPU_SECONDS = 0.05
MAX_REPETITIONS = 200


def run_in_subprocess(task, timeout_seconds=None):
    """Return the result of `task` in a forked process, or `None` after `timeout_seconds`."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=lambda: sender.send(task()))
    process.start()
    sender.close()
    result = receiver.recv() if receiver.poll(timeout_seconds) else None
    process.kill()
    process.join()
    return result


def measure_cpu_seconds(job):
    """Return the CPU time of one call of `job`."""
    start = time.process_time()
    job()
    return time.process_time() - start


def measure_wall_seconds(job):
    """Return the wall time of one call of `job`."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def repeat_measurement(measure_seconds):
    """Return the median of `measure_seconds()`, which is repeated if it is short."""
    durations = []
    while sum(durations) < MIN_TOTAL_WALL_SECONDS and len(durations) < MAX_REPETITIONS:
        durations.append(measure_seconds())
    return statistics.median_low(durations)


def measure_median_seconds(job, timeout_seconds):
    """Return the median wall time of `job` in a subprocess, or `None` on timeout."""
    return run_in_subprocess(
        lambda: repeat_measurement(lambda: measure_wall_seconds(job)), timeout_seconds
    )


def measure_solver(solve, instance, timeout_seconds=None):
    """Return the `value` of `solve(instance)` and its minimum CPU `seconds` over short repetitions.

    On timeout, `value` is `None` and `seconds` is the CPU time used until then.
    """

    def run_solver():
        durations = []
        while sum(durations) < MIN_TOTAL_CPU_SECONDS:
            start = time.process_time()
            value = solve(instance)
            durations.append(time.process_time() - start)
        return {"value": value, "seconds": min(durations)}

    start = _get_child_cpu_seconds()
    outcome = run_in_subprocess(run_solver, timeout_seconds)
    return outcome or {"value": None, "seconds": _get_child_cpu_seconds() - start}


def answer_request(handler):
    """Call `handler` with keywords from the JSON on stdin, and print its result as JSON."""
    print(json.dumps(handler(**json.load(sys.stdin))))


def _get_child_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system
