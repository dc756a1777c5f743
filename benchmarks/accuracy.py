"""The accuracy of fits under a misspecified model, and of their estimate of the normalizer's error.

    python benchmarks/accuracy.py

Panels come from Thurstone's model, and the peer is choix's Plackett–Luce fit.
"""

from typing import NamedTuple

import choix
import numpy as np
from harness import print_header, print_row
from simulated_data import compute_coverage, compute_true_ranks, simulate_panel, simulate_reviews

import pyrank as pr
from pyrank._core.mallows import NormalizerMethod
from pyrank.models.config import FitConfig
from pyrank.models.mallows.chains import MallowsChains

CONFIDENCE_MARGIN = 0.45  # a probability this far from 1/2 is a claim at the 95% level
CHOIX_PENALTIES = (0.001, 0.01)
DRAW_COUNT = 25_000
MIN_RANK_SD = 0.1  # the standardized shift of a nearly constant rank is mostly noise


class NormalizerCase(NamedTuple):
    item_count: int
    judge_count: int
    model: pr.VoteModel
    group_count: int = 0


class PosteriorMoments(NamedTuple):
    """The moments of the parameters and then of the ranks, with the fit's own error estimate."""

    means: np.ndarray
    standard_deviations: np.ndarray
    normalizer_error: float


NORMALIZER_CASES = [
    NormalizerCase(12, 20, pr.VoteModel(0.3, 0.02, 0.4), group_count=4),
    NormalizerCase(12, 9, pr.VoteModel(0.6, 0.05, 2.5), group_count=6),
    NormalizerCase(12, 6, pr.VoteModel(0.05, 0.02, -0.5), group_count=2),
    NormalizerCase(100, 50, pr.VoteModel(0.4, 0.01)),
    NormalizerCase(100, 2000, pr.VoteModel(0.02, 0.02)),
]


def evaluate_equal_items(judge_count, rng, panel_count=200):
    utilities = np.array([3, 2.5, 2, 1.5, 1, 1, 0.5, 0, -0.5, -1])
    equal_pair = (4, 5)
    distant_pair = (1, 7)
    probabilities = []
    for _ in range(panel_count):
        profile = pr.Profile.from_scores(utilities + rng.normal(size=(judge_count, len(utilities))))
        result = pr.rank(profile, rng=rng, draws=300, chains=2)
        pairwise = result.pairwise()
        posterior_probability = result.posterior.pairwise()[equal_pair]
        probabilities.append([posterior_probability, pairwise[equal_pair], pairwise[distant_pair]])
    is_separated = abs(np.array(probabilities) - 0.5) >= CONFIDENCE_MARGIN
    posterior_rate, equal_rate, distant_rate = is_separated.mean(axis=0)
    print(
        f"{judge_count:5,} judges: equal items separated in {equal_rate:.1%} of panels (the "
        f"posterior alone: {posterior_rate:.1%}), and items 2.5 sd apart in {distant_rate:.1%}",
        flush=True,
    )


def compute_discordant_fraction(ranks, utilities):
    discordant_count = ((ranks[:, None] < ranks) & (utilities[:, None] < utilities)).sum()
    return discordant_count / (len(ranks) * (len(ranks) - 1) / 2)


def evaluate_reviews(rng, panel_count=4, item_count=500, judge_count=200, items_per_judge=10):
    metrics = []
    for _ in range(panel_count):
        utilities = rng.normal(size=item_count)
        profile = simulate_reviews(utilities, judge_count, items_per_judge, rng)
        result = pr.rank(profile, rng=rng)
        orders = [ranks.argsort()[:items_per_judge].tolist() for ranks in profile.ranks]
        choix_fits = [choix.ilsr_rankings(item_count, orders, alpha) for alpha in CHOIX_PENALTIES]
        metrics.append(
            [
                compute_coverage(result.intervals(0.9), compute_true_ranks(utilities)),
                compute_discordant_fraction(result.ranking.ranks, utilities),
                min(compute_discordant_fraction(-fit, utilities) for fit in choix_fits),
            ]
        )
    coverage, pyrank_error, choix_error = np.mean(metrics, axis=0)
    print(
        f"{item_count} proposals × {judge_count} reviewers: 90% intervals cover {coverage:.1%}; "
        f"pairs misordered {pyrank_error:.2%}, and by choix {choix_error:.2%}"
    )


def compute_moments(profile, normalizer_method, precision_level):
    config = FitConfig(0, 4, pr.Prior(), {})
    chains = MallowsChains(
        profile.observations,
        config,
        thread_count=2,
        normalizer_method=normalizer_method,
        precision_level=precision_level,
    )
    output = chains.run(DRAW_COUNT)
    draws = np.dstack([*output.params.values(), output.rank_draws])
    return PosteriorMoments(draws.mean((0, 1)), draws.std((0, 1)), output.normalizer_error)


def evaluate_normalizer_error(case, rng):
    """Compare the default and a low precision with exact sums or the deepest extrapolation."""
    profile = simulate_panel(case.item_count, case.judge_count, rng, case.model, case.group_count)
    if case.group_count > 0:
        reference_precision, low_precision = 0, -3
        parameters = case.model.params
    else:
        reference_precision, low_precision = 2, -2
        parameters = (case.model.alpha, case.model.beta)
    reference = compute_moments(profile, NormalizerMethod.tabulated, reference_precision)
    is_compared = reference.standard_deviations > MIN_RANK_SD
    is_compared[: -case.item_count] = True  # the parameters
    cells = []
    for precision_level in (0, low_precision):
        moments = compute_moments(profile, NormalizerMethod.simulated, precision_level)
        shifts = abs(moments.means - reference.means)[is_compared]
        max_shift = (shifts / reference.standard_deviations[is_compared]).max()
        cells += [f"{moments.normalizer_error:.0%}", f"{max_shift:.0%}"]
    print_row(f"{case.item_count} × {case.judge_count:,}, θ = {parameters}", *cells)


def main():
    rng = np.random.default_rng(1)
    print_header(
        "Items × judges", "estimate", "largest shift", "low precision: estimate", "largest shift"
    )
    for case in NORMALIZER_CASES:
        evaluate_normalizer_error(case, rng)
    evaluate_reviews(rng)
    for judge_count in (9, 100, 5000):
        evaluate_equal_items(judge_count, rng)


if __name__ == "__main__":
    main()
