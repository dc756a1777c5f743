"""Evaluates and simulates ballots under the posterior draws of a utility fit."""

from collections.abc import Iterator

import numpy as np
lazy from scipy.special import ndtr

from pyrank._core import utility as core
from pyrank.arrays import FloatArray, IntArray
from pyrank.data.ballot_ranks import RankedEntries, count_ranked_items, find_ranked_items
from pyrank.data.segments import select_segments
from pyrank.errors import InputError
from pyrank.models.base import Displacements, FittedModel
from pyrank.models.config import FitConfig
from pyrank.models.utility.covariates import Covariates
from pyrank.models.utility.estimates import compute_win_probabilities, has_score_likelihood
from pyrank.models.utility.ordinal import OrdinalModel
from pyrank.models.utility.score_scaling import ScoreScaling
from pyrank.models.utility.scores import MAX_RECORDED_JUDGES

_NOISE_PROBABILITIES = np.array(core.NOISE_PROBABILITIES)
_NOISE_STANDARD_DEVIATIONS = np.array(core.NOISE_STANDARD_DEVIATIONS)

_SECTION_COUNT = 3
_VALUES_PER_CHUNK = 2**20
_MAX_FAST_LIKELIHOOD_VALUES = 2e7
_NANOSECONDS_PER_BALLOT = 200
_NANOSECONDS_PER_ENTRY = 150


def predict_outcomes(
    fit: FittedModel, first_indices: IntArray, second_indices: IntArray
) -> FloatArray:
    """Return the probability that a typical, unbiased judge prefers each first item."""
    merits = fit.params["merit"]
    differences = merits[..., first_indices] - merits[..., second_indices]
    if not has_score_likelihood(fit.observations):
        return np.asarray(compute_win_probabilities(differences).mean(axis=(0, 1), dtype=float))
    differences = differences / fit.params["typical_noise"][..., None]
    # The difference of two noise terms is a mixture over the pairs of components.
    weights = np.outer(_NOISE_PROBABILITIES, _NOISE_PROBABILITIES)
    deviations = np.hypot.outer(_NOISE_STANDARD_DEVIATIONS, _NOISE_STANDARD_DEVIATIONS)
    rates = [ndtr(differences / deviation).mean(axis=(0, 1)) for deviation in deviations.flat]
    return np.asarray(weights.ravel() @ np.array(rates))


def is_log_likelihood_fast(fit: FittedModel) -> bool:
    """Return whether the log-likelihood is available, and takes at most a few seconds."""
    observations = fit.observations
    if has_score_likelihood(observations) and "offset" not in fit.params:
        return False
    value_count = max(len(observations.values), observations.vote_count)
    return fit.draws.ranks.draw_count * value_count <= _MAX_FAST_LIKELIHOOD_VALUES


def compute_log_likelihood(fit: FittedModel) -> FloatArray:
    """Return draws × ballots log-likelihoods. That of scores is in standardized units."""
    if not has_score_likelihood(fit.observations):
        model = OrdinalModel(fit.observations, FitConfig.from_settings(fit.settings))
        return model.compute_log_likelihood(fit)
    if "offset" not in fit.params:
        raise InputError(
            "the log-likelihood of scores requires each judge's draws, which are not kept for "
            f"more than {MAX_RECORDED_JUDGES:,} judges",
            code="limit_exceeded",
            limit=MAX_RECORDED_JUDGES,
        )
    scaling = ScoreScaling(fit.observations)
    combined = fit.observations.combined
    has_scores = combined.ballot_sizes > 0
    starts = combined.ballot_offsets[:-1][has_scores]
    draw_count = fit.draws.ranks.draw_count
    log_likelihoods = np.zeros((draw_count, combined.ballot_count))
    draws_per_chunk = max(1, _VALUES_PER_CHUNK // len(combined.values))
    for start in range(0, draw_count, draws_per_chunk):
        draw_indices = np.arange(start, min(start + draws_per_chunk, draw_count))
        terms = _compute_score_log_likelihoods(fit, scaling, draw_indices)
        log_likelihoods[draw_indices[:, None], has_scores] = np.add.reduceat(terms, starts, axis=1)
    return log_likelihoods


def estimate_simulation_nanoseconds(fit: FittedModel) -> float:
    """Return the approximate time to simulate one ballot."""
    observations = fit.observations
    ballot_size = np.average(count_ranked_items(observations), weights=observations.counts)
    return float(_NANOSECONDS_PER_BALLOT + _NANOSECONDS_PER_ENTRY * ballot_size)


class BallotSimulator:
    """Replicates some ballots under some draws. A replicate has its ballot's items and ties."""

    def __init__(
        self, fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray, seed: int
    ) -> None:
        self._fit = fit
        self._draw_indices = draw_indices
        self._rng = np.random.default_rng(seed)
        self._ballot_indices = ballot_indices
        self._ballots = fit.observations.select_ballots(ballot_indices)
        self._entries = entries = RankedEntries.from_observations(self._ballots)
        self._judge_indices = fit.observations.judge_indices[ballot_indices][entries.ballot_indices]

    def simulate_ballots(self) -> FloatArray:
        """See `ModelFamily.simulate_ballots`."""
        entries = self._entries
        item_indices = find_ranked_items(self._ballots)
        columns = np.empty(len(self._fit.items), np.int64)
        columns[item_indices] = np.arange(len(item_indices))
        shape = len(self._draw_indices), self._ballots.ballot_count, len(item_indices)
        midranks = np.full(shape, np.nan)
        replicated = self._assign_midranks(-self._sample_perceptions())
        midranks[:, entries.ballot_indices, columns[entries.item_indices]] = replicated
        return midranks

    def compute_displacements(self) -> Displacements:
        """See `ModelFamily.compute_displacements`."""
        entries = self._entries
        pooled_ranks = self._fit.draws.ranks.pooled_draws
        true_ranks = pooled_ranks[np.ix_(self._draw_indices, entries.item_indices)].astype(np.int64)
        error_free = self._assign_midranks(true_ranks)
        sections = _SECTION_COUNT * (2 * true_ranks - 1) // (2 * len(self._fit.items))
        shape = len(self._draw_indices), self._ballots.ballot_count, _SECTION_COUNT
        draws = np.arange(len(self._draw_indices))[:, None]
        cells = np.ravel_multi_index((draws, entries.ballot_indices, sections), shape).ravel()

        def sum_displacements(midranks: FloatArray) -> FloatArray:
            sums = np.bincount(cells, abs(midranks - error_free).ravel(), int(np.prod(shape)))
            return np.asarray(sums, float).reshape(shape)

        replicated = self._assign_midranks(-self._sample_perceptions())
        return Displacements(
            sum_displacements(entries.centered_midranks), sum_displacements(replicated)
        )

    def _sample_perceptions(self) -> FloatArray:
        """Return draws × entries: the values by which the judges order the items, highest first."""
        fit, draws, entries = self._fit, self._draw_indices, self._entries
        merits = _take_draws(fit, "merit", draws, entries.item_indices)
        biases = entries.is_in_group * _take_biases(fit, draws, self._judge_indices)
        if "effects" in fit.params:  # Every ranked item is then an entry, in the same order.
            offsets = fit.observations.combined.ballot_offsets
            _, entry_indices = select_segments(offsets, self._ballot_indices)
            biases = biases + _compute_covariate_terms(fit, draws, entry_indices)
        if not has_score_likelihood(fit.observations):
            return merits + biases + self._rng.gumbel(size=merits.shape)
        scales, noises = self._get_judge_draws()
        if biases.any():
            _, units = ScoreScaling(fit.observations).get_reported_scaling()
            biases *= units[self._judge_indices] / np.sort(units).mean()
        errors = self._rng.normal(size=merits.shape)
        errors *= self._rng.choice(_NOISE_STANDARD_DEVIATIONS, merits.shape, p=_NOISE_PROBABILITIES)
        return scales * merits + biases + noises * errors

    def _get_judge_draws(self) -> tuple[FloatArray, FloatArray]:
        """Return each entry's scale and noise, from the judges' population if none were kept."""
        fit, draws = self._fit, self._draw_indices
        if "noise" in fit.params:
            judges = self._judge_indices
            scales = _take_draws(fit, "scale", draws, judges)
            return scales, _take_draws(fit, "noise", draws, judges)
        typical_noises = _take_draws(fit, "typical_noise", draws)
        if "noise_spread" not in fit.params:
            return np.ones_like(typical_noises), typical_noises
        size = len(draws), self._ballots.ballot_count
        shapes = (2 * _take_draws(fit, "noise_spread", draws)) ** -2
        noise_ratios = self._rng.gamma(shapes, 1 / shapes, size) ** -0.5
        scales = self._rng.normal(1, _take_draws(fit, "scale_spread", draws) * noise_ratios)
        ballots = self._entries.ballot_indices
        return scales[:, ballots], typical_noises * noise_ratios[:, ballots]

    def _assign_midranks(self, keys: FloatArray | IntArray) -> FloatArray:
        """Give each ballot's sorted midranks to its entries by `keys`: draws × entries."""
        midranks = np.empty(keys.shape)
        for entry_indices in self._iterate_entry_blocks():
            block = np.empty((len(keys), *entry_indices.shape))
            sorted_midranks = np.sort(self._entries.centered_midranks[entry_indices])
            np.put_along_axis(block, keys[:, entry_indices].argsort(), sorted_midranks, axis=2)
            midranks[:, entry_indices] = block
        return midranks

    def _iterate_entry_blocks(self) -> Iterator[IntArray]:
        """Yield ballots × size entry indices, for each ballot size."""
        offsets = self._entries.offsets
        sizes = np.diff(offsets)
        for size in np.unique(sizes[sizes > 0]):
            yield offsets[:-1][sizes == size, None] + np.arange(size)


def _compute_score_log_likelihoods(
    fit: FittedModel, scaling: ScoreScaling, draws: IntArray
) -> FloatArray:
    """Return draws × entries: a log density, or the log probability of a censored score."""
    combined, judges = fit.observations.combined, scaling.judge_indices
    locations, units = scaling.get_reported_scaling()
    merits = _take_draws(fit, "merit", draws, np.arange(len(fit.items)))
    mean_merits = merits.mean(axis=1, keepdims=True)
    means = mean_merits + _take_draws(fit, "offset", draws, judges) - locations[judges]
    deviations = (merits - mean_merits)[:, combined.item_indices]
    means += _take_draws(fit, "scale", draws, judges) * deviations
    means /= units[judges]
    shifts = combined.entry_in_group * _take_biases(fit, draws, judges)
    if "context_offset" in fit.params:
        contexts = combined.context_indices[combined.entry_ballot_indices]
        shifts += (contexts >= 0) * _take_draws(fit, "context_offset", draws, contexts)
    if "effects" in fit.params:
        shifts += _compute_covariate_terms(fit, draws, slice(None))
    means += shifts / units.mean()

    noises = _take_draws(fit, "noise", draws, judges) / units[judges]
    residuals = (scaling.values - means) / noises
    is_censored = scaling.censoring != 0
    tail_bounds = -scaling.censoring[is_censored] * residuals[:, is_censored]
    likelihoods = np.zeros(residuals.shape)
    for probability, deviation in zip(
        _NOISE_PROBABILITIES, _NOISE_STANDARD_DEVIATIONS, strict=True
    ):
        terms = np.exp(-((residuals / deviation) ** 2) / 2) / (np.sqrt(2 * np.pi) * deviation)
        terms /= noises
        terms[:, is_censored] = ndtr(tail_bounds / deviation)
        likelihoods += probability * terms
    return np.log(np.maximum(likelihoods, np.finfo(float).tiny))


def _compute_covariate_terms(
    fit: FittedModel, draws: IntArray, entry_indices: IntArray | slice
) -> FloatArray:
    """Return draws × entries: the sum of each covariate times its effect."""
    values = Covariates(fit.observations, has_score_likelihood(fit.observations)).entry_values
    effects = _take_draws(fit, "effects", draws, np.arange(values.shape[1]))
    return np.asarray(effects @ values[entry_indices].T)


def _take_biases(fit: FittedModel, draws: IntArray, judge_indices: IntArray) -> FloatArray:
    """Return the judges' in-group bias, which broadcasts to draws × judges."""
    if "bias" in fit.params:
        return _take_draws(fit, "bias", draws, judge_indices)
    if "gamma" in fit.params:
        return _take_draws(fit, "gamma", draws)
    return np.zeros((len(draws), 1))


def _take_draws(
    fit: FittedModel, name: str, draws: IntArray, columns: IntArray | None = None
) -> FloatArray:
    """Return draws × `columns` of a vector parameter, or draws × 1 of a scalar."""
    chain_and_draw = np.unravel_index(draws[:, None], fit.draws.shape)
    index = chain_and_draw if columns is None else (*chain_and_draw, columns)
    return np.asarray(fit.params[name][index], float)
