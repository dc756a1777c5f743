"""The maximum likelihood rule. `test_pref_voting.py` cross-checks Kemeny's rule."""

import itertools

import numpy as np
import pytest
from support.rules import build_profile, collect_optimal_ranks

import pyrank as pr


def compute_reference_cost(true_ranks, ballot_ranks, alpha, beta):
    """Sum the log-odds of the pairs that one ballot reverses."""
    observed_items = np.flatnonzero(~np.isnan(ballot_ranks))
    positions = [np.sum(true_ranks[observed_items] < rank) for rank in true_ranks]
    return sum(
        alpha + beta * (positions[behind] - positions[ahead] - 1)
        for ahead, behind in itertools.permutations(observed_items, 2)
        if true_ranks[ahead] < true_ranks[behind] and ballot_ranks[ahead] > ballot_ranks[behind]
    )


@pytest.mark.parametrize(("alpha", "beta"), [(0.5, 0), (0.7, 0.3), (0.1, 1.1)])
def test_maximum_likelihood_matches_enumeration(alpha, beta):
    candidates = np.array(list(itertools.permutations(range(1, 5))))
    rng = np.random.default_rng(0)
    for case_index in range(20):
        complete_profile = pr.Profile.from_ranks(rng.random((4, 4)).argsort() + 1)
        partial_ranks = complete_profile.ranks.copy()
        partial_ranks[0, case_index % 4] = np.nan
        partial_profile = pr.Profile.from_ranks(partial_ranks, unranked="unseen")
        for profile in (complete_profile, partial_profile):
            costs = [
                sum(compute_reference_cost(ranks, ballot, alpha, beta) for ballot in profile.ranks)
                for ranks in candidates
            ]
            expected = set(map(tuple, candidates[np.isclose(costs, min(costs))]))
            ranking = pr.rules.maximum_likelihood(profile, alpha, beta)
            assert collect_optimal_ranks(ranking) == expected
            assert ranking.value == pytest.approx(min(costs))


def test_maximum_likelihood_estimates_omitted_parameters():
    profile = build_profile("ABC", "BCA", counts=[60, 40])
    assert pr.rules.maximum_likelihood(profile, beta=0).order == list("ABC")
    assert pr.rules.maximum_likelihood(profile).order == list("BAC")
