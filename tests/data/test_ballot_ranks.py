"""The entry-based ranks, against the dense matrices."""

import numpy as np
import pytest

import pyrank as pr
from pyrank.arrays import compute_centered_midranks
from pyrank.data.ballot_ranks import RankedEntries, build_rank_matrix
from pyrank.models.bias_identifiability import find_bias_informative_ballots


@pytest.mark.parametrize("unranked", ["last", "unseen"])
def test_entries_and_columns_match_dense_matrices(unranked):
    rng = np.random.default_rng(0)
    scores = np.where(rng.random((30, 6)) < 0.6, rng.integers(4, size=(30, 6)), np.nan)
    scores[:, 0] = 2
    groups = {"judge_groups": list("xyw") * 10, "item_groups": list("xxyyzz")}
    profile = pr.Profile.from_scores(scores, items=list("fbcade"), unranked=unranked, **groups)
    observations, ranks = profile.observations, profile.ranks
    np.testing.assert_equal(build_rank_matrix(observations, np.array([4, 1])), ranks[:, [4, 1]])

    entries = RankedEntries.from_observations(observations)
    cells = entries.ballot_indices, entries.item_indices
    midranks = np.full(ranks.shape, np.nan)
    midranks[cells] = entries.centered_midranks
    np.testing.assert_equal(midranks, compute_centered_midranks(ranks))
    np.testing.assert_equal(entries.is_in_group, profile.own[cells])

    expected = (profile.own & (ranks > 0)).any(axis=1) & (~profile.own & (ranks > 0)).any(axis=1)
    np.testing.assert_equal(find_bias_informative_ballots(observations), expected)
