from itertools import product

import numpy as np
import pytest

import pyrank as pr
from pyrank.result.selection import select_items


def select_from_utilities(means, k=None, costs=None, budget=None, seed=0, thresholds=(0.75, 0.25)):
    """Select from independent Gaussian draws. Also return their `Posterior`."""
    draws = np.random.default_rng(seed).normal(means, 1, (4, 1000, len(means)))
    posterior = pr.Posterior.from_draws(draws)
    ranks = posterior.mean_ranks().argsort().argsort() + 1
    ranking = pr.Ranking(posterior.items, ranks)
    distribution = posterior.rank_distribution
    return select_items(distribution, ranking, (), k, costs, budget, *thresholds), posterior


def test_select_items_takes_most_probable_items_when_order_differs():
    # Item 0 has the best mean rank, but is never first.
    draws = [[2, 1, 3]] * 55 + [[2, 3, 1]] * 40 + [[1, 3, 2]] * 5
    posterior = pr.Posterior(None, np.random.default_rng(0).permutation(draws * 40)[np.newaxis])
    ranking = pr.Ranking(posterior.items, np.array([1, 2, 3]))
    selection = select_items(posterior.rank_distribution, ranking, (), 1, None, None, 0.75, 0.25)
    assert (selection.selected, selection.tied_at_cutoff) == ([1], [])
    assert selection.expected_wrong == pytest.approx(0.45)
    assert selection.tiers == {"select": [], "discuss": [1, 2], "decline": [0]}


@pytest.mark.parametrize("seed", range(4))
def test_select_items_reports_equal_items_as_tied_under_every_seed(seed):
    selection, _ = select_from_utilities([9] + [0] * 30 + [-9], k=11, seed=seed)
    assert sorted(selection.tied_at_cutoff) == list(range(1, 31))
    assert (selection.tiers["select"], selection.tiers["decline"]) == ([0], [31])
    assert len(selection.selected) == 11
    assert selection.notes[-1].code == "tied_at_cutoff"


def test_select_items_reports_no_tie_when_gap_exceeds_monte_carlo_error():
    selection, _ = select_from_utilities([9, 0.2, 0, -9], k=2)
    assert (selection.selected, selection.tied_at_cutoff) == ([0, 1], [])


def test_select_items_follows_thresholds():
    means = np.linspace(3, -3, 12)
    for thresholds in (0.6, 0.4), (0.99, 0.01):
        selection, posterior = select_from_utilities(means, k=6, thresholds=thresholds)
        probabilities = posterior.top_probabilities(6)
        expected = np.flatnonzero((probabilities < thresholds[0]) & (probabilities > thresholds[1]))
        assert selection.tiers["discuss"] == expected.tolist()


def test_select_items_discusses_close_alternatives_when_no_item_is_probable():
    selection, _ = select_from_utilities(np.linspace(1, -1, 30), k=1)
    assert not selection.tiers["select"]
    assert 2 < len(selection.tiers["discuss"]) < 15


@pytest.mark.parametrize("k", [None, 4])
def test_select_items_matches_enumeration_when_budget_is_given(k):
    costs = np.random.default_rng(1).uniform(1, 9, 10).round(2)
    selection, posterior = select_from_utilities(np.linspace(2, -2, 10), k, costs, 15)
    values = (11 - posterior.mean_ranks()) / 10 if k is None else posterior.top_probabilities(k)
    subsets = np.array(list(product([0, 1], repeat=10)))
    best = subsets[np.where(subsets @ costs <= 15, subsets @ values, -1).argmax()]
    assert sorted(selection.selected) == np.flatnonzero(best).tolist()
    assert selection.total_cost == pytest.approx(best @ costs)


def test_select_items_with_equal_costs_matches_top_k_and_its_ties():
    means = [9] + [0] * 8 + [-9]
    selection, posterior = select_from_utilities(means, costs=[0.1] * 10, budget=0.3)
    assert len(selection.selected) == 3
    assert sorted(selection.tied_at_cutoff) == list(range(1, 9))
    probabilities = {row.item: row.probability for row in selection.rows}
    assert probabilities == pytest.approx(dict(enumerate(posterior.top_probabilities(3))))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "k must be"),
        ({"k": 4}, "from 1 to 3"),
        ({"k": 1, "thresholds": (0.2, 0.8)}, "must not exceed"),
        ({"budget": 1}, "together"),
        ({"budget": 1, "costs": {0: 1, 1: 1}}, "no cost for 2"),
        ({"budget": 1, "costs": [1, -1, 1]}, "the cost of 1"),
        ({"budget": 1, "costs": [2, 2, 2]}, "lowest cost"),
    ],
)
def test_select_items_raises_input_error_when_argument_is_invalid(options, message):
    with pytest.raises(pr.InputError, match=message):
        select_from_utilities([1, 0, -1], **options)


def test_select_items_leaves_unobserved_item_to_discussion():
    profile = pr.Profile.from_orders([list("abcdef")] * 9, list("abcdefg"), unranked="unseen")
    assert "g" in pr.rank(profile, rng=0, draws=200).select_items(1).tiers["discuss"]
