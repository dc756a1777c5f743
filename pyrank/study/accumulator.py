"""Sums over replicates, and the estimates that follow from them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, FloatArray
from pyrank.study.grid_point import GridPoint
from pyrank.study.metrics import CONVERGED

# The core's sums have a row for each loss and, within it, each rule. These are the columns. From
# the last one on there is a column for the squared difference from each rule. Then each metric has
# the sums of its numerator x, its denominator y, x², xy and y².
_LOSS, _SQUARED_LOSS, _RIGHT_WINNER, _RIGHT_ORDER, _FIRST_SQUARED_DIFFERENCE = range(5)
_COLUMNS_PER_METRIC = 5

_convert_to_fractions = np.frompyfunc(Fraction, 1, 1)


class _MeanEstimate(NamedTuple):
    mean: float
    standard_error: float


class RatioEstimate(NamedTuple):
    """A metric. Its value is `None` if no replicate counts toward it."""

    value: float | None
    standard_error: float | None
    numerator: float


def list_sums_shapes(point: GridPoint) -> list[tuple[int, int]]:
    """Return the shape of a chunk's sums, then any shape that earlier releases stored.

    Those releases did not count the converged fits.
    """
    row_count = max(len(point.losses), 1) * len(point.rules)
    column_count = _FIRST_SQUARED_DIFFERENCE + len(point.rules)
    shapes = [(row_count, column_count + _COLUMNS_PER_METRIC * len(point.metrics))]
    if [slot.metric for slot in point.metrics] == [CONVERGED]:
        shapes.append((row_count, column_count))
    return shapes


def find_sums_of_rules(is_included: Sequence[bool], row_count: int) -> BoolArray:
    """Return a mask of the sums of losses that depend only on the included rules."""
    rows = np.resize(is_included, row_count)
    return np.outer(rows, [True] * _FIRST_SQUARED_DIFFERENCE + list(is_included))


class Accumulator:
    """The sums of one grid point. They are exact fractions, so chunks can be added in any order."""

    def __init__(self, point: GridPoint) -> None:
        self.replicate_count = 0
        self._rule_count = len(point.rules)
        self._sums = np.zeros(list_sums_shapes(point)[0], object)

    def add_sums(self, replicate_count: int, sums: FloatArray) -> None:
        """Add the `sums` of a chunk of `replicate_count` replicates."""
        self.replicate_count += replicate_count
        self._sums[:, : sums.shape[1]] += _convert_to_fractions(sums)

    def compute_risks(self, loss_index: int, rule_index: int) -> dict[str, float]:
        """Return a rule's risk and its probabilities of being right, with standard errors."""
        sums = self._get_row(loss_index, rule_index)
        risk = self._estimate_mean(sums[_LOSS], sums[_SQUARED_LOSS])
        right_winner = self._estimate_mean(sums[_RIGHT_WINNER], sums[_RIGHT_WINNER])
        right_order = self._estimate_mean(sums[_RIGHT_ORDER], sums[_RIGHT_ORDER])
        return {
            "risk": risk.mean,
            "se": risk.standard_error,
            "right_winner": right_winner.mean,
            "right_winner_se": right_winner.standard_error,
            "right_order": right_order.mean,
            "right_order_se": right_order.standard_error,
        }

    def compute_difference(
        self, loss_index: int, rule_index: int, reference_index: int
    ) -> dict[str, float]:
        """Return a rule's risk minus that of a reference rule, with the paired standard error."""
        sums = self._get_row(loss_index, rule_index)
        difference = self._estimate_mean(
            sums[_LOSS] - self._get_row(loss_index, reference_index)[_LOSS],
            sums[_FIRST_SQUARED_DIFFERENCE + reference_index],
        )
        return {"difference": difference.mean, "difference_se": difference.standard_error}

    def estimate_ratio(self, loss_index: int, rule_index: int, slot_index: int) -> RatioEstimate:
        """Return a metric, with its standard error by the delta method."""
        start = _FIRST_SQUARED_DIFFERENCE + self._rule_count + _COLUMNS_PER_METRIC * slot_index
        row = self._get_row(loss_index, rule_index)
        x, y, xx, xy, yy = row[start : start + _COLUMNS_PER_METRIC]
        if y == 0:
            return RatioEstimate(None, None, 0)
        ratio = x / y
        count = self.replicate_count
        standard_error = None
        if count > 1:
            squared_residuals = max(xx - 2 * ratio * xy + ratio * ratio * yy, 0)
            standard_error = math.sqrt(squared_residuals / (y * y) * count / (count - 1))
        return RatioEstimate(float(ratio), standard_error, float(x))

    def _get_row(self, loss_index: int, rule_index: int) -> np.ndarray:
        row: np.ndarray = self._sums[loss_index * self._rule_count + rule_index]
        return row

    def _estimate_mean(self, total: Fraction, sum_of_squares: Fraction) -> _MeanEstimate:
        count = self.replicate_count
        mean = float(total / count)
        if count == 1:
            return _MeanEstimate(mean, math.nan)
        squared_deviations = max(float(sum_of_squares - total * total / count), 0.0)
        return _MeanEstimate(mean, math.sqrt(squared_deviations / count / (count - 1)))
