"""`pr.rank` with each kind of data and each variant of the model."""

from functools import partial

import numpy as np
from harness import measure_job, print_header, print_row
from simulated_data import (
    simulate_comparisons,
    simulate_panel,
    simulate_reviews,
    simulate_scores,
    truncate_ballots,
)

import pyrank as pr


def generate_cases(rng):
    """Yield the name of each case, and its call of `pr.rank`."""

    def create_case(name, data, **options):
        return name, partial(pr.rank, data, **options)

    def simulate_proposals(**options):
        return simulate_reviews(rng.normal(size=500), 200, 10, rng, **options)

    yield create_case("30 × 5, nearly random", simulate_panel(30, 5, rng, pr.VoteModel(0.02)))
    yield create_case("1,000 × 50, Thurstone", simulate_scores(1000, 50, rng))
    noisy_model = pr.VoteModel(0.002, 0.002)
    yield create_case("1,000 × 50, α = β = 0.002", simulate_panel(1000, 50, rng, noisy_model))
    yield create_case("50 × 100,000, Thurstone", simulate_scores(50, 100_000, rng))
    yield create_case("200 × 1", simulate_panel(200, 1, rng))
    yield create_case("24 × 9, a judge to a nation", simulate_panel(24, 9, rng, group_count=12))
    yield create_case("60 × 20 in 4 groups", simulate_panel(60, 20, rng, group_count=4))
    yield create_case("the same, Thurstone", simulate_scores(60, 20, rng, group_count=4))
    biased_model = pr.VoteModel(0.1, 0, 0.3)
    yield create_case("the same, α = 0.1 and γ = 0.3", simulate_panel(60, 20, rng, biased_model, 4))
    yield create_case("300 × 20 in 20 groups", simulate_panel(300, 20, rng, group_count=20))
    yield create_case("25 × 2,000 in 5 groups", simulate_panel(25, 2000, rng, group_count=5))
    yield create_case("20 × 1,000, integer scores", simulate_scores(20, 1000, rng, rounded=True))
    yield create_case(
        "100 × 200, top-10 lists", truncate_ballots(simulate_scores(100, 200, rng), 10)
    )
    yield create_case("500 × 200 who see 10", simulate_proposals())
    yield create_case("the same, integer scores", simulate_proposals(rounded=True))
    yield create_case("the same, in 10 groups", simulate_proposals(group_count=10))
    yield create_case("20 × 9, `reliability`", simulate_panel(20, 9, rng), reliability=True)
    yield create_case("20 × 200, `reliability`", simulate_panel(20, 200, rng), reliability=True)
    grouped_profile = simulate_panel(24, 9, rng, group_count=12)
    yield create_case('24 × 9, `bias="judge"`', grouped_profile, bias="judge")
    yield create_case("30 items, 1,500 comparisons", simulate_comparisons(30, 1500, rng))
    yield create_case("200 items, a million comparisons", simulate_comparisons(200, 10**6, rng))
    yield create_case("1,000 items, 50,000 comparisons", simulate_comparisons(1000, 50_000, rng))


def format_quality_cells(result):
    normalizer_error = result.posterior.settings.get("normalizer_error")
    error_cell = "" if normalizer_error is None else f"{normalizer_error:.1%}"
    return error_cell, "yes" if result.ranking.optimal else "no"


def main():
    rng = np.random.default_rng()
    pr.rank(simulate_panel(5, 9, rng))  # resolves lazy imports
    print_header("Items × judges", "cost", "normalizer's error", "proved")
    for name, job in generate_cases(rng):
        measurement = measure_job(job, summarize_result=format_quality_cells)
        print_row(name, measurement, *measurement.result)


if __name__ == "__main__":
    main()
