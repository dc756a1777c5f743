# /// script
# requires-python = "==3.13.*"
# dependencies = ["pref-voting==1.18.2", "prefsampling==0.1.24"]
# ///
"""Times a rule of pref_voting on each of several rank matrices."""

from functools import partial

import numpy as np
from measurement import answer_request, measure_median_seconds
from pref_voting.c1_methods import copeland_ranking
from pref_voting.profiles import Profile
from pref_voting.scoring_methods import borda_ranking

RULES = {"borda": borda_ranking, "copeland": copeland_ranking}


def apply_rule(rule_name, ranks):
    return RULES[rule_name](Profile(ranks.argsort().tolist()))


def measure_rule(rule_name, paths, timeout_seconds):
    """Return the wall time for each `.npy` file in `paths`, or `None` on timeout."""
    jobs = [partial(apply_rule, rule_name, np.load(path)) for path in paths]
    jobs[0]()  # Numba compiles here
    return [measure_median_seconds(job, timeout_seconds) for job in jobs]


if __name__ == "__main__":
    answer_request(measure_rule)
