"""Pairwise comparisons aggregated by pair, in the form that the native sampler takes.

Items are numbered in label order, so the result is invariant to the row order.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
lazy from scipy.sparse import csr_array, eye_array
lazy from scipy.sparse.linalg import lsqr

from pyrank.arrays import BoolArray, FloatArray, IntArray

_GROUP_DIFFERENCE_COUNT = 3  # -1, 0 or 1
_SOLVER_TOLERANCE = 1e-10
# A cycle whose group differences do not sum to 0 leaves a residual of at least 1 / √item_count.
_MAX_CONFOUNDED_RESIDUAL = 1e-3


class WinCounts(NamedTuple):
    """Distinct rows of keys, with the number of comparisons and of wins for each."""

    keys: IntArray
    comparison_counts: FloatArray
    win_counts: FloatArray


@dataclass(frozen=True)
class PairwiseCounts:
    """Comparisons aggregated by the key (first item, second item, group difference).

    The first item has the lower index, and the group difference is `in_group[first] -
    in_group[second]`. A tie counts as half a win, and a soft outcome as its share of one.

    Attributes
    ----------
    item_count : int
    totals : WinCounts
        The keys, with the wins of the first item.
    """

    item_count: int
    totals: WinCounts

    @classmethod
    def from_rows(
        cls,
        item_count: int,
        winners: IntArray,
        losers: IntArray,
        group_differences: IntArray,
        winner_shares: FloatArray,
        weights: FloatArray,
    ) -> Self:
        """Aggregate rows. `group_differences` is `in_group[winner] - in_group[loser]`."""
        winner_is_first = winners < losers
        keys, key_indices = _factorize_rows(
            np.minimum(winners, losers),
            np.maximum(winners, losers),
            np.where(winner_is_first, group_differences, -group_differences) + 1,
        )
        keys[:, 2] -= 1
        first_shares = np.where(winner_is_first, winner_shares, 1 - winner_shares)
        comparison_counts = np.bincount(key_indices, weights).astype(float)
        win_counts = np.bincount(key_indices, weights * first_shares).astype(float)
        return cls(item_count, WinCounts(keys, comparison_counts, win_counts))

    @property
    def has_group_differences(self) -> bool:
        """Whether some comparison has exactly one item in its judge's group."""
        return bool(self.totals.keys[:, 2].any())

    def is_bias_confounded(self) -> bool:
        """Return whether some change of the utilities has the same effect as γ on every key."""
        first, second, group_differences = self.totals.keys.T
        identity = eye_array(self.item_count, format="csr")
        _, _, _, residual_norm, *_ = lsqr(
            identity[first] - identity[second],
            group_differences.astype(float),
            atol=_SOLVER_TOLERANCE,
            btol=_SOLVER_TOLERANCE,
        )
        return bool(residual_norm < _MAX_CONFOUNDED_RESIDUAL)

    def find_exchangeable_neighbors(self, order: IntArray) -> BoolArray:
        """Return whether adjacent items of `order` have equal wins and equal opponent counts."""
        keys, comparison_counts, win_counts = self.totals
        first, second, _ = keys.T
        item_wins = np.bincount(first, win_counts, self.item_count)
        item_wins += np.bincount(second, comparison_counts - win_counts, self.item_count)
        is_exchangeable: BoolArray = item_wins[order[:-1]] == item_wins[order[1:]]
        opponent_counts = self._count_opponents()
        for position in np.flatnonzero(is_exchangeable):
            pair = order[position : position + 2]
            counts, next_counts = opponent_counts[pair].toarray().reshape(2, self.item_count, -1)
            next_counts[pair] = next_counts[pair[::-1]]  # their comparisons with each other
            is_exchangeable[position] = (counts == next_counts).all()
        return is_exchangeable

    def _count_opponents(self) -> csr_array[np.float64]:
        """Return each item's comparisons, with a column for each opponent and group difference."""
        first, second, differences = self.totals.keys.T
        width = _GROUP_DIFFERENCE_COUNT
        rows = np.r_[first, second]
        columns = np.r_[width * second + 1 + differences, width * first + 1 - differences]
        counts = np.tile(self.totals.comparison_counts, 2)
        return csr_array((counts, (rows, columns)), (self.item_count, width * self.item_count))


def _factorize_rows(*columns: IntArray) -> tuple[IntArray, IntArray]:
    """Return the sorted distinct rows of nonnegative columns, and each row's index among them."""
    shape = [int(column.max()) + 1 for column in columns]
    flat_keys, key_indices = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
    return np.column_stack(np.unravel_index(flat_keys, shape)), key_indices
