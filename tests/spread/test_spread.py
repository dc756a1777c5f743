"""`generalized_variance`, against closed forms and Wishart simulation."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special, stats

import pyrank as pr


def sample_groups(sizes, variable_count, seed=0):
    rng = np.random.default_rng(seed)
    return {
        f"g{index}": rng.normal(size=(size, variable_count)) * rng.uniform(0.9, 1.1)
        for index, size in enumerate(sizes)
    }


def sample_log_determinants(sample, draw_count):
    """Return posterior draws of log |Σ|, computed from whole Wishart matrices."""
    degrees_of_freedom = len(sample) - 1
    scatter = np.cov(sample.T) * degrees_of_freedom
    distribution = stats.wishart(degrees_of_freedom, np.linalg.inv(scatter))
    precisions = distribution.rvs(draw_count, random_state=len(sample))
    return -np.linalg.slogdet(precisions).logabsdet


def test_exact_method_matches_f_distribution_when_univariate():
    sizes = np.tile([2, 3, 5, 12, 99, 102, 1000, 10**5, 10**7], 3)
    log_variances = np.random.default_rng(0).normal(size=len(sizes)) * 3 / np.sqrt(sizes)
    log_variances[-9:] += np.linspace(-60, 60, 9)
    variances = np.exp(log_variances)
    spread = pr.generalized_variance(covariances=variances, sizes=sizes)
    expected = special.fdtr(sizes - 1, sizes[:, None] - 1, variances / variances[:, None])
    assert abs(spread.probabilities - expected).max() < 1e-11
    chi_square_quantiles = stats.chi2(sizes[:, None] - 1).ppf([0.95, 0.05])
    expected_intervals = (variances * (sizes - 1))[:, None] / chi_square_quantiles
    assert spread.intervals(0.9) == pytest.approx(expected_intervals)


def test_exact_method_matches_f_distribution_when_bivariate():
    # The product of χ²(n) and χ²(n − 1) is distributed as χ²(2n − 2)² / 4.
    spread = pr.generalized_variance(sample_groups([3, 4, 30, 500], 2))
    degrees_of_freedom = 2 * spread.sizes - 4
    scales = np.exp(spread.log_determinants / 2) * (spread.sizes - 1) / degrees_of_freedom
    scale_ratios = scales / scales[:, None]
    expected = special.fdtr(degrees_of_freedom, degrees_of_freedom[:, None], scale_ratios)
    assert abs(spread.probabilities - expected).max() < 1e-11


@pytest.mark.parametrize(("sizes", "variable_count"), [([4, 6, 20], 3), ([8, 9, 60, 70], 7)])
def test_probabilities_and_intervals_match_wishart_simulation(sizes, variable_count):
    draw_count = 10_000
    tolerance = 4 * 0.5 / np.sqrt(draw_count)
    samples = sample_groups(sizes, variable_count)
    draws = np.array([sample_log_determinants(sample, draw_count) for sample in samples.values()])
    expected = (draws[:, None] < draws).mean(axis=2)
    spread = pr.generalized_variance(samples)
    assert spread.probabilities == pytest.approx(expected + np.eye(len(sizes)) / 2, abs=tolerance)
    assert spread.posterior.pairwise() == pytest.approx(expected, abs=1.5 * tolerance)
    fractions_below = (draws[:, None] < spread.log_intervals(0.8)[..., None]).mean(axis=2)
    assert fractions_below == pytest.approx(np.tile([0.1, 0.9], (len(sizes), 1)), abs=tolerance)


@pytest.mark.parametrize("method", ["weighted", "monte_carlo"])
@pytest.mark.parametrize(
    ("sizes", "variable_count"), [([2, 9], 1), ([5, 6, 8, 30], 4), ([25, 25, 26] * 2, 10)]
)
def test_standard_errors_have_nominal_coverage(method, sizes, variable_count):
    run_count = 200
    samples = sample_groups(sizes, variable_count, seed=1)
    expected = pr.generalized_variance(samples).probabilities
    is_uncertain = np.triu((expected > 0.05) & (expected < 0.95), 1)
    runs = [
        pr.generalized_variance(samples, method=method, draws=1000, rng=seed)
        for seed in range(run_count)
    ]
    z_scores = np.array(
        [(run.probabilities - expected)[is_uncertain] / run.se[is_uncertain] for run in runs]
    )
    assert (abs(z_scores) < 1.96).mean() == pytest.approx(0.95, abs=0.04)
    assert abs(z_scores.mean(axis=0)).max() < 4 / np.sqrt(run_count)
    assert all(600 < run.ess <= 1000 for run in runs)


@pytest.mark.parametrize("method", ["exact", "weighted", "monte_carlo"])
@pytest.mark.parametrize("unit", [1e-40, 1e40, 1e200, np.array([1e40, 1, 1e-40, 3, 1e40])])
def test_generalized_variance_is_invariant_to_units_and_group_order(method, unit):
    samples = sample_groups([6, 9, 40], 5)
    transformed_samples = {label: sample * unit for label, sample in reversed(samples.items())}
    expected = pr.generalized_variance(samples, method=method, draws=500)
    spread = pr.generalized_variance(transformed_samples, method=method, draws=500)
    assert spread.probabilities[::-1, ::-1] == pytest.approx(expected.probabilities, abs=1e-11)
    assert np.array_equal(spread.posterior.rank_draws[..., ::-1], expected.posterior.rank_draws)
    expected_widths = np.diff(expected.log_intervals())
    assert np.diff(spread.log_intervals()[::-1]) == pytest.approx(expected_widths)


def test_pair_is_even_when_scatter_matrices_are_equal():
    sample = sample_groups([9], 3)["g0"]
    spread = pr.generalized_variance([sample, sample[::-1] + 7])
    assert spread.probabilities.tolist() == [[0.5, 0.5], [0.5, 0.5]]
    assert spread.optimal_order().unique is False


def test_data_frames_and_covariances_match_samples():
    sizes = [5, 8, 7]
    samples = sample_groups(sizes, 2)
    expected = pr.generalized_variance(samples).probabilities
    x_values, y_values = np.vstack(list(samples.values())).T
    columns = {"x": x_values, "kind": np.repeat(list(samples), sizes), "y": y_values}
    pandas_frame = pd.DataFrame(columns, index=pd.Index(x_values**2, name="id"))
    polars_frame = pl.DataFrame(columns | {"z": x_values})
    covariances = {label: np.cov(sample.T) for label, sample in samples.items()}
    for spread in (
        pr.generalized_variance(pandas_frame, "kind"),
        pr.generalized_variance(polars_frame, "kind", columns=["y", "x"]),
        pr.generalized_variance(covariances=covariances, sizes={"g2": 7, "g1": 8, "g0": 5}),
    ):
        assert spread.items == ("g0", "g1", "g2")
        assert spread.probabilities == pytest.approx(expected, abs=1e-12)


def test_id_column_is_not_variable():
    table = {"ID": range(6), "group": list("aaabbb"), "x": [1, 2, 4, 1, 5, 9]}
    assert pr.generalized_variance(table, "group").variables == ("x",)


VALID_SAMPLE = sample_groups([6], 3)["g0"]


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (VALID_SAMPLE[:3], "'b' has 3 observations of 3 variables"),
        (VALID_SAMPLE[:, :2], "'b' has 2 variables"),
        (VALID_SAMPLE @ [[1, 0, 0.1], [0, 1, 0.7], [0, 0, 0]], "'b', column 2 is collinear"),
        (VALID_SAMPLE @ [[1, 3, 0], [0, 0, 0], [0, 0, 1]] + 1e12, "'b', column 1 is collinear"),
        (VALID_SAMPLE * [1, 0, 1] + 0.1, "'b', column 1 is constant"),
        (
            np.where(VALID_SAMPLE[4, 1] == VALID_SAMPLE, np.nan, VALID_SAMPLE),
            "'b', row 4, column 1 is missing",
        ),
    ],
)
def test_error_names_group_when_sample_is_invalid(sample, message):
    with pytest.raises(pr.InputError, match=message) as raised:
        pr.generalized_variance({"a": VALID_SAMPLE, "b": sample})
    assert raised.value.fields["item"] == "b"


@pytest.mark.parametrize(
    ("covariance", "size", "message"),
    [
        (np.eye(2), 2, "'b' has 2 observations"),
        ([[1, 1], [1, 1]], 9, "'b' is not positive definite: column 1"),
        ([[1, 2], [2, 1]], 9, "'b' is not positive definite"),
        ([[1, 0.5], [0, 1]], 9, "not symmetric at row 0, column 1"),
        (np.eye(2), None, "size of group 'b'"),
    ],
)
def test_error_names_cause_when_covariance_is_invalid(covariance, size, message):
    with pytest.raises(pr.InputError, match=message):
        pr.generalized_variance(covariances={"a": np.eye(2), "b": covariance}, sizes=[9, size])
