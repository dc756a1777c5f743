# /// script
# requires-python = ">=3.15"
# dependencies = ["evalica==0.4.2"]
# ///
"""Times evalica's bootstrap of the Bradley–Terry model."""

from functools import partial

import evalica
from measurement import answer_request, measure_cpu_seconds


def measure_bootstrap(winners, losers, resample_counts):
    """Return the CPU time for each of `resample_counts`."""
    run_bootstrap = partial(
        evalica.bootstrap,
        evalica.bradley_terry,
        winners,
        losers,
        [evalica.Winner.X] * len(winners),
        bootstrap_method="percentile",
        random_state=0,
    )
    return [
        measure_cpu_seconds(partial(run_bootstrap, n_resamples=count)) for count in resample_counts
    ]


if __name__ == "__main__":
    answer_request(measure_bootstrap)
