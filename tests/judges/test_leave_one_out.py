"""The influence of each judge."""

import numpy as np
import pytest

import pyrank as pr


def test_influence_refits_without_each_judge():
    profile = pr.Profile.from_orders([["a", "b", "c"], ["b", "a", "c"]], counts=[2, 2])
    table = pr.rank(profile, rng=0).influence()
    assert table["first"] == ["b", "a"]
    assert sorted(table["pairs_reversed"]) == [0, 1]


def test_influence_raises_input_error_when_there_is_one_judge():
    posterior = pr.fit(pr.Profile.from_ranks([[1, 2]]), draws=5)
    with pytest.raises(pr.InputError, match="at least 2 judges; the profile has 1"):
        pr.judges.influence(posterior)


def test_influence_shows_one_decisive_vote_in_2002_pairs_event(real_data_directory):
    profile = pr.read(real_data_directory / "olympics2002" / "pairs_free.csv")
    result = pr.rank(profile, beta=0, draws=500, rng=0)
    voted_for_winner = profile.ranks[:, result.ranking.indices[0]] == 1
    probabilities = np.array(result.influence()["p_first"])
    assert voted_for_winner.sum() == 5
    assert probabilities[voted_for_winner].max() < 0.7 < probabilities[~voted_for_winner].min()
