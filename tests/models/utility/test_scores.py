"""The sampler of scores, against importance sampling and simulation from the prior."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest
from scipy import special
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
    sample_half_normal,
    select_biases,
)

from pyrank._core import utility as core

PRIOR = {
    "intercept_scale": 0.5,
    "sigma_scale": 1.0,
    "offset_spread_scale": 0.5,
    "scale_spread_scale": 0.2,
    "noise_scale": 0.7,
    "noise_spread_scale": 0.25,
    "min_noise": 0.3,
}
NOISE_SPREAD_RANGE = 1e-3, 0.5
CENSORING_THRESHOLD = 1.0


@dataclass
class Design(Assignment):
    context_count: int
    component_count: int = 1
    """Each component has equally many consecutive items."""
    has_equal_judges: bool = False

    @property
    def contexts(self):
        return np.arange(self.items.size).reshape(self.items.shape) % self.context_count


class PriorSample(NamedTuple):
    parameters: np.ndarray
    """Draws × the sampler's columns."""
    means: np.ndarray
    """Draws × judges × entries."""
    noises: np.ndarray
    """Draws × judges × 1."""


CONNECTED_ITEMS = (np.arange(6)[:, np.newaxis] + range(5)) % 8
DESIGNS = {
    "connected": Design(CONNECTED_ITEMS, context_count=3),
    "two components": Design(np.repeat([[0, 1, 2], [3, 4, 5]], 3, axis=0), 2, component_count=2),
    "equal judges": Design(CONNECTED_ITEMS, context_count=3, has_equal_judges=True),
}


def sample_prior(design, count, rng):
    def sample_normal(scale, size):
        return scale * rng.normal(size=(count, size))

    judge_count = len(design.items)
    sigma = sample_half_normal(PRIOR["sigma_scale"], count, rng)
    typical_noise = sample_half_normal(PRIOR["noise_scale"], count, rng, PRIOR["min_noise"])
    offset_spread = sample_half_normal(PRIOR["offset_spread_scale"], count, rng)
    context_spread = sample_half_normal(PRIOR["offset_spread_scale"], count, rng)
    scale_spread = sample_half_normal(PRIOR["scale_spread_scale"], count, rng)
    noise_spread = sample_half_normal(PRIOR["noise_spread_scale"], count, rng, *NOISE_SPREAD_RANGE)
    if design.has_equal_judges:
        scale_spread[:], noise_spread[:] = 0, NOISE_SPREAD_RANGE[0]
    shape = (2 * noise_spread) ** -2
    noise_ratios = rng.gamma(shape, 1 / shape, (count, judge_count)) ** -0.5
    noises = typical_noise * noise_ratios
    offsets = sample_normal(offset_spread * noise_ratios, judge_count)
    offsets += sample_normal(PRIOR["intercept_scale"], 1)
    scales = 1 + sample_normal(scale_spread * noise_ratios, judge_count)
    utilities = sample_normal(sigma, design.item_count)
    if design.component_count > 1:
        component_spread = sample_half_normal(PRIOR["offset_spread_scale"], count, rng)
        component_means = sample_normal(component_spread, design.component_count)
        utilities += component_means.repeat(design.item_count // design.component_count, axis=1)
    contexts = sample_normal(context_spread, design.context_count)
    biases, bias_spread, gamma = sample_bias_prior(BIAS_UNIT_COUNT, count, rng)
    means = offsets[..., np.newaxis] + scales[..., np.newaxis] * utilities[:, design.items]
    means += contexts[:, design.contexts] + select_biases(biases, design.bias_units)

    mean_offset, mean_scale, mean_utility, mean_context = (
        values.mean(axis=1, keepdims=True) for values in (offsets, scales, utilities, contexts)
    )
    columns = [mean_context + mean_offset + mean_scale * utilities]
    if not design.has_equal_judges:
        relative_offsets = offsets - mean_offset + (scales - mean_scale) * mean_utility
        columns += [relative_offsets, scales / mean_scale, noises]
    columns += [biases, contexts - mean_context, sigma * abs(mean_scale)]
    columns += [typical_noise, offset_spread, scale_spread, noise_spread, bias_spread, gamma]
    return PriorSample(np.hstack(columns), means, noises[..., np.newaxis])


def sample_posterior(design, values, censoring, seed, draw_count):
    data = core.ScoreData(
        build_entries(design.item_count, design.items, values, design.bias_units, BIAS_UNIT_COUNT),
        censoring.ravel(),
        design.contexts.ravel(),
    )
    prior = PRIOR | {"scale_spread_scale": 0.0} if design.has_equal_judges else PRIOR
    model = core.ScoreModel(data, core.ScorePrior(**prior, bias=BIAS_PRIOR))
    sampler = core.ScoreSampler(
        model, core.SamplerConfig(1, seed, 1), records_judges=not design.has_equal_judges
    )
    return run_chain(sampler, draw_count, thinning=8)


def compute_log_likelihood(sample, values, censoring):
    likelihoods = 0
    for weight, sd in zip(core.NOISE_PROBABILITIES, core.NOISE_STANDARD_DEVIATIONS, strict=True):
        scales = sd * sample.noises
        residuals = (sample.means - values) / scales
        densities = np.exp(-(residuals**2) / 2) / scales
        likelihoods += weight * np.where(censoring, special.ndtr(censoring * residuals), densities)
    return np.log(likelihoods + np.finfo(float).tiny).sum(axis=(1, 2))


def test_sampler_matches_importance_sampling():
    design = Design(np.array([[0, 1], [0, 2], [1, 2]]), context_count=2)
    values = np.array([[1, 0.3], [1, -0.4], [-0.2, -1]])
    censoring = np.trunc(values).astype(int)
    sample = sample_prior(design, 300_000, np.random.default_rng(0))
    log_likelihoods = compute_log_likelihood(sample, values, censoring)
    draws = sample_posterior(design, values, censoring, 0, 5000)
    control = sample_posterior(design, values, np.zeros_like(censoring), 0, 2000)
    # The importance weights have an ESS of about 2,000, which determines the tolerance.
    assert compute_max_cdf_error(draws, sample.parameters, log_likelihoods) < 0.045
    assert compute_max_cdf_error(control, sample.parameters, log_likelihoods) > 0.1


def run_calibration(design, replicate_count, reports_censoring):
    rng = np.random.default_rng(0)
    sample = sample_prior(design, replicate_count, rng)
    sds = rng.choice(core.NOISE_STANDARD_DEVIATIONS, sample.means.shape, p=core.NOISE_PROBABILITIES)
    scores = rng.normal(sample.means, sds * sample.noises)
    # The last judge is never censored, so that outliers remain.
    thresholds = np.full((len(design.items), 1), CENSORING_THRESHOLD)
    thresholds[-1] = np.inf
    values = np.clip(scores, -thresholds, thresholds)
    censoring = np.sign(scores - values).astype(int)
    if not reports_censoring:
        censoring[:] = 0
    draws = [
        sample_posterior(design, values[seed], censoring[seed], seed, CALIBRATION_DRAW_COUNT)
        for seed in range(replicate_count)
    ]
    is_free = np.ptp(sample.parameters, axis=0) > 0
    return compute_calibration_p_value(sample.parameters[:, is_free], np.array(draws)[..., is_free])


@pytest.mark.parametrize("name", DESIGNS)
def test_sampler_is_calibrated(name):
    assert run_calibration(DESIGNS[name], 300, reports_censoring=True) > 0.01


def test_calibration_fails_when_censoring_is_ignored():
    assert run_calibration(DESIGNS["connected"], 100, reports_censoring=False) < 0.001
