# /// script
# requires-python = "==3.13.*"
# dependencies = ["pref-voting==1.18.2", "prefsampling==0.1.24"]
# ///
"""Times a study loop: Mallows profiles from prefsampling, ranked by pref_voting."""

import math
import time

from measurement import answer_request
from pref_voting.other_methods import kemeny_young_rankings
from pref_voting.profiles import Profile
from pref_voting.scoring_methods import borda_ranking
from prefsampling.ordinal import mallows


def measure_throughput(item_count, judge_count, alpha, duration_seconds):
    """Return the profiles per second."""

    def run_replicate(seed):
        profile = Profile(mallows(judge_count, item_count, math.exp(-alpha), seed=seed))
        borda_ranking(profile)
        kemeny_young_rankings(profile)

    run_replicate(0)  # Numba compiles here
    replicate_count = 0
    start = time.perf_counter()
    while time.perf_counter() - start < duration_seconds:
        replicate_count += 1
        run_replicate(replicate_count)
    return replicate_count / (time.perf_counter() - start)


if __name__ == "__main__":
    answer_request(measure_throughput)
