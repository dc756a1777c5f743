"""`Posterior`: its constructors, summaries and diagnostics."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from scipy import signal, stats

import pyrank as pr

VALUES = np.random.default_rng(0).normal(size=(4, 501, 5)) + np.array([0, 2, 0.5, 9, 1])


def build_two_item_posterior(is_first_ahead):
    """Build from chains × draws that indicate whether item "a" is ahead of item "b"."""
    indicators = np.asarray(is_first_ahead, int)
    return pr.Posterior("ab", np.stack([2 - indicators, 1 + indicators], axis=-1))


def simulate_autoregression(shape, rho, seed=0):
    return signal.lfilter([1], [1, -rho], np.random.default_rng(seed).normal(size=shape))


def test_probabilities_match_frequencies_in_draws():
    posterior = pr.Posterior.from_draws(VALUES)
    values = VALUES.reshape(-1, 5)
    ranks = stats.rankdata(-values, axis=1)
    assert np.array_equal(posterior.rank_draws.reshape(-1, 5), ranks)
    assert posterior.pairwise() == pytest.approx((values[:, :, None] > values[:, None]).mean(0))
    assert posterior.rank_probabilities() == pytest.approx(
        (ranks[..., None] == range(1, 6)).mean(0)
    )
    assert posterior.top_probabilities(2) == pytest.approx((ranks <= 2).mean(0))
    assert posterior.mean_ranks() == pytest.approx(ranks.mean(0))
    quantiles = np.quantile(ranks, [0.1, 0.9], axis=0, method="inverted_cdf")
    assert np.array_equal(posterior.intervals(0.8), quantiles.T)


def test_intervals_exclude_at_most_tail_probability():
    assert build_two_item_posterior([[1] * 95 + [0] * 5]).intervals(0.9).tolist() == [
        [1, 1],
        [2, 2],
    ]
    assert build_two_item_posterior([[1] * 94 + [0] * 6]).intervals(0.9).tolist() == [
        [1, 2],
        [1, 2],
    ]
    assert build_two_item_posterior([[1] * 99 + [0]]).intervals(1).tolist() == [[1, 2], [1, 2]]


def test_summary_reports_scalar_vector_and_fixed_parameters():
    params = {"beta": np.full((4, 501), 0.1), "gamma": VALUES[..., 2], "vector": VALUES[..., :2]}
    posterior = pr.Posterior(None, pr.Posterior.from_draws(VALUES).rank_draws, params)
    summary = json.loads(json.dumps(posterior.summary()))
    assert summary["beta"] == {"mean": 0.1, "sd": 0, "interval": [0.1, 0.1]}
    assert summary["gamma"]["interval"] == pytest.approx(stats.norm(0.5).interval(0.9), abs=0.15)
    assert summary["vector"]["mean"] == pytest.approx([0, 2], abs=0.1)
    assert posterior.probability_positive("gamma") == pytest.approx(stats.norm.cdf(0.5), abs=0.04)
    varying = {
        "gamma",
        "vector[0]",
        "vector[1]",
        "rank of 0",
        "rank of 1",
        "rank of 2",
        "rank of 4",
    }
    assert set(posterior.diagnostics().rhat) == varying


def test_diagnostics_match_arviz():
    chains = simulate_autoregression((3, 4, 301), 0.8) * np.array([1, 1, 1, 3])[:, None]
    ranks = pr.Posterior.from_draws(np.moveaxis(chains, 0, -1)).rank_draws
    diagnostics = pr.Posterior(None, ranks, {"alpha": chains[0]}).diagnostics()
    for name, draws in {"alpha": chains[0], "rank of 1": ranks[..., 1]}.items():
        assert diagnostics.rhat[name] == pytest.approx(array_stats.rhat(draws))
        assert diagnostics.ess[name] == pytest.approx(array_stats.ess(draws))
    assert (diagnostics.worst_rhat_of, diagnostics.converged) == ("alpha", False)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("is_first_ahead", "converged"),
    [
        (np.ones((4, 500)), True),
        (np.arange(2000).reshape(4, 500) == 700, True),
        (np.random.default_rng(0).permutation(2000).reshape(4, 500) < 1000, True),
        (np.arange(2000).reshape(4, 500) < 1000, False),
        (np.arange(2000).reshape(4, 500) < 500, False),
        (np.arange(2000).reshape(1, 2000) < 1000, False),
        (np.arange(2000).reshape(1000, 2) % 2, False),
    ],
    ids=["constant", "one change", "independent", "two modes", "one outlier", "drift", "too short"],
)
def test_diagnostics_are_valid_when_ranks_rarely_change(is_first_ahead, converged):
    diagnostics = build_two_item_posterior(is_first_ahead).diagnostics()
    assert diagnostics.converged is converged
    assert not np.isnan([diagnostics.worst_rhat, diagnostics.least_ess]).any()


def test_expected_loss_standard_error_includes_autocorrelation():
    runs = simulate_autoregression((100, 2, 1000), 0.9) > 0
    estimates = [build_two_item_posterior(run).expected_loss([1, 2]) for run in runs]
    assert np.mean([estimate.se for estimate in estimates]) == pytest.approx(
        np.std(estimates), rel=0.2
    )
    assert np.std(estimates) > 2 / np.sqrt(2000)  # twice what independent draws would give
    assert pickle.loads(pickle.dumps(estimates[0])).se == estimates[0].se


def test_from_draws_accepts_frames_mappings_and_xarray():
    expected = pr.Posterior.from_draws(VALUES).rank_draws
    labels = list("abcde")
    columns = dict(zip(labels, VALUES.reshape(-1, 5).T, strict=True))
    stan = {"lp__": columns["a"], ".chain": np.repeat(range(4), 501), **columns}
    variable = xr.DataArray(VALUES, {"school": labels}, ("chain", "draw", "school"))
    for container in (pd.DataFrame(stan), pl.DataFrame(stan), pa.table(stan), stan, variable.T):
        posterior = pr.Posterior.from_draws(container)
        assert posterior.items == tuple(labels)
        assert np.array_equal(posterior.rank_draws, expected)
    stacked = pr.Posterior.from_draws(variable.stack(sample=("chain", "draw")), items=["d", "a"])
    assert (stacked.items, stacked.pairwise()[0, 1]) == (("d", "a"), 1)
    reversed_posterior = pr.Posterior.from_draws(VALUES, higher_is_better=False)
    assert np.array_equal(reversed_posterior.rank_draws, 6 - expected)


def test_from_draws_breaks_ties_independently_of_column_order():
    posterior = pr.Posterior.from_draws(np.zeros((4000, 3)), "abc")
    assert posterior.rank_probabilities() == pytest.approx(np.full((3, 3), 1 / 3), abs=0.03)
    assert "random order" in posterior.notes[0]
    reordered = pr.Posterior.from_draws(np.zeros((4000, 3)), "cba")
    assert np.array_equal(reordered.rank_draws[..., ::-1], posterior.rank_draws)


def test_table_sorts_by_mean_rank_and_escapes_formulas():
    table = pr.Posterior.from_draws(VALUES, ["a", "b", "c", "=1+1", "e"]).table(top=2)
    assert list(table.to_frame()["item"]) == ["=1+1", "b", "e", "c", "a"]
    assert table.to_csv().splitlines()[1] == "'=1+1,1.0,1,1,1.0,1.0"


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        (lambda: pr.Posterior(None, [[[1, 2], [2, 2]]]), "draw 1 is not"),
        (lambda: pr.Posterior(None, [[[1, 2 + 2**16]]]), "draw 0 is not"),
        (lambda: pr.Posterior(None, [[1, 2]]), "chains × draws × items"),
        (lambda: pr.Posterior(None, [[[1, 2]]], {"alpha": [1, 2]}), "alpha"),
        (lambda: pr.Posterior.from_draws([[1, np.nan]], "ab"), "no value for 'b'"),
        (lambda: pr.Posterior.from_draws([1, 2]), "draws × items"),
        (lambda: pr.Posterior.from_draws({"a": [1], "b": ["x"]}), "draws of 'b'"),
        (lambda: pr.Posterior.from_draws(np.zeros((1, 30_001))), "30,000"),
        (lambda: build_two_item_posterior([[1]]).intervals(90), "level"),
        (lambda: build_two_item_posterior([[1]]).optimal_order("kemeny"), "must be a Loss"),
        (lambda: build_two_item_posterior([[1]]).optimal_order(time_limit=-1), "time_limit"),
        (lambda: build_two_item_posterior([[1]]).probability_positive(), "no 'gamma'"),
        (lambda: pr.Posterior(None, [[[1, 2]]], model="elo"), "unknown model 'elo'"),
        (lambda: build_two_item_posterior([[1]]).refit(None), "requires a fitted model"),
    ],
)
def test_posterior_error_names_invalid_argument(call, pattern):
    with pytest.raises(pr.InputError, match=pattern):
        call()
