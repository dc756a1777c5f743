"""Inputs for the utility family's core, and the statistics that test its samplers."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from pyrank._core import utility as core

NO_INDEX = -1
BIAS_UNIT_COUNT = 2
GAMMA_SD = 1.0
BIAS_SPREAD_SCALE = 0.5
BIAS_PRIOR = core.BiasPrior(GAMMA_SD, -10, 10, BIAS_SPREAD_SCALE)
CALIBRATION_DRAW_COUNT = 19
_CALIBRATION_BIN_COUNT = 5


@dataclass
class Assignment:
    items: np.ndarray
    """A row of item indices for each ballot or judge."""

    @property
    def item_count(self):
        return self.items.max() + 1

    @property
    def bias_units(self):
        units = np.arange(len(self.items))[:, np.newaxis] % BIAS_UNIT_COUNT
        return np.where(self.items % 3 == units, units, NO_INDEX)


def build_entries(item_count, items, values, bias_units, bias_unit_count):
    """Return the core's entries, from tables that have a row for each ballot or judge."""
    row_count, row_size = np.shape(items)
    offsets = np.arange(row_count + 1) * row_size
    columns = map(np.ravel, (items, bias_units, values))
    return core.Entries(item_count, bias_unit_count, offsets, *columns, np.empty((0, 0)), [])


def run_chain(sampler, draw_count, thinning):
    """Return draws × parameters."""
    return sampler.run(draw_count, thinning, lambda fraction: None)[1].astype(float)


def sample_half_normal(scale, count, rng, minimum=0.0, maximum=np.inf):
    """Return a column of draws that are truncated to `minimum` and `maximum`."""
    quantiles = rng.uniform(*special.ndtr([minimum / scale, maximum / scale]), (count, 1))
    return scale * special.ndtri(quantiles)


def sample_bias_prior(bias_unit_count, count, rng):
    """Return γ + δ of each bias unit, the standard deviation of δ, and γ."""
    gamma = rng.normal(0, GAMMA_SD, (count, 1))
    spread = sample_half_normal(BIAS_SPREAD_SCALE, count, rng)
    return gamma + spread * rng.normal(size=(count, bias_unit_count)), spread, gamma


def select_biases(biases, bias_units):
    """Return the bias of each entry, for each row of `biases`."""
    return np.where(bias_units == NO_INDEX, 0, biases[:, bias_units])


def compute_calibration_p_value(true_values, draws):
    """Test that each parameter's rank among its draws is uniform, with Bonferroni's correction.

    `true_values` is replicates × parameters, and `draws` is replicates × draws × parameters.
    """
    ranks = (np.asarray(draws) < true_values[:, np.newaxis]).sum(axis=1)
    bins = ranks * _CALIBRATION_BIN_COUNT // (CALIBRATION_DRAW_COUNT + 1)
    histograms = [np.bincount(column, minlength=_CALIBRATION_BIN_COUNT) for column in bins.T]
    return stats.chisquare(histograms, axis=1).pvalue.min() * len(histograms)


def compute_max_cdf_error(draws, prior_draws, log_likelihoods):
    """Return the largest error at the deciles 1, 5 and 9 of `draws`, by importance sampling."""
    levels = np.array([0.1, 0.5, 0.9])
    weights = special.softmax(log_likelihoods)
    probabilities = [weights @ (prior_draws < row) for row in np.quantile(draws, levels, axis=0)]
    return abs(probabilities - levels[:, np.newaxis]).max()
