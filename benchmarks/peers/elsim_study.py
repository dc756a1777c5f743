# /// script
# requires-python = "==3.13.*"
# dependencies = ["elsim==0.1.3", "numba==0.62.1"]
# ///
"""Samples impartial culture with elsim, and finds the Condorcet and Borda winners."""

import time

from elsim.elections import impartial_culture
from elsim.methods import borda, condorcet
from measurement import answer_request

PROFILE_COUNT = 2_000


def measure_throughput(item_count, judge_count):
    """Return the profiles per second, after compilation."""

    def simulate_profile():
        election = impartial_culture(judge_count, item_count)
        return condorcet(election), borda(election, "random")

    simulate_profile()
    start = time.perf_counter()
    for _ in range(PROFILE_COUNT):
        simulate_profile()
    return PROFILE_COUNT / (time.perf_counter() - start)


if __name__ == "__main__":
    answer_request(measure_throughput)
