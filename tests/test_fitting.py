"""The arguments, reproducibility and cancellation of `fit`."""

import _thread
import threading

import numpy as np
import pytest

import pyrank as pr


def test_fit_is_invariant_to_thread_count_and_input_order():
    ranks = pr.VoteModel(0.6, 0.1, 0.5).sample(range(1, 13), 6, rng=0).ranks.clip(max=10)

    def fit_permuted(judge_indices, item_indices, n_jobs):
        profile = pr.Profile.from_ranks(
            ranks[np.ix_(judge_indices, item_indices)],
            items=[f"item {index}" for index in item_indices],
            judge_groups=judge_indices % 3,
            item_groups=item_indices % 4,
        )
        posterior = pr.fit(profile, rng=7, draws=100, n_jobs=n_jobs)
        rank_draws = posterior.rank_draws[:, :, np.argsort(item_indices)]
        return rank_draws.tolist(), posterior.params["gamma"].tolist()

    rng = np.random.default_rng(0)
    expected = fit_permuted(np.arange(6), np.arange(12), n_jobs=1)
    assert fit_permuted(rng.permutation(6), rng.permutation(12), n_jobs=3) == expected


def test_fit_treats_count_as_repeated_ballots():
    ranks = [[1, 2, 2, 4], [2, 1, 4, 3]]
    counted = pr.fit(pr.Profile.from_ranks(ranks, counts=[3, 1]), rng=0, draws=50)
    repeated = pr.fit(pr.Profile.from_ranks(np.repeat(ranks, [3, 1], axis=0)), rng=0, draws=50)
    assert (counted.rank_draws == repeated.rank_draws).all()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_fit_stops_on_keyboard_interrupt(n_jobs):
    profile = pr.VoteModel(0.1).sample(
        range(1, 41), 200, 0, judge_groups=[0] * 200, item_groups=range(40)
    )
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        pr.fit(profile, draws=200_000, n_jobs=n_jobs)


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"alpha": -1}, "alpha"),
        ({"chains": 0}, "chains"),
        ({"draws": 10**12}, "draws"),
        ({"prior": "flat"}, r"Prior.flat\(\)"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"rng": -1}, "rng"),
    ],
)
def test_fit_error_names_invalid_parameter(options, pattern):
    with pytest.raises(pr.InputError, match=pattern) as raised:
        pr.fit(pr.Profile.from_ranks([[1, 2]]), **options)
    assert raised.value.fields["parameter"] in options


def test_fit_raises_input_error_when_data_have_another_type():
    with pytest.raises(pr.InputError, match="Profile or Comparisons, not list"):
        pr.fit([[1, 2]])
