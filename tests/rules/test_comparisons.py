"""The rules that take head-to-head results."""

import numpy as np
import pytest

import pyrank as pr

PAIRWISE_RULES = [pr.rules.copeland, pr.rules.schulze, pr.rules.ranked_pairs, pr.rules.kemeny]


@pytest.mark.parametrize("rule", PAIRWISE_RULES)
def test_rule_on_comparisons_matches_ballots_of_two_items(rule):
    rng = np.random.default_rng(0)
    pairs = [rng.choice(6, 2, replace=False).tolist() for _ in range(80)]
    counts = rng.integers(1, 9, 80)
    expected = rule(pr.Profile.from_orders(pairs, range(7), counts=counts, unranked="unseen"))
    ranking = rule(pr.Comparisons.from_pairs(pairs, range(7), weights=counts / 4))
    assert ranking.ranks.tolist() == expected.ranks.tolist()


def test_copeland_ties_weights_that_differ_by_rounding():
    comparisons = pr.Comparisons.from_pairs([(0, 1), (0, 1), (1, 0)], weights=[0.1, 0.2, 0.3])
    assert pr.rules.copeland(comparisons).ranks.tolist() == [1, 1]


def test_positional_rule_error_names_pairwise_rules():
    with pytest.raises(pr.InputError, match="schulze"):
        pr.rules.borda(pr.Comparisons.from_pairs([("a", "b")]))
