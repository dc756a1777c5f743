"""Schedules that depend on earlier results must not feed those results back through the prior."""

import numpy as np
import pytest

import pyrank as pr

ITEM_COUNT = 40


def simulate_matched_rounds(utilities, round_count, rng):
    """Pair the items by their wins so far, as a Swiss tournament does."""
    wins = np.zeros(ITEM_COUNT)
    results = []
    for _ in range(round_count):
        pairs = np.lexsort((rng.random(ITEM_COUNT), wins)).reshape(-1, 2)
        performances = utilities[pairs] + rng.gumbel(size=pairs.shape)
        pairs = np.take_along_axis(pairs, (-performances).argsort(), axis=1)
        wins[pairs[:, 0]] += 1
        results += pairs.tolist()
    return pr.Comparisons.from_pairs(results, range(ITEM_COUNT))


@pytest.mark.parametrize("round_count", [7, 15, 40])
def test_intervals_cover_true_ranks_when_opponents_are_matched_by_results(round_count):
    rng = np.random.default_rng(0)
    coverages = []
    for utilities in rng.normal(0, 1.2, (8, ITEM_COUNT)):
        comparisons = simulate_matched_rounds(utilities, round_count, rng)
        low, high = pr.fit(comparisons, rng=0, draws=150, chains=2).intervals().T
        true_ranks = (-utilities).argsort().argsort() + 1
        coverages.append(np.mean((low <= true_ranks) & (true_ranks <= high)))
    assert np.mean(coverages) > 0.85


@pytest.mark.parametrize("item_count", [4, 6, 8, 9, 12])
def test_order_follows_short_ladder(item_count):
    steps = range(item_count - 1)
    results = {(item, item + 1): 60 for item in steps} | {(item + 1, item): 40 for item in steps}
    assert pr.rank(pr.Comparisons.from_pairs(results), rng=0).order == list(range(item_count))
