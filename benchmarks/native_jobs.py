"""Prints, as JSON, the CPU time of each job that `native.py` compares between builds."""

import json

import numpy as np
from peers.measurement import measure_cpu_seconds
from simulated_data import simulate_comparisons, simulate_panel, simulate_reviews, simulate_scores

import pyrank as pr


def create_jobs():
    rng = np.random.default_rng(0)
    options = {"rng": 0, "n_jobs": 1}
    ungrouped_profile = simulate_panel(100, 20, rng)
    grouped_profile = simulate_panel(40, 20, rng, group_count=4)
    large_profile = simulate_scores(500, 50, rng)
    sparse_profile = simulate_reviews(rng.normal(size=200), 80, 10, rng, group_count=5)
    comparisons = simulate_comparisons(200, 100_000, rng)
    pair_counts = simulate_panel(80, 11, rng, pr.VoteModel(0)).pair_counts
    posterior = pr.Posterior.from_draws(rng.normal(np.arange(60), 3, (4000, 60)))
    study = pr.Study(20, 9, pr.VoteModel(0.5, 0.05), replicates=100_000)
    return {
        "fit, 100 × 20": lambda: pr.fit(ungrouped_profile, draws=30_000, **options),
        "fit with bias, 40 × 20": lambda: pr.fit(grouped_profile, draws=500, **options),
        "fit with bias, 200 × 80 who see 10": lambda: pr.fit(sparse_profile, draws=500, **options),
        "rank, 500 × 50": lambda: pr.rank(large_profile, **options),
        "fit, 100,000 comparisons": lambda: pr.fit(comparisons, **options),
        "Kemeny, 80 items": lambda: pr.linear_ordering(pair_counts),
        "best order, Loss(2, 1)": lambda: posterior.optimal_order(pr.Loss(2, 1)),
        "study, 20 × 9": lambda: study.run(1, progress=False),
    }


def main():
    # These resolve the lazy imports, which no job should be charged for.
    pr.rank(simulate_panel(5, 9, np.random.default_rng(0)))
    pr.Study(3, 3, pr.VoteModel(1), replicates=1).run()
    print(json.dumps({name: measure_cpu_seconds(job) for name, job in create_jobs().items()}))


if __name__ == "__main__":
    main()
