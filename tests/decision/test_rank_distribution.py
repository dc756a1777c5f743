"""`RankDistribution`: the statistics that avoid an items × items matrix, against that matrix."""

import math
import tracemalloc

import numpy as np
import pytest

from pyrank.decision import rank_distribution
from pyrank.decision.rank_distribution import RankDistribution


def sample_distribution(item_count, draw_count, chain_count=2):
    shape = (chain_count, draw_count, item_count)
    values = np.random.default_rng(0).normal(np.arange(item_count), 3, size=shape)
    return RankDistribution(None, values.argsort().argsort() + 1)


@pytest.fixture(params=[(1, 5), (7, 1), (12, 200), (30, 333)], ids=str)
def distribution(request, monkeypatch):
    monkeypatch.setattr(rank_distribution, "_MAX_CHUNK_ELEMENTS", 2000)
    return sample_distribution(*request.param)


def count_ranks(distribution):
    return np.rint(distribution.compute_rank_probabilities() * distribution.draw_count)


@pytest.mark.parametrize("k", [1, 3, 30, 10**6])
def test_top_probabilities_match_rank_counts(distribution, k):
    expected = count_ranks(distribution)[:, :k].sum(axis=1) / distribution.draw_count
    assert distribution.compute_top_probabilities(k).tolist() == expected.tolist()


def test_mean_ranks_match_rank_counts(distribution):
    ranks = np.arange(1, len(distribution.items) + 1)
    expected = count_ranks(distribution) @ ranks / distribution.draw_count
    assert distribution.compute_mean_ranks().tolist() == expected.tolist()


@pytest.mark.parametrize("level", [1e-12, 0.5, 0.9, 0.95, 1])
def test_intervals_match_cumulative_rank_counts(distribution, level):
    tail_count = math.floor((1 - level) / 2 * distribution.draw_count + 1e-6)
    cumulative_counts = count_ranks(distribution).cumsum(axis=1)
    best_ranks, worst_ranks = distribution.compute_intervals(level).T
    upper_count = distribution.draw_count - tail_count
    assert np.array_equal(best_ranks, (cumulative_counts <= tail_count).sum(axis=1) + 1)
    assert np.array_equal(worst_ranks, (cumulative_counts < upper_count).sum(axis=1) + 1)


def test_pair_probabilities_match_pairwise_matrix(distribution):
    expected = distribution.compute_pairwise_probabilities()
    ahead, behind = np.indices(expected.shape).reshape(2, -1)
    assert np.array_equal(distribution.compute_pair_probabilities(ahead, behind), expected.ravel())
    assert distribution.compute_pair_probabilities([], []).shape == (0,)


def test_item_statistics_allocate_no_square_matrix(monkeypatch):
    item_count = 5000
    distribution = sample_distribution(item_count, 10)
    monkeypatch.setattr(rank_distribution, "core", None)  # tracemalloc misses native allocations
    tracemalloc.start()
    try:
        distribution.compute_top_probabilities(10)
        distribution.compute_mean_ranks()
        distribution.compute_intervals()
        distribution.compute_pair_probabilities(range(item_count - 1), range(1, item_count))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < item_count**2 / 4
