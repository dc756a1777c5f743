# /// script
# requires-python = ">=3.15"
# dependencies = ["igraph==1.0.0", "numpy==2.6.0"]
# ///
"""Runs the vectorized NumPy baseline for studies, which times itself."""

import runpy

from measurement import answer_request


def measure_throughput(baseline_path, item_count):
    """Return the profiles per second."""
    return runpy.run_path(baseline_path)["profiles_per_second"](item_count)


if __name__ == "__main__":
    answer_request(measure_throughput)
