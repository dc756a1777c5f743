import numpy as np
import pytest
from scipy.special import expit

import pyrank as pr
from pyrank.models.utility import pair_approximation


def simulate_battles(row_count, rows=slice(None)):
    """Return battles between 10 items on a ladder, with groups, sides, weights and a covariate."""
    rng = np.random.default_rng(0)
    firsts, judges = rng.integers(10, size=(2, row_count))
    seconds = firsts + rng.choice([-2, -1, 1, 2], row_count)
    seconds = np.where((seconds < 0) | (seconds > 9), 2 * firsts - seconds, seconds)
    judges %= 2
    lengths = firsts - seconds + rng.normal(size=row_count)
    group_differences = (firsts % 2 == judges).astype(int) - (seconds % 2 == judges)
    log_odds = 0.3 * (firsts - seconds) + 0.4 * lengths + 0.5 * group_differences + 0.2
    return pr.Comparisons.from_pairs(
        np.c_[firsts, seconds][rows],
        outcomes=1.0 * (rng.random(row_count) < expit(log_odds))[rows],
        first=[True] * row_count,
        weights=rng.uniform(0.5, 1.5, row_count)[rows],
        covariates={"length": lengths[rows]},
        judges=judges[rows],
        judge_groups={0: 0, 1: 1},
        item_groups=np.arange(10) % 2,
    )


def is_approximate(posterior):
    return pair_approximation.APPROXIMATION_NOTE in posterior.notes


@pytest.fixture
def low_threshold(monkeypatch):
    return lambda: monkeypatch.setattr(pair_approximation, "MIN_ROWS_WITH_COVARIATES", 1)


@pytest.mark.parametrize("options", [{}, {"gamma": 1.5}])
def test_approximation_matches_sampler(low_threshold, options):
    battles = simulate_battles(3000)
    exact = pr.fit(battles, rng=0, draws=700, **options)
    low_threshold()
    approximate = pr.fit(battles, rng=0, draws=700, **options)
    assert is_approximate(approximate)
    assert not is_approximate(exact)
    for name, expected in exact.params.items():
        deviations = expected.std(axis=(0, 1))
        draws = approximate.params[name]
        assert (abs((draws - expected).mean(axis=(0, 1))) <= 0.2 * deviations).all(), name
        np.testing.assert_allclose(draws.std(axis=(0, 1)), deviations, rtol=0.15, err_msg=name)


def test_approximation_is_invariant_to_row_order_and_thread_count(low_threshold):
    low_threshold()
    expected = pr.fit(simulate_battles(3000), rng=0, draws=20, n_jobs=1)
    posterior = pr.fit(simulate_battles(3000, slice(None, None, -1)), rng=0, draws=20, n_jobs=2)
    np.testing.assert_array_equal(posterior.params["merit"], expected.params["merit"])


def test_fit_samples_exact_likelihood_when_items_have_few_comparisons(low_threshold):
    low_threshold()
    assert not is_approximate(pr.fit(simulate_battles(150), rng=0, draws=20))
