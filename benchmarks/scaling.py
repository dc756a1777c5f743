"""How the time of a fit and its decision grows with the input, and falls with a second core."""

from functools import partial

import numpy as np
from harness import format_duration, measure_job, print_header, print_row
from simulated_data import simulate_panel, simulate_scores

import pyrank as pr

ROUND_COUNT = 3
SHAPE_SERIES = {  # items × judges
    "judges": [(50, judge_count) for judge_count in (10, 100, 1000, 10_000, 100_000)],
    "items": [(item_count, 50) for item_count in (10, 100, 1000)],
}
SIMULATORS = {"the model": simulate_panel, "Thurstone": simulate_scores}


def fit_and_order(profile):
    return pr.fit(profile).optimal_order()


def measure_interleaved(jobs):
    """Return each job's median seconds over rounds in which the jobs alternate."""
    durations = [[measure_job(job).seconds for job in jobs] for _ in range(ROUND_COUNT)]
    return np.median(durations, axis=0)


def print_growth_table(rng):
    print_header("Ten times the", "from", "times as long, at each step")
    for dimension, shapes in SHAPE_SERIES.items():
        item_count, judge_count = shapes[0]
        for model_name, simulate in SIMULATORS.items():
            jobs = [partial(fit_and_order, simulate(*shape, rng)) for shape in shapes]
            durations = measure_interleaved(jobs)
            print_row(
                f"{dimension}, under {model_name}",
                f"{item_count} × {judge_count}, in {format_duration(durations[0])}",
                ", ".join(f"{ratio:.1f}" for ratio in durations[1:] / durations[:-1]),
            )


def print_speedup_row(name, profile, draw_count=None):
    jobs = [partial(pr.fit, profile, rng=0, draws=draw_count, n_jobs=count) for count in (1, 2)]
    one_core_seconds, two_core_seconds = measure_interleaved(jobs)
    print_row(
        name, format_duration(one_core_seconds), f"{one_core_seconds / two_core_seconds:.2f}×"
    )


def main():
    rng = np.random.default_rng()
    fit_and_order(simulate_panel(5, 9, rng))  # resolves lazy imports
    print_growth_table(rng)
    print_header("A long fit", "one core", "gain from a second")
    print_speedup_row("100 × 20", simulate_panel(100, 20, rng), 100_000)
    print_speedup_row("60 × 20 in 4 groups", simulate_panel(60, 20, rng, group_count=4), 2000)
    print_speedup_row("1,000 × 50, Thurstone, by default", simulate_scores(1000, 50, rng))


if __name__ == "__main__":
    main()
