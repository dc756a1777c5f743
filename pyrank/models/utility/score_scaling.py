"""From the users' scores to the standardized values that the core models.

Scores are first oriented so that higher is better. Those of a panel then share one location and
unit. Each judge has their own if the table is nearly complete, or if the judges evidently use
different units; the answer then does not change when one judge's scores are rescaled.
"""

import math
from functools import cached_property

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets

_MANTISSA_BITS = 40  # about 12 significant digits
_STANDARDIZED_DECIMALS = 8
_CLIP_DEVIATIONS = 6  # median absolute deviations, when estimating a location and unit
_LINEAR_RANGE = 5.0  # Standardized values beyond this are compressed logarithmically.

_MAX_REPORTED_SCORE = 1e30  # Draws in the unit of larger scores could overflow float32.

_MIN_FILLED_FRACTION = 0.7  # of a nearly complete table
_MIN_ITEMS_FOR_OWN_UNIT = 8
_MAX_COARSE_STEPS = 20  # between a judge's lowest and highest score
_MAX_MARK_STEPS = 100  # Scores on a finer grid are measurements, not marks.
_MAX_EXAMINED_JUDGES = 50

_MIN_SCORES_FOR_EVIDENCE = 3
_MAX_UNIT_RATIOS = {"marks": 12.0, "measurements": 3.0}
_MAX_LOCATION_GAPS = {"marks": 12.0, "measurements": 2.0}  # in units

_MAX_TIE_PROBABILITY = 1 / 3
_MAX_DESIGN_EFFECT = 1.5
_MAX_SKEWNESS = 0.5
_SKEWNESS_RANGE = 3.0  # standard deviations, so that one outlier makes no skew

_MIN_CENSORED_LEVELS = 4
_MIN_NOISE = 0.02


def round_scores(scores: FloatArray) -> FloatArray:
    """Remove floating-point error, so that 0.1 + 0.2 equals 0.3."""
    mantissas, exponents = np.frexp(scores)
    return np.ldexp(np.round(np.ldexp(mantissas, _MANTISSA_BITS)), exponents - _MANTISSA_BITS) + 0.0


class ScoreScaling:
    """The location and unit of each judge's oriented scores, and the standardized scores.

    Attributes
    ----------
    scores : ndarray
        Per combined entry: the score, negated if lower is better.
    judge_indices : ndarray
        Per combined entry.
    locations, units : ndarray
        Per judge. A standardized score is `(score - location) / unit`.
    is_measurement : bool
        Whether the scores are a nearly complete table of fine-grained numbers, like a benchmark's.
    has_common_unit : bool
        Whether a mean across the judges is meaningful.
    """

    def __init__(self, observations: Observations) -> None:
        combined = observations.combined
        assert combined.lower_is_better is not None
        is_negated = combined.lower_is_better[combined.entry_ballot_indices]
        self.scores = round_scores(np.where(is_negated, -combined.values, combined.values))
        self.judge_indices = combined.judge_indices[combined.entry_ballot_indices]
        self._item_indices = combined.item_indices
        self._has_contexts = bool(observations.contexts)
        self._judge_count = judge_count = len(observations.judges)
        judges = _ScoreGroups(self.scores, self.judge_indices, judge_count)

        item_count = np.count_nonzero(observations.item_vote_counts)
        ballot_count = np.count_nonzero(combined.ballot_sizes)
        is_filled = len(self.scores) >= _MIN_FILLED_FRACTION * ballot_count * item_count
        examined = np.argsort(rank_labels(observations.judges))[:_MAX_EXAMINED_JUDGES]
        step_count = np.median([judges.count_steps(judge) for judge in examined])
        self.is_measurement = bool(is_filled and step_count > _MAX_MARK_STEPS)

        judge_directions = np.zeros(judge_count, np.int64)
        judge_directions[self.judge_indices] = is_negated
        kind = "measurements" if self.is_measurement else "marks"
        has_equal_units = judges.have_equal_units(kind, judge_directions, self._judge_item_counts)
        has_one_direction = is_negated.all() or not is_negated.any()
        is_representable = abs(self.scores).max() <= _MAX_REPORTED_SCORE
        self.has_common_unit = bool(has_equal_units and has_one_direction and is_representable)

        has_own_units = item_count >= _MIN_ITEMS_FOR_OWN_UNIT or step_count > _MAX_COARSE_STEPS
        if (is_filled and has_own_units) or not has_equal_units:
            self._groups, judge_groups = judges, np.arange(judge_count)
            self._examined_groups = examined
        else:
            self._groups = _ScoreGroups(self.scores, is_negated.astype(np.int64), 2)
            judge_groups = judge_directions
            self._examined_groups = np.unique(self._groups.indices)
        self.locations = self._groups.locations[judge_groups]
        self.units = self._groups.units[judge_groups]

    def get_reported_scaling(self) -> tuple[FloatArray, FloatArray]:
        """Return each judge's location and unit, in the unit of the reported parameters."""
        if self.has_common_unit:
            return self.locations, self.units
        return np.zeros_like(self.locations), np.ones_like(self.units)

    @cached_property
    def _step(self) -> float:
        """The standardized distance between adjacent marks, or 0 if they are on no grid."""
        groups = self._groups
        ranges = groups.compute_ranges() / groups.units
        steps = [ranges[group] / groups.count_steps(group) for group in self._examined_groups]
        return round(float(np.median(steps)), _STANDARDIZED_DECIMALS)

    @property
    def min_noise(self) -> float:
        """The standard deviation of the error of rounding to the nearest mark."""
        return max(self._step / math.sqrt(12), _MIN_NOISE)

    @property
    def supports_judge_weights(self) -> bool:
        """Whether weighting the judges by their estimated scale and noise improves the order.

        A benchmark's columns should count alike. On a very coarse scale, a judge who repeats one
        mark would appear free of noise. On a skewed scale, the estimated scales mostly reflect
        which items a judge saw. A judge's persistent opinion of an item would count once for each
        context, and be fitted by their scale and noise.
        """
        if self.is_measurement or self._has_persistent_opinions():
            return False
        if self._groups.compute_tie_probability() > _MAX_TIE_PROBABILITY:
            return False
        deviations = np.sort(np.clip(self.values, -_SKEWNESS_RANGE, _SKEWNESS_RANGE))
        deviations -= deviations.mean()
        return bool(abs(np.mean(deviations**3)) <= _MAX_SKEWNESS * deviations.std() ** 3)

    @cached_property
    def _cell_indices(self) -> IntArray:
        """Per entry: an index of its judge and item, which several contexts may share."""
        if not self._has_contexts:
            return np.arange(len(self.scores))
        keys = self.judge_indices * (self._item_indices.max() + 1) + self._item_indices
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def _judge_item_counts(self) -> IntArray:
        """Per judge: the number of distinct items that they scored."""
        cell_judges = np.empty(self._cell_indices.max() + 1, np.int64)
        cell_judges[self._cell_indices] = self.judge_indices
        return np.bincount(cell_judges, minlength=self._judge_count)

    def _has_persistent_opinions(self) -> bool:
        """Whether the median judge's residuals for one item are correlated across contexts."""
        cells, judges = self._cell_indices, self.judge_indices
        if cells.max() + 1 == len(cells):
            return False

        def average(values: FloatArray, indices: IntArray) -> FloatArray:
            return np.asarray(np.bincount(indices, values)[indices] / np.bincount(indices)[indices])

        residuals = self.values - average(self.values, judges)
        item_means = average(residuals, self._item_indices)
        item_means -= average(item_means, judges)
        if (
            np.median(self._judge_item_counts) >= _MIN_ITEMS_FOR_OWN_UNIT
        ):  # enough to estimate a scale
            squares = np.maximum(average(item_means**2, judges), np.finfo(float).tiny)
            item_means *= average(item_means * residuals, judges) / squares
        residuals -= item_means
        cell_sums = np.bincount(cells, residuals)[cells]
        clustered = np.bincount(judges, residuals * cell_sums)
        independent = np.bincount(judges, residuals**2)
        return bool(np.median(clustered - _MAX_DESIGN_EFFECT * independent) > 0)

    @cached_property
    def censoring(self) -> IntArray:
        """Per entry: 1 for a highest score that several entries share, -1 for a lowest, else 0."""
        return self._groups.find_censored_scores(self._cell_indices)

    @cached_property
    def values(self) -> FloatArray:
        """Per entry: the standardized score, or the threshold of a censored one."""
        judges = self.judge_indices
        values = (self.scores - self.locations[judges]) / self.units[judges]
        values -= self.censoring * self._step / 2
        excess = np.maximum(abs(values) - _LINEAR_RANGE, 0)
        values = np.clip(values, -_LINEAR_RANGE, _LINEAR_RANGE) + np.sign(values) * np.log1p(excess)
        return np.asarray(values.round(_STANDARDIZED_DECIMALS))


class _ScoreGroups:
    """Scores partitioned into groups, each with a location and a unit that resist outliers."""

    def __init__(self, scores: FloatArray, indices: IntArray, group_count: int) -> None:
        self.indices = indices
        self._scores = scores
        self._sizes = np.bincount(indices, minlength=group_count)
        self._offsets = compute_offsets(self._sizes)
        self._sorted_scores = scores[np.lexsort((scores, indices))]
        self._sorted_indices = np.arange(group_count).repeat(self._sizes)

        medians = self._take_quantiles(self._sorted_scores, 0.5)
        deviations = self._sorted_scores - medians[self._sorted_indices]
        sorted_distances = abs(deviations)[np.lexsort((abs(deviations), self._sorted_indices))]
        # The median of the nonzero distances, since most marks of a coarse scale may be equal.
        zero_fractions = self._compute_means(deviations == 0)
        limits = _CLIP_DEVIATIONS * self._take_quantiles(sorted_distances, (1 + zero_fractions) / 2)
        limits[limits == 0] = 1
        clipped = np.clip(deviations / limits[self._sorted_indices], -1, 1)
        means = self._compute_means(clipped)
        variances = self._compute_means((clipped - means[self._sorted_indices]) ** 2)
        self.locations = medians + limits * means
        self._deviations = limits * np.sqrt(variances)
        is_varying = self._deviations > 0
        default_unit = np.median(self._deviations[is_varying]) if is_varying.any() else 1.0
        self.units = np.where(is_varying, self._deviations, default_unit)

    def compute_ranges(self) -> FloatArray:
        """Return each group's highest score less its lowest."""
        scores = self._sorted_scores
        return self._take_quantiles(scores, 1.0) - self._take_quantiles(scores, 0.0)

    def count_steps(self, group: int) -> float:
        """Return the fewest equal steps from lowest to highest that hit each score, or infinity."""
        levels = np.unique(self._sorted_scores[self._offsets[group] : self._offsets[group + 1]])
        if len(levels) < 2:
            return 1
        if len(levels) > _MAX_MARK_STEPS + 1:
            return math.inf
        step_counts = np.arange(1, _MAX_MARK_STEPS + 1)
        positions = np.outer(step_counts, (levels - levels[0]) / np.ptp(levels))
        is_on_grid = (abs(positions - positions.round()) < 1e-6).all(axis=1)
        return float(step_counts[is_on_grid.argmax()]) if is_on_grid.any() else math.inf

    def have_equal_units(self, kind: str, directions: IntArray, item_counts: IntArray) -> bool:
        """Return whether the groups' spreads and locations are plausible for one scale."""
        has_evidence = (item_counts >= _MIN_SCORES_FOR_EVIDENCE) & (self._deviations > 0)
        if np.count_nonzero(has_evidence) < 2:
            return True
        units = self.units[has_evidence]
        locations = np.where(directions, -self.locations, self.locations)[has_evidence]
        # The spread of a few scores can be small by chance, but not large.
        has_many = item_counts[has_evidence] >= _MIN_ITEMS_FOR_OWN_UNIT
        reference_units = [np.quantile(units, 0.5, method="lower"), *units[has_many]]
        return bool(
            units.max() <= _MAX_UNIT_RATIOS[kind] * min(reference_units)
            and np.ptp(locations) <= _MAX_LOCATION_GAPS[kind] * units.max()
        )

    def find_censored_scores(self, cell_indices: IntArray) -> IntArray:
        """Return 1 or -1 for a group's highest or lowest score if several cells have it, else 0."""
        level_counts = np.bincount(self._sorted_indices[self._level_starts], None, len(self._sizes))
        censoring = np.zeros(len(self._scores), np.int64)
        for direction, quantile in (1, 1.0), (-1, 0.0):
            extremes = self._take_quantiles(self._sorted_scores, quantile)
            is_extreme = self._scores == extremes[self.indices]
            _, firsts = np.unique(cell_indices[is_extreme], return_index=True)
            is_shared = np.bincount(self.indices[is_extreme][firsts], None, len(self._sizes)) > 1
            is_bounded = is_shared & (level_counts >= _MIN_CENSORED_LEVELS)
            censoring[is_extreme & is_bounded[self.indices]] = direction
        return censoring

    def compute_tie_probability(self) -> float:
        """Return the probability that two scores of one group are equal."""
        level_sizes = np.diff(self._level_starts, append=len(self._scores))
        return float(level_sizes @ (level_sizes - 1) / max(self._sizes @ (self._sizes - 1), 1))

    @cached_property
    def _level_starts(self) -> IntArray:
        """The position of the first of each run of equal scores in a group."""
        is_new_score = np.diff(self._sorted_scores, prepend=np.nan) != 0
        return np.flatnonzero(is_new_score | (np.diff(self._sorted_indices, prepend=-1) != 0))

    def _compute_means(self, sorted_values: np.ndarray) -> FloatArray:
        sums = np.bincount(self._sorted_indices, sorted_values, len(self._sizes))
        return sums / np.maximum(self._sizes, 1)

    def _take_quantiles(self, sorted_values: FloatArray, level: float | FloatArray) -> FloatArray:
        """Return the value at `level` within each group. That of an empty group is arbitrary."""
        positions = np.minimum(level * self._sizes, self._sizes - 1).astype(np.int64)
        return sorted_values.take(self._offsets[:-1] + positions, mode="clip")
