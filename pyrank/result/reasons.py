"""Explains why an item's rank differs from its rank by the mean score."""

from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.observations import Observations
from pyrank.summary.formatting import format_points, format_score
from pyrank.summary.model_summary import ScoreEffects
from pyrank.summary.note import Note
from pyrank.summary.noun import Noun

_MIN_ADJUSTMENT = 0.03  # in typical noises: a smaller adjustment is not given as a reason
_OUTLIER_NOISES = 2.5
_MIN_SCORES_FOR_OUTLIER = 3
_OUTLIER_DISCOUNT = 0.7  # the approximate fraction of its weight that heavy tails take from one


class _Adjustments(NamedTuple):
    """Per item: the approximate part of merit less mean score that each cause accounts for."""

    leniency: FloatArray
    in_group: FloatArray
    weighting: FloatArray
    shrinkage: FloatArray
    outlier: FloatArray


class MoveExplainer:
    """Names the largest adjustment of an item's mean in the direction in which the item moved.

    `sign` is -1 if lower scores are better. Internally, higher is better.
    """

    def __init__(
        self, observations: Observations, effects: ScoreEffects, sign: int, judge_noun: Noun
    ) -> None:
        combined = observations.combined
        ballots = combined.entry_ballot_indices
        self._effects = effects
        self._sign = sign
        self._judge_noun = judge_noun
        self._items = combined.item_indices
        self._judges = combined.judge_indices[ballots]
        self._counts = combined.counts[ballots]
        self._scores = sign * combined.values
        self._is_in_group = combined.entry_in_group
        self._review_counts = observations.item_vote_counts
        self._typical_review_count = np.median(self._review_counts[self._review_counts > 0])
        self._entry_order = np.argsort(self._items, kind="stable")
        self._entry_offsets = self._items[self._entry_order].searchsorted(
            np.arange(len(observations.items) + 1)
        )

        leniencies = effects.leniency.mean[self._judges]
        self._leniencies = leniencies - np.average(leniencies, weights=self._counts)
        self._bonuses = effects.in_group_bonuses[self._judges] * self._is_in_group
        self._means = self._average_by_item(self._scores)
        self._overall_mean = np.average(self._scores, weights=self._counts)
        self._scales = effects.spread.mean[self._judges] / effects.merit_spread
        self._noises = effects.noise.mean[self._judges]
        self._weights = np.maximum(self._scales, 0) / self._noises**2
        self._corrected_scores = self._scores - self._leniencies - self._bonuses
        self._outlier_gaps = self._compute_outlier_gaps()
        self._adjustments = self._compute_adjustments()

    def explain_move(self, item: int, direction: int) -> Note | None:
        """Return the cause of a move up (1) or down (-1), or `None` if no adjustment is notable."""
        sizes = direction * np.array([adjustment[item] for adjustment in self._adjustments])
        if not sizes.max() >= _MIN_ADJUSTMENT * self._effects.typical_noise:
            return None
        entries = self._entry_order[self._entry_offsets[item] : self._entry_offsets[item + 1]]
        cause = _Adjustments._fields[int(sizes.argmax())]
        match cause:
            case "leniency":
                text = self._describe_leniency(entries, direction)
            case "in_group":
                text = self._describe_in_group_scores(entries)
            case "weighting":
                text = self._describe_weighting(item, entries, direction)
            case "shrinkage":
                text = self._describe_shrinkage(item, direction)
            case _:
                text = self._describe_outlier(item, entries)
        return Note(text, code=f"moved_by_{cause}", adjustment=float(sizes.max()))

    def _average_by_item(self, values: FloatArray, weights: FloatArray | float = 1) -> FloatArray:
        """Return each item's weighted mean of the entries' `values`, or 0 without entries."""
        totals = self._sum_by_item(weights * np.ones(len(values)))
        return self._sum_by_item(weights * values) / np.where(totals > 0, totals, np.inf)

    def _sum_by_item(self, values: FloatArray) -> FloatArray:
        sums = np.bincount(self._items, self._counts * values, len(self._review_counts))
        return np.asarray(sums, float)

    def _compute_outlier_gaps(self) -> FloatArray:
        """Return each outlier's distance from the mean of its item's other scores, or else 0."""
        counts = self._review_counts[self._items]
        gaps = (self._scores - self._means[self._items]) * counts / np.maximum(counts - 1, 1)
        merits = self._effects.merits[self._items] - self._overall_mean
        residuals = self._corrected_scores - self._overall_mean - self._scales * merits
        is_outlier: BoolArray = (counts >= _MIN_SCORES_FOR_OUTLIER) & (gaps * residuals > 0)
        is_outlier &= np.minimum(abs(residuals), abs(gaps)) > _OUTLIER_NOISES * self._noises
        return np.where(is_outlier, gaps, 0.0)

    def _compute_adjustments(self) -> _Adjustments:
        weights = self._weights
        corrected_means = self._average_by_item(self._corrected_scores)
        deviations = self._corrected_scores - corrected_means[self._items]
        # The fraction of its distance from the overall mean that a Gaussian model leaves an item.
        precisions = self._sum_by_item(weights * self._scales) + self._effects.merit_spread**-2
        retentions = self._sum_by_item(weights) / precisions
        relative_retentions = retentions / np.median(retentions[self._review_counts > 0])
        return _Adjustments(
            leniency=-self._average_by_item(self._leniencies),
            in_group=-self._average_by_item(self._bonuses),
            weighting=self._average_by_item(deviations, weights),
            shrinkage=(relative_retentions - 1) * (self._means - self._overall_mean),
            outlier=-_OUTLIER_DISCOUNT * self._average_by_item(self._outlier_gaps),
        )

    def _describe_leniency(self, entries: IntArray, direction: int) -> str:
        judges, first_entries = np.unique(self._judges[entries], return_index=True)
        leniencies = self._effects.leniency.mean[judges]
        is_cause = direction * self._leniencies[entries[first_entries]] < 0
        is_cause &= direction * leniencies < 0
        noun = self._judge_noun
        if not is_cause.any():
            trait = "harsher" if direction > 0 else "more lenient"
            return f"Its {noun.plural} tend to be {trait} than most, which is allowed for."
        cause_count = np.count_nonzero(is_cause)
        subject = f"{cause_count:,} of its {noun.format_count(len(judges))}"
        if len(judges) == 1:
            subject = f"Its {noun.singular}"
        return (
            f"{subject} {'tends' if cause_count == 1 else 'tend'} to score "
            f"{_format_change(leniencies[is_cause].mean())} than the average {noun.singular}."
        )

    def _describe_in_group_scores(self, entries: IntArray) -> str:
        entries = entries[self._is_in_group[entries]]
        count = int(self._counts[entries].sum())
        return (
            f"{count:,} of its scores {'is' if count == 1 else 'are'} from its own group, which "
            f"tends to score {_format_change(self._bonuses[entries].mean())}."
        )

    def _describe_weighting(self, item: int, entries: IntArray, direction: int) -> str:
        """Name the score whose low weight contributes most to the move."""
        weights, scores = self._weights[entries], self._corrected_scores[entries]
        contributions = (weights.mean() - weights) * direction * (scores.mean() - scores)
        entry = entries[np.where(weights < weights.mean(), contributions, -np.inf).argmax()]
        is_noisier = self._noises[entry] > self._noises[entries].mean()
        cause = "is among its noisier ones" if is_noisier else "separates good from poor work less"
        return (
            f"Its score of {self._format_score(entry)} counts for less: that "
            f"{self._judge_noun.singular} {cause}. Weighting makes its mean "
            f"{_format_change(self._adjustments.weighting[item])}."
        )

    def _describe_shrinkage(self, item: int, direction: int) -> str:
        is_shrunk_more = direction * (self._means[item] - self._overall_mean) < 0
        count, typical_count = self._review_counts[item], self._typical_review_count
        cause = f"Its {self._judge_noun.plural}' scores carry "
        cause += "less weight than most" if is_shrunk_more else "more weight than most"
        if count < typical_count if is_shrunk_more else count > typical_count:
            scores = Noun("score", "scores").format_count(count)
            cause = f"It has {scores} where {typical_count:g} is typical"
        extent = "further" if is_shrunk_more else "less"
        return f"{cause}, so its mean is pulled {extent} toward the overall mean."

    def _describe_outlier(self, item: int, entries: IntArray) -> str:
        signed_gaps = -np.sign(self._adjustments.outlier[item]) * self._outlier_gaps[entries]
        entry = entries[signed_gaps.argmax()]
        return (
            f"Its score of {self._format_score(entry)} is "
            f"{_format_change(self._outlier_gaps[entry])} than the mean of its others, so it "
            "counts for less."
        )

    def _format_score(self, entry: int) -> str:
        return format_score(self._sign * self._scores[entry])


def _format_change(points: float) -> str:
    return f"{format_points(abs(points))} points {'better' if points > 0 else 'worse'}"
