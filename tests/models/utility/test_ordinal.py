"""The likelihood and the sampler of orders and pairs, against enumeration and the prior."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import linalg
from support.utility_core import (
    BIAS_PRIOR,
    BIAS_UNIT_COUNT,
    CALIBRATION_DRAW_COUNT,
    Assignment,
    build_entries,
    compute_calibration_p_value,
    compute_max_cdf_error,
    run_chain,
    sample_bias_prior,
    select_biases,
)

import pyrank as pr
from pyrank._core import utility as core
from pyrank.models.config import FitConfig
from pyrank.models.utility.ordinal import OrdinalModel

SIGMA_MEAN = 1.0
GRAPH_SCALE_MEDIAN = 0.3
LOG_GRAPH_SCALE_SD = 2.5
GRAPH_SCALE_COLUMN = -3


@dataclass
class Design(Assignment):
    position_values: tuple[float, ...]
    """The value that a ballot reports for each position. Equal values are ties."""
    is_top_list: bool = False


DESIGNS = {
    "pairs on a ladder": Design(np.arange(7).repeat(5)[:, np.newaxis] + [0, 1], (1, 2)),
    "tied orders on a ladder": Design(np.arange(10)[:, np.newaxis] // 2 + range(4), (1, 1, 3, 4)),
    "top lists": Design(np.tile(range(5), (8, 1)), (1, 2, np.inf, np.inf, np.inf), True),
}


def enumerate_log_probability(predictors, values):
    """Sum Plackett–Luce over the orders that agree with `values`, for each row of `predictors`."""
    probability = 0
    for order in map(list, itertools.permutations(np.flatnonzero(~np.isnan(values)))):
        if np.all(values[order][:-1] <= values[order][1:]):
            weights = np.exp(predictors[:, order[::-1]])
            probability += (weights / weights.cumsum(axis=1)).prod(axis=1)
    return np.log(probability)


def build_model(design, values, count=1):
    ballot_count = len(values)
    data = core.OrdinalData(
        build_entries(design.item_count, design.items, values, design.bias_units, BIAS_UNIT_COUNT),
        np.full(ballot_count, count),
        is_pairwise=values.shape[1] == 2,
        is_top_list=design.is_top_list,
        reliability_units=[],
    )
    # With these criteria the prior follows every graph, whatever the results.
    criteria = core.GraphCriteria(max_eigenvalue=1, max_explained_fraction=1)
    prior = core.OrdinalPrior(SIGMA_MEAN, GRAPH_SCALE_MEDIAN, BIAS_PRIOR, criteria)
    return core.OrdinalModel(data, prior)


def compute_graph_factor(design):
    """Return the slow modes of the comparison graph, each times its prior standard deviation."""
    laplacian = np.zeros((design.item_count, design.item_count))
    for items in design.items:
        laplacian[np.ix_(items, items)] += np.eye(len(items)) - 1 / len(items)
    eigenvalues, vectors = linalg.eigh(laplacian, np.diag(np.diag(laplacian)))
    is_slow = eigenvalues < 0.5
    return np.linalg.qr(vectors[:, is_slow]).Q[:, 1:] * np.sqrt(1 / eigenvalues[is_slow][1:] - 2)


def sample_prior(design, count, rng):
    """Return draws of the sampler's parameters, and of each entry's linear predictor."""
    factor = compute_graph_factor(design)
    sigma = rng.exponential(SIGMA_MEAN, (count, 1))
    # The density of ω is log-normal times an exponential taper, so it is sampled by rejection.
    proposals = rng.lognormal(np.log(GRAPH_SCALE_MEDIAN), LOG_GRAPH_SCALE_SD, 4 * count)
    graph_scale = proposals[proposals < rng.exponential(SIGMA_MEAN, 4 * count)][:count, np.newaxis]
    utilities = sigma * rng.normal(size=(count, design.item_count))
    utilities += graph_scale * rng.normal(size=(count, factor.shape[1])) @ factor.T
    utilities -= utilities.mean(axis=1, keepdims=True)
    biases, bias_spread, gamma = sample_bias_prior(BIAS_UNIT_COUNT, count, rng)
    parameters = np.hstack([utilities, biases, sigma, graph_scale, bias_spread, gamma])
    if factor.size == 0:
        parameters = np.delete(parameters, GRAPH_SCALE_COLUMN, axis=1)
    return parameters, utilities[:, design.items] + select_biases(biases, design.bias_units)


def sample_posterior(model, seed, draw_count):
    draws = run_chain(core.OrdinalSampler(model, core.SamplerConfig(1, seed, 1)), draw_count, 4)
    return draws if model.has_slow_modes else np.delete(draws, GRAPH_SCALE_COLUMN, axis=1)


@pytest.mark.parametrize("unranked", ["unseen", "last"])
@pytest.mark.parametrize("utility_sd", [1, 8])
def test_log_likelihood_matches_enumeration(unranked, utility_sd):
    rng = np.random.default_rng(0)
    item_count, ballot_count = 5, 30
    scores = rng.integers(4, size=(ballot_count, item_count)).astype(float)
    scores[:, 1:][rng.random((ballot_count, item_count - 1)) < 0.4] = np.nan
    ranks = np.where(np.isnan(scores), np.nan, 1 + (scores[:, None] < scores[..., None]).sum(2))
    judge_groups, item_groups = np.arange(ballot_count) % 3, np.arange(item_count) % 3
    profile = pr.Profile.from_ranks(
        ranks, judge_groups=judge_groups, item_groups=item_groups, unranked=unranked
    )
    draws = rng.normal(0, utility_sd, (4, item_count + 1))
    model = OrdinalModel(profile.observations, FitConfig(seed=0))

    if unranked == "last":
        ranks = np.nan_to_num(ranks, nan=np.inf)
    expected = [
        enumerate_log_probability(draws[:, :-1] + draws[:, -1:] * (item_groups == group), values)
        for group, values in zip(judge_groups, ranks, strict=True)
    ]
    actual = model.core.compute_log_likelihood(draws).transpose()
    assert actual == pytest.approx(np.array(expected), abs=1e-3)


def test_log_likelihood_matches_enumeration_when_top_lists_have_missing_items():
    rng = np.random.default_rng(0)
    design = DESIGNS["top lists"]
    values = rng.permuted(np.tile([1, 1, np.inf, np.inf, np.nan], (len(design.items), 1)), axis=1)
    draws = rng.normal(size=(4, design.item_count + BIAS_UNIT_COUNT + 1))
    utilities, deviations, gamma = np.split(draws, [design.item_count, -1], axis=1)
    predictors = utilities[:, design.items] + select_biases(gamma + deviations, design.bias_units)
    expected = np.array(
        list(map(enumerate_log_probability, predictors.swapaxes(0, 1), values, strict=True))
    )
    actual = build_model(design, values).compute_log_likelihood(draws)
    assert actual.transpose() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("utility_sd", [1, 5])
def test_log_likelihood_matches_enumeration_when_tie_requires_quadrature(utility_sd):
    ranks = np.array([1, 1, 1, 1, 1, 1, 7])
    draws = np.random.default_rng(0).normal(0, utility_sd, (20, len(ranks) + 1))
    model = OrdinalModel(pr.Profile.from_ranks([ranks]).observations, FitConfig(seed=0))
    expected = enumerate_log_probability(draws[:, :-1], ranks)
    assert model.core.compute_log_likelihood(draws)[:, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("items", "values"),
    [
        ([[0, 1], [1, 2], [2, 3], [3, 4], [3, 4]], [[1, 2], [1, 2], [2, 1], [1, 2], [1, 2]]),
        ([[0, 1, 2], [1, 2, 3], [0, 1, 3]], [[1, 2, 3], [1, 1, 3], [1, 2, 2]]),
    ],
    ids=["pairs", "orders"],
)
def test_sampler_matches_importance_sampling(items, values):
    design, values = Design(np.array(items), ()), np.array(values, float)
    parameters, predictors = sample_prior(design, 200_000, np.random.default_rng(0))
    log_likelihoods = sum(
        map(enumerate_log_probability, predictors.swapaxes(0, 1), values, strict=True)
    )
    draws = sample_posterior(build_model(design, values), 0, 10_000)
    control = sample_posterior(build_model(design, values, count=2), 0, 2000)
    assert compute_max_cdf_error(draws, parameters, log_likelihoods) < 0.02
    assert compute_max_cdf_error(control, parameters, log_likelihoods) > 0.06


def run_calibration(design, replicate_count, duplicate_count):
    rng = np.random.default_rng(0)
    parameters, predictors = sample_prior(design, replicate_count, rng)
    positions = (-predictors - rng.gumbel(size=predictors.shape)).argsort().argsort()
    draws = [
        sample_posterior(build_model(design, values, duplicate_count), seed, CALIBRATION_DRAW_COUNT)
        for seed, values in enumerate(np.array(design.position_values, float)[positions])
    ]
    return compute_calibration_p_value(parameters, draws)


@pytest.mark.parametrize("name", DESIGNS)
def test_sampler_is_calibrated(name):
    assert run_calibration(DESIGNS[name], 120, duplicate_count=1) > 0.01


@pytest.mark.parametrize("name", DESIGNS)
def test_calibration_fails_when_ballots_are_duplicated(name):
    assert run_calibration(DESIGNS[name], 40, duplicate_count=6) < 0.001
