"""Pairwise comparisons: accuracy against choix, and speed against evalica's bootstrap.

    python benchmarks/comparisons.py [--full]

Times are CPU seconds on one thread. evalica runs 10 and 30 of its 1,000 resamples, and its total
time is extrapolated from the difference. With --full it runs them all, which takes minutes.
"""

import argparse
import importlib.util
import os
from typing import NamedTuple

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from harness import run_peer
from peers.measurement import measure_cpu_seconds
from scipy import special, stats
from simulated_data import compute_coverage
lazy import choix

import pyrank as pr

HAS_CHOIX = importlib.util.find_spec("choix") is not None
DATA_SET_COUNT = 100
CONTEXT_EFFECT_SD = 1.5
RESAMPLE_COUNT = 1000
SHORT_RESAMPLE_COUNT = 10
LONG_RESAMPLE_COUNT = 30


class Design(NamedTuple):
    item_count: int
    comparison_count: int
    activity_ratio: float = 1  # of the most active item to the least active
    comparisons_per_context: int = 1


DESIGNS = {
    "even play": Design(30, 1500),
    "few comparisons": Design(30, 200),
    "uneven play": Design(30, 5000, activity_ratio=100),
    "shared prompts": Design(30, 6000, comparisons_per_context=10),
}


def simulate_design(design, rng):
    """Return the utilities, rows of winner and loser, and each row's context."""
    utilities = rng.normal(size=design.item_count)
    activity = np.geomspace(1, design.activity_ratio, design.item_count)
    first, second = np.nonzero(~np.eye(design.item_count, dtype=bool))
    pair_weights = activity[first] * activity[second]
    context_count = design.comparison_count // design.comparisons_per_context
    pair_indices = rng.choice(len(first), context_count, p=pair_weights / pair_weights.sum())
    contexts = np.arange(context_count).repeat(design.comparisons_per_context)
    first = first[pair_indices][contexts]
    second = second[pair_indices][contexts]
    effect_sd = CONTEXT_EFFECT_SD if design.comparisons_per_context > 1 else 0
    context_effects = rng.normal(0, effect_sd, context_count)[contexts]
    win_probabilities = special.expit(utilities[first] - utilities[second] + context_effects)
    first_wins = rng.random(len(contexts)) < win_probabilities
    return utilities, np.where(first_wins, [first, second], [second, first]).T, contexts


def compute_discordant_fraction(utilities, estimates):
    """Return the fraction of pairs that `estimates` misorder, where a tie counts as half."""
    products = np.subtract.outer(utilities, utilities) * np.subtract.outer(estimates, estimates)
    return (1 - np.sign(products)[np.triu_indices(len(utilities), 1)].mean()) / 2


def fit_choix(item_count, pairs):
    if not HAS_CHOIX:
        return np.full(item_count, np.nan)
    return choix.ilsr_pairwise(item_count, pairs.tolist(), alpha=0.01, max_iter=1000)


def evaluate_data_set(design, rng):
    """Return the errors of pyrank and choix, and the coverage of the result and its posterior."""
    utilities, pairs, contexts = simulate_design(design, rng)
    comparisons = pr.Comparisons.from_pairs(pairs, range(design.item_count), ballots=contexts)
    result = pr.rank(comparisons, rng=rng, n_jobs=1)
    true_ranks = stats.rankdata(-utilities)
    return (
        compute_discordant_fraction(utilities, -result.ranking.ranks),
        compute_discordant_fraction(utilities, fit_choix(design.item_count, pairs)),
        compute_coverage(result.intervals(), true_ranks),
        compute_coverage(result.posterior.intervals(), true_ranks),
    )


def print_accuracy():
    print(f"Means over {DATA_SET_COUNT} data sets. Coverage is that of 90% rank intervals.")
    if not HAS_CHOIX:
        print("choix is not installed.")
    print(f"{'':16}misordered   choix  ratio  coverage: rank     fit")
    for seed, (name, design) in enumerate(DESIGNS.items()):
        rng = np.random.default_rng(seed)
        metrics = [evaluate_data_set(design, rng) for _ in range(DATA_SET_COUNT)]
        pyrank_error, choix_error, rank_coverage, fit_coverage = np.mean(metrics, axis=0)
        print(
            f"{name:16}{pyrank_error:10.2%}{choix_error:8.2%}{pyrank_error / choix_error:7.3f}"
            f"{rank_coverage:16.1%}{fit_coverage:8.1%}"
        )


def measure_pyrank_seconds(pairs):
    return measure_cpu_seconds(
        lambda: pr.rank(pr.Comparisons.from_pairs(pairs), rng=0, n_jobs=1).intervals()
    )


def measure_evalica_seconds(pairs, is_full_run):
    winners, losers = zip(*pairs, strict=True)
    counts = [RESAMPLE_COUNT] if is_full_run else [SHORT_RESAMPLE_COUNT, LONG_RESAMPLE_COUNT]
    durations = run_peer(
        "evalica_bootstrap", winners=winners, losers=losers, resample_counts=counts
    )
    if durations is None:
        return None
    if is_full_run:
        return durations[0]
    short_seconds, long_seconds = durations
    resample_seconds = (long_seconds - short_seconds) / (LONG_RESAMPLE_COUNT - SHORT_RESAMPLE_COUNT)
    return long_seconds + resample_seconds * (RESAMPLE_COUNT - LONG_RESAMPLE_COUNT)


def print_speed(is_full_run, item_count=200, comparison_counts=(100_000, 1_000_000)):
    """Print pyrank's time for each of `comparison_counts`, and evalica's for the last."""
    print(f"\nRank intervals for {item_count} models, from a list of pairs of names.")
    names = np.array([f"model {index}" for index in range(item_count)], object)
    for comparison_count in comparison_counts:
        design = Design(item_count, comparison_count)
        _, index_pairs, _ = simulate_design(design, np.random.default_rng(0))
        pairs = list(map(tuple, names[index_pairs]))
        pyrank_seconds = measure_pyrank_seconds(pairs)
        print(f"{comparison_count:9,} comparisons: {pyrank_seconds:.1f} s")
    evalica_seconds = measure_evalica_seconds(pairs, is_full_run)
    if evalica_seconds is not None:
        qualifier = "" if is_full_run else "about "
        print(
            f"evalica, {RESAMPLE_COUNT:,} resamples: {qualifier}{evalica_seconds:.0f} s, "
            f"or {evalica_seconds / pyrank_seconds:.0f}× as long"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--full", action="store_true", help="run all of evalica's resamples")
    options = parser.parse_args()
    print_accuracy()
    print_speed(options.full)


if __name__ == "__main__":
    main()
