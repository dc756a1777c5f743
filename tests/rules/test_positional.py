"""Borda's rule, the median rank and reciprocal rank fusion."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import rankdata
from support.rules import build_profile

import pyrank as pr


def test_positional_rules_match_definitions():
    rng = np.random.default_rng(1)
    for ballot_count in range(1, 40):
        profile = pr.Profile.from_ranks(rng.integers(1, 6, (ballot_count, 6)))
        midranks = rankdata(profile.ranks, axis=1)
        assert list(pr.rules.borda(profile).ranks) == list(rankdata(midranks.sum(axis=0), "min"))
        assert list(pr.rules.median_rank(profile).scores) == list(np.median(midranks, axis=0))

        fusion_scores = [
            sum(Fraction(1, 2 + int(rank)) for rank in item_ranks) for item_ranks in profile.ranks.T
        ]
        expected = [1 + sum(other > score for other in fusion_scores) for score in fusion_scores]
        assert list(pr.rules.reciprocal_rank_fusion(profile, k=2).ranks) == expected


def test_median_rank_treats_count_as_repeated_ballots_when_ballots_are_many_and_partial():
    rng = np.random.default_rng(5)
    ranks = np.where(rng.random((4, 6)) < 0.3, np.nan, rng.integers(1, 5, (4, 6)))
    weighted_profile = pr.Profile.from_ranks(ranks, counts=[9] * 4, unranked="unseen")
    repeated_profile = pr.Profile.from_ranks(ranks.repeat(9, axis=0), unranked="unseen")
    expected = pr.rules.median_rank(weighted_profile).scores
    assert pr.rules.median_rank(repeated_profile).scores == pytest.approx(expected)


@pytest.mark.parametrize("unranked", ["unseen", "last"])
def test_reciprocal_rank_fusion_scores_omitted_item_zero(unranked):
    ranking = pr.rules.reciprocal_rank_fusion(build_profile("ABZ", "CDZ", unranked=unranked))
    assert str(ranking) == "Z > A = C > B = D"
    assert ranking.scores.max() == pytest.approx(2 / 63)
    assert any("seen unequally" in note for note in ranking.notes) == (unranked == "unseen")
