"""`calibrate_fit`: the one set of draws from which a result computes its figures."""

from dataclasses import replace

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.label_encoding import rank_labels
from pyrank.decision.rank_draws import convert_to_rank_draws
from pyrank.models.base import FittedModel
from pyrank.models.calibration.cluster_noise import MAX_DENSE_COEFFICIENTS, ClusterNoise
from pyrank.models.calibration.cluster_sums import BallotDerivatives
from pyrank.models.calibration.factors import describe_population, find_factors, is_single_cluster
from pyrank.models.config import FitConfig
from pyrank.models.draws import Draws
from pyrank.models.linearization import EntryDerivatives, quantize_columns
from pyrank.models.utility.design import Design
from pyrank.models.utility.estimates import has_common_unit

_RANDOM_STREAM = 1
_MIN_LEVEL_SD_RATIO = 1e-3  # Less is the rounding error of centered merits.
_MIN_VOTES_TO_CHECK_VARIANCE = 10  # of a typical item


def calibrate_fit(fit: FittedModel, thread_count: int = 1) -> FittedModel:
    """Return `fit` with draws that generalize to other judges, contexts and juries.

    Its only note says what they generalize over. Draws that need no change are not copied.
    """
    observations = fit.observations
    config = FitConfig.from_settings(fit.settings)
    linearization = fit.family.linearize(fit, thread_count)
    draws = linearization.draws
    checks_single_votes = (
        linearization.is_ballot_variance_assumed
        and len(fit.items) <= MAX_DENSE_COEFFICIENTS
        and np.median(observations.item_vote_counts) >= _MIN_VOTES_TO_CHECK_VARIANCE
    )
    factors = find_factors(observations, bool(checks_single_votes))
    rng = np.random.default_rng([config.seed, _RANDOM_STREAM])
    if len(fit.items) > 1 and (factors or is_single_cluster(observations)):
        coefficients = _Coefficients(fit, draws, config)
        if is_single_cluster(observations):
            noise, factors = coefficients.sample_uninformative_noise(rng), []
        else:
            derivatives = BallotDerivatives(
                observations,
                coefficients.standardize_effects(linearization.compute_derivatives()),
                coefficients.item_numbers,
                coefficients.in_group_columns,
            )
            sampler = ClusterNoise(
                coefficients.deviations, linearization.inverse_hessian, len(fit.items), rng
            )
            noise, factors = sampler.sample(derivatives, factors)
        if noise.any():
            draws = coefficients.add_noise(noise, rng)
    return replace(fit, draws=draws, notes=(describe_population(observations, factors),))


class _Coefficients:
    """The merits in label order, γ, each bias unit's deviation from γ, and the other effects.

    Attributes
    ----------
    deviations : ndarray
        Draws × coefficients, less their means. The merits of each draw are also centered.
    in_group_columns : dict of str to ndarray
        For "gamma" and "bias", if they are estimated: each ballot's column within that block.
    """

    def __init__(self, fit: FittedModel, draws: Draws, config: FitConfig) -> None:
        self._draws = draws
        self._seed = config.seed
        self._is_pairwise = fit.observations.kind == "pairs"
        self._effect_scales = np.ones(len(fit.axis_labels["effect"]))
        params, observations = draws.params, fit.observations
        self.item_numbers = rank_labels(fit.items)
        self.in_group_columns: dict[str, IntArray] = {}
        # The column of each value of a parameter, within its block.
        self._columns = {"merit": self.item_numbers}
        merits = params["merit"]
        levels = merits.mean(axis=2, keepdims=True)
        is_level_sampled = levels.std() > _MIN_LEVEL_SD_RATIO * merits[..., 0].std()
        self._has_free_level = is_level_sampled and has_common_unit(observations)
        # In standard units the level is fixed by definition, whatever the model's intercept.
        self._level_errors = 0.0 if self._has_free_level else levels - levels.mean()
        blocks = {"merit": merits - levels}
        if np.ptp(params.get("gamma", 0)) > 0:
            self._columns["gamma"] = np.zeros(1, np.int64)
            blocks["gamma"] = params["gamma"][..., None]
            self.in_group_columns["gamma"] = np.zeros(observations.ballot_count, np.int64)
        if "bias" in params:
            self._columns["bias"] = units = Design(observations, config).judge_bias_units
            blocks["bias"] = params["bias"] - blocks.get("gamma", 0)
            self.in_group_columns["bias"] = units[observations.judge_indices]
        if "effects" in params:
            self._columns["effects"] = np.arange(params["effects"].shape[2])
            blocks["effects"] = params["effects"]
        sorted_blocks = [
            block[..., np.unique(self._columns[name], return_index=True)[1]]
            for name, block in blocks.items()
        ]
        values = np.concatenate(sorted_blocks, axis=2, dtype=merits.dtype)
        self.deviations = values.reshape(draws.ranks.draw_count, -1)
        self._means = self.deviations.mean(axis=0, dtype=float)
        self.deviations -= self._means

    def standardize_effects(self, entries: EntryDerivatives) -> EntryDerivatives:
        """Rescale `deviations` and `entries` to covariates with a standard deviation of 1.

        An effect borrows the items' variance between clusters, which must not depend on its unit.
        """
        if entries.covariates is None:
            return entries
        square_sums = np.einsum("ij,ij->j", entries.covariates, entries.covariates)
        scales = np.sqrt(square_sums / len(entries.covariates))
        if self._is_pairwise:
            scales *= 2  # Each entry has half of the difference.
        self._effect_scales = quantize_columns(scales, scales)
        self.deviations[:, -len(scales) :] *= self._effect_scales
        return entries._replace(covariates=entries.covariates / self._effect_scales)

    def sample_uninformative_noise(self, rng: np.random.Generator) -> FloatArray:
        """Return noise as wide as the range of the merits, so that no pair is above about 76%."""
        draw_count, coefficient_count = self.deviations.shape
        item_count = len(self.item_numbers)
        noise = np.zeros(((draw_count + 1) // 2, coefficient_count))
        scale = np.ptp(self._means[:item_count])
        noise[:, :item_count] = rng.normal(0, scale, (len(noise), item_count))
        return noise

    def add_noise(self, noise: FloatArray, rng: np.random.Generator) -> Draws:
        """Add each row of `noise` to one draw and subtract it from another, so the means stay."""
        draws = self._draws
        item_count = len(self.item_numbers)
        if self._has_free_level:  # The mean merit also varies with the mean of the cluster effects.
            level_variance = np.square(noise[:, :item_count]).mean() / (item_count - 1)
            noise[:, :item_count] += rng.normal(0, np.sqrt(level_variance), (len(noise), 1))
        noise = quantize_columns(noise, self.deviations.std(axis=0))
        noise = np.stack([noise, -noise], axis=1, dtype=self.deviations.dtype)
        noise = noise.reshape(-1, noise.shape[2])[: draws.ranks.draw_count]
        noise = noise.reshape(*draws.shape, -1)
        params = dict(draws.params)
        changes: dict[str, FloatArray] = {}
        start = 0
        for name, columns in self._columns.items():
            changes[name] = noise.take(start + columns, axis=2)
            start += int(columns.max()) + 1
        if "effects" in changes:
            changes["effects"] = changes["effects"] / self._effect_scales
        changes["merit"] -= self._level_errors
        if "bias" in changes and "gamma" in changes:
            changes["bias"] += changes["gamma"]
        for name, change in changes.items():
            params[name] = params[name] + change.reshape(params[name].shape)
        rank_draws, _ = convert_to_rank_draws(-params["merit"], draws.ranks.items, self._seed)
        return Draws(draws.ranks.items, rank_draws, params)
