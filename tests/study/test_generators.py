import math

import numpy as np
import pytest
from scipy import stats
from support.reference_model import enumerate_rank_vectors

import pyrank as pr
from pyrank.study import Careless, Colluding, PlackettLuce, Thurstone

GAP = 0.5


def compute_plackett_luce_probability(ranks):
    weights = np.exp(-GAP * np.argsort(ranks))
    return np.prod(weights / weights[::-1].cumsum()[::-1])


def compute_thurstone_probability(ranks):
    utility_differences = GAP * np.diff(np.argsort(ranks))
    return stats.multivariate_normal(cov=[[2, -1], [-1, 2]]).cdf(utility_differences)


def compute_careless_probability(ranks):
    return 0.75 * compute_plackett_luce_probability(ranks) + 0.25 / 24


def passes_chi_square_test(profile, probabilities):
    permutations = enumerate_rank_vectors(len(profile.items))
    counts = [(profile.ranks == ranks).all(axis=1).sum() for ranks in permutations]
    expected_counts = np.array(probabilities) / sum(probabilities) * sum(counts)
    return stats.chisquare(counts, expected_counts).pvalue > 1e-3


@pytest.mark.parametrize(
    ("generator", "item_count", "compute_probability"),
    [
        (PlackettLuce(GAP), 4, compute_plackett_luce_probability),
        (Thurstone(GAP), 3, compute_thurstone_probability),
        (Careless(PlackettLuce(GAP), 0.25), 4, compute_careless_probability),
    ],
)
def test_generator_matches_its_distribution(generator, item_count, compute_probability):
    true_ranks = range(1, item_count + 1)
    probabilities = [compute_probability(ranks) for ranks in enumerate_rank_vectors(item_count)]
    assert passes_chi_square_test(generator.sample(true_ranks, 20_000, rng=0), probabilities)
    control_profile = PlackettLuce(0.56).sample(true_ranks, 20_000, rng=0)
    assert not passes_chi_square_test(control_profile, probabilities)


def test_colluding_promotes_one_item_and_keeps_order_of_others():
    promoted_items = set()
    for seed in range(12):
        profile = Colluding(PlackettLuce(GAP), 1).sample([1, 2, 3], 2_000, rng=seed)
        (promoted_item,) = set(profile.ranks.argmin(axis=1))
        promoted_items.add(promoted_item)
        item, other_item = np.delete(range(3), promoted_item)
        win_count = int(profile.pair_counts[item, other_item])
        win_probability = 1 / (1 + math.exp(GAP * (item - other_item)))
        assert stats.binomtest(win_count, 2_000, win_probability).pvalue > 1e-4
    assert promoted_items == {0, 1, 2}


def test_careless_affects_its_share_of_judges():
    ranks = Careless(pr.VoteModel(50), 1 / 3).sample(range(1, 13), 9, rng=0).ranks
    assert (ranks != range(1, 13)).any(axis=1).sum() == 3
