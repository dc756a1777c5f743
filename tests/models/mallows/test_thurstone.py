"""The Thurstone draws of a Mallows fit, against importance sampling and known truths."""

import numpy as np
import pytest

import pyrank as pr
from pyrank._core import utility as core


def test_sampler_matches_rejection_sampling_from_prior():
    # The first ballot is 0 > 1 > 2 with item 1 in its group. The second ties 0 and 2 behind 1.
    rng = np.random.default_rng(0)
    size = 1_000_000
    utilities = rng.normal(size=(size, 3)) / np.sqrt(rng.chisquare(2, (size, 1)))
    gammas = rng.normal(0, np.sqrt(2), size)
    first = rng.normal(utilities + np.outer(gammas, [0, 1, 0]))
    second = rng.normal(0.5 * utilities)
    is_first_accepted = (np.diff(first) < 0).all(axis=1)
    is_accepted = is_first_accepted & (second.argmax(axis=1) == 1)
    values = np.column_stack([utilities - utilities.mean(axis=1, keepdims=True), gammas])

    data = core.ThurstoneData(
        3, 0, [0, 3, 6], [0, 1, 2, 1, 0, 2], [-1, 0, -1, -1, -1, -1], [1, 0, -1, 1, 0, 0], [1, 0.5]
    )
    draws, _ = core.sample_thurstone(data, core.SamplerConfig(2, 0, 1), 40_000, 3)

    def compute_quartiles(sample):
        return np.quantile(sample, [0.25, 0.5, 0.75], axis=0)

    sampled = compute_quartiles(draws)
    assert sampled == pytest.approx(compute_quartiles(values[is_accepted]), abs=0.04)
    # Control: without the second ballot, the posterior differs.
    assert sampled != pytest.approx(compute_quartiles(values[is_first_accepted]), abs=0.1)


@pytest.mark.parametrize("item_count", [25, 80])
def test_unanimous_leader_is_first_when_other_items_are_random(item_count):
    others = np.random.default_rng(0).random((9, item_count - 1)).argsort() + 2
    result = pr.rank(pr.Profile.from_ranks(np.c_[others, np.ones(9)]), rng=0, draws=500)
    assert result.top_probabilities()[-1] > 0.95
    assert result.posterior.top_probabilities()[-1] < 0.7
    assert list(result.to_dict()["params"]) == ["alpha", "beta"]


@pytest.mark.parametrize("judge_count", [7, 200])
def test_intervals_cover_true_ranks_when_panel_is_complete(judge_count):
    rng = np.random.default_rng(0)
    is_covered = []
    for _ in range(12):
        utilities = rng.normal(0, 3 / np.sqrt(judge_count), 12)
        ranks = rng.normal(utilities, 1, (judge_count, 12)).argsort().argsort() + 1
        result = pr.rank(pr.Profile.from_ranks(ranks), rng=0, chains=2, draws=200)
        low, high = result.intervals(0.8).T
        true_ranks = utilities.argsort().argsort() + 1
        is_covered.append((low <= true_ranks) & (true_ranks <= high))
    assert 0.8 <= np.mean(is_covered) <= 0.97
    for axis in 0, 1:
        assert result.rank_probabilities().sum(axis=axis) == pytest.approx(np.ones(12))


def test_result_follows_paper_on_2002_ladies(real_data_directory):
    result = pr.rank(pr.read(real_data_directory / "olympics2002" / "ladies_free.csv"), rng=0)
    assert result.order[:3] == ["Hughes", "Slutskaya", "Kwan"]
    assert result.close_calls()[0].ahead == "Hughes"
    assert result.bias_probability() > 0.95
