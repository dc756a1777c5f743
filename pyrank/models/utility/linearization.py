"""The `Linearization` of a utility fit: its own draws, and the derivatives of its likelihood."""

from functools import cached_property

import numpy as np
lazy from scipy.special import erfcx

from pyrank._core import utility as core
from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.ballot_ranks import RankedEntries, count_ranked_items
from pyrank.models.base import FittedModel
from pyrank.models.linearization import EntryDerivatives
from pyrank.models.utility.covariates import Covariates
from pyrank.models.utility.estimates import compute_win_probabilities, has_score_likelihood
from pyrank.models.utility.score_scaling import ScoreScaling

_MAX_CHECKED_ENTRIES = 2_000_000
_MAX_LOG_WEIGHT_RANGE = 300.0  # so that the square of a weight cannot underflow
_NOISE_INFORMATION = 0.92  # Fisher's information on the location of the noise mixture
_MIN_TAIL_BOUND = -20.0  # `erfcx` overflows below about −26.


class UtilityLinearization:
    """See `Linearization`."""

    inverse_hessian: FloatArray | None = None

    def __init__(self, fit: FittedModel) -> None:
        self.draws = fit.draws
        self._observations = observations = fit.observations.combined
        # The variance of a win follows from its probability.
        self.is_ballot_variance_assumed = bool(
            observations.kind != "pairs"
            and count_ranked_items(observations).sum() <= _MAX_CHECKED_ENTRIES
        )

    def compute_derivatives(self) -> EntryDerivatives:
        if self._observations.kind == "pairs":
            return self._differentiate_pairs()
        if has_score_likelihood(self._observations):
            return self._differentiate_scores()
        return self._differentiate_orders()

    def _compute_mean(self, name: str) -> FloatArray:
        return np.asarray(self.draws.params[name].mean(axis=(0, 1), dtype=float))

    @cached_property
    def _covariates(self) -> FloatArray | None:
        """Entries × effects. With covariates, every ranked item is an entry."""
        if "effects" not in self.draws.params:
            return None
        return Covariates(self._observations, has_score_likelihood(self._observations)).entry_values

    def _compute_shifts(self, ballots: IntArray, is_in_group: BoolArray) -> FloatArray:
        """Return what the bias and the covariates add to each entry's merit."""
        shifts = np.zeros(len(ballots))
        if "bias" in self.draws.params:
            judges = self._observations.judge_indices[ballots]
            shifts += is_in_group * self._compute_mean("bias")[judges]
        elif "gamma" in self.draws.params:
            shifts += is_in_group * self._compute_mean("gamma")
        if self._covariates is not None:
            shifts += self._covariates @ self._compute_mean("effects")
        return shifts

    def _differentiate_pairs(self) -> EntryDerivatives:
        observations = self._observations
        ballots, items = observations.entry_ballot_indices, observations.item_indices
        is_in_group = observations.entry_in_group
        slopes: FloatArray | float = 1.0
        if "reliability" in self.draws.params:
            reliabilities = np.append(self._compute_mean("reliability"), 1)  # 1 without a judge
            slopes = reliabilities[observations.judge_indices].repeat(2)
        predictors = slopes * self._compute_mean("merit")[items]
        predictors += self._compute_shifts(ballots, is_in_group)
        probabilities = compute_win_probabilities(predictors[0::2] - predictors[1::2])
        gradients = np.outer(observations.values[0::2] - probabilities, [1, -1]).ravel()
        informations = (probabilities * (1 - probabilities)).repeat(2)
        return EntryDerivatives(
            ballots, items, slopes, is_in_group, gradients, informations, self._covariates
        )

    def _differentiate_orders(self) -> EntryDerivatives:
        entries = RankedEntries.from_observations(self._observations)
        ballots, items = entries.ballot_indices, entries.item_indices
        if self._covariates is not None:  # `RankedEntries` are in label order.
            by_index = np.lexsort((items, ballots))
            items = items[by_index]
            entries = entries._replace(
                centered_midranks=entries.centered_midranks[by_index],
                is_in_group=entries.is_in_group[by_index],
            )
        predictors = self._compute_mean("merit")[items]
        predictors += self._compute_shifts(ballots, entries.is_in_group)
        weights = np.exp(np.maximum(predictors - predictors.max(), -_MAX_LOG_WEIGHT_RANGE))
        gradients, informations = np.zeros((2, len(items)))
        sizes = np.diff(entries.offsets)
        for size in np.unique(sizes[sizes > 1]):
            indices = entries.offsets[:-1][sizes == size, None] + np.arange(size)
            order = entries.centered_midranks[indices].argsort(kind="stable")
            indices = np.take_along_axis(indices, order, axis=1)
            gradients[indices], informations[indices] = differentiate_plackett_luce(
                weights[indices], entries.centered_midranks[indices]
            )
        return EntryDerivatives(
            ballots, items, 1.0, entries.is_in_group, gradients, informations, self._covariates
        )

    def _differentiate_scores(self) -> EntryDerivatives:
        observations, params = self._observations, self.draws.params
        ballots, items = observations.entry_ballot_indices, observations.item_indices
        scaling = ScoreScaling(observations)
        judges = scaling.judge_indices
        locations, units = scaling.get_reported_scaling()
        merits = self._compute_mean("merit")
        shifts = self._compute_shifts(ballots, observations.entry_in_group)
        if "context_offset" in params:
            contexts = observations.context_indices[ballots]
            shifts += np.append(self._compute_mean("context_offset"), 0)[contexts]

        # Very many judges have no recorded parameters, and with equal weights they only describe.
        uses_judge_draws = "offset" in params and "noise_spread" in params
        if uses_judge_draws:
            slopes = (self._compute_mean("scale") / units)[judges]
            noises = (self._compute_mean("noise") / units)[judges]
            offsets = (merits.mean() + self._compute_mean("offset") - locations) / units
        else:
            slopes = np.full(len(items), 1 / units.mean())
            noises = slopes * self._compute_mean("typical_noise")
        errors = scaling.values - slopes * (merits - merits.mean())[items] - shifts / units.mean()
        if not uses_judge_draws:
            offsets = _average_by_index(errors, judges)
        errors = (errors - offsets[judges]) / noises

        gradients = _differentiate_noise(errors, scaling.censoring)
        informations = np.full(len(items), _NOISE_INFORMATION)
        # A shift of a whole ballot says nothing on the differences between its items.
        sizes = observations.ballot_sizes[ballots]
        gradients -= np.where(sizes > 1, _average_by_index(gradients, ballots)[ballots], 0)
        informations *= np.where(sizes > 1, 1 - 1 / sizes, 1)
        return EntryDerivatives(
            ballots,
            items,
            slopes * units.mean(),
            observations.entry_in_group,
            gradients / (noises * units.mean()),
            informations / (noises * units.mean()) ** 2,
            self._covariates,
        )


def differentiate_plackett_luce(
    weights: FloatArray, ranks: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return gradients and informations by the log weights, for rows that are sorted by rank.

    Ties take Efron's approximation: at each choice within a tie, every member remains with the
    same fraction of its weight. A tie for the last rank has no choices.
    """
    size = weights.shape[1]
    positions = np.arange(size)
    is_start = np.diff(ranks, prepend=-np.inf) > 0
    is_end = np.diff(ranks, append=np.inf) > 0
    starts = np.maximum.accumulate(np.where(is_start, positions, 0), axis=1)
    ends = np.minimum.accumulate(np.where(is_end, positions + 1, size)[:, ::-1], axis=1)[:, ::-1]

    def take_columns(values: FloatArray, columns: IntArray) -> FloatArray:
        return np.take_along_axis(values, columns, axis=1)

    suffix_sums = np.pad(weights[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))
    remainders = take_columns(suffix_sums, ends)
    fractions = (ends - positions) / (ends - starts)
    totals = remainders + fractions * (take_columns(suffix_sums, starts) - remainders)
    is_choice = ends < size

    def sum_shares(power: int) -> FloatArray:
        """Sum each entry's choice probabilities, to this power, over the choices that offer it."""
        hazards = is_choice / totals**power
        earlier, within = (
            np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0)))
            for terms in (hazards, fractions**power * hazards)
        )
        tie_sums = take_columns(within, ends) - take_columns(within, starts)
        return np.asarray(weights**power * (take_columns(earlier, starts) + tie_sums))

    shares = sum_shares(1)
    return is_choice - shares, np.maximum(shares - sum_shares(2), 0)


def _differentiate_noise(errors: FloatArray, censoring: IntArray) -> FloatArray:
    """Return the derivative by the mean of the log density, or of a censored score's tail."""
    deviations = np.array(core.NOISE_STANDARD_DEVIATIONS)[:, None]
    probabilities = np.array(core.NOISE_PROBABILITIES)[:, None]
    # Dividing by the widest component's kernel prevents underflow.
    kernels = probabilities * np.exp(errors**2 / 2 * (deviations.max() ** -2 - deviations**-2))
    densities = (kernels / deviations).sum(axis=0)
    gradients = errors * (kernels / deviations**3).sum(axis=0) / densities
    if (is_censored := censoring != 0).any():
        directions = censoring[is_censored]
        bounds = directions * errors[is_censored] / (deviations * np.sqrt(2))
        mills_ratios = np.sqrt(np.pi / 2) * erfcx(np.maximum(bounds, _MIN_TAIL_BOUND))
        tails = (kernels[:, is_censored] * mills_ratios).sum(axis=0)
        gradients[is_censored] = directions * densities[is_censored] / tails
    return np.asarray(gradients)


def _average_by_index(values: FloatArray, indices: IntArray) -> FloatArray:
    return np.asarray(np.bincount(indices, values) / np.maximum(np.bincount(indices), 1))
