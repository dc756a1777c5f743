# /// script
# requires-python = ">=3.15"
# dependencies = ["preflibtools==2.0.33"]
# ///
"""Times preflibtools' parser on each of several PrefLib files."""

from functools import partial

from measurement import answer_request, measure_median_seconds
from preflibtools.instances import OrdinalInstance


def measure_reading(paths, timeout_seconds):
    """Return the wall time for each of `paths`, or `None` on timeout."""
    jobs = [partial(OrdinalInstance, path) for path in paths]
    jobs[0]()  # warm-up
    return [measure_median_seconds(job, timeout_seconds) for job in jobs]


if __name__ == "__main__":
    answer_request(measure_reading)
