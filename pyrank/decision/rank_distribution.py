"""The distribution of the true ranks, represented by draws, and the decisions that it supports."""

import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core import loss as core
from pyrank.arrays import FloatArray, IntArray, RankDraws
from pyrank.decision.diagnostics import MonteCarloEstimate
from pyrank.decision.loss import Loss, validate_loss
from pyrank.decision.losses.all_or_nothing import AllOrNothing, describe_modal_draw
from pyrank.decision.rank_alignment import RanksLike, align_ranks
from pyrank.decision.rank_draws import validate_rank_draws
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, validate_labels
from pyrank.validation import validate_float, validate_integer

_MAX_CHUNK_ELEMENTS = 2**22  # bounds the temporary arrays
_ROUNDING_TOLERANCE = 1e-6  # (1 - 0.9) / 2 * 4000 evaluates to just under 200
_PACKAGE_DIRECTORY = str(Path(__file__).parents[1])


class RankDistribution:
    """Probabilities, expected losses and optimal orders, computed from draws of the true ranks.

    Every returned array is aligned with `items`. Only `compute_pairwise_probabilities`,
    `compute_rank_probabilities` and the searches allocate an items × items matrix.

    Parameters
    ----------
    items : iterable of Label or None
        The labels. `None` means 0, 1, 2, …
    rank_draws : array_like of int
        Chains × draws × items. Each draw is a permutation of 1 … item count.

    Attributes
    ----------
    items : tuple of Label
    rank_draws : ndarray of int16
        A read-only copy of the argument.
    """

    def __init__(self, items: Iterable[Label] | None, rank_draws: ArrayLike) -> None:
        self.rank_draws = validate_rank_draws(np.asarray(rank_draws))
        self.items = validate_labels(items, self.rank_draws.shape[2])

    @property
    def pooled_draws(self) -> RankDraws:
        """The draws of all chains, as a draws × items view."""
        return self.rank_draws.reshape(-1, len(self.items))

    @property
    def draw_count(self) -> int:
        """The number of draws in all chains."""
        return len(self.pooled_draws)

    def compute_pairwise_probabilities(self) -> FloatArray:
        """Return the matrix whose `[s, t]` is Pr(item s is ahead of item t), with diagonal 0."""
        return self._win_counts / self.draw_count

    def compute_pair_probabilities(
        self, ahead_indices: ArrayLike, behind_indices: ArrayLike
    ) -> FloatArray:
        """Return Pr(item `ahead_indices[i]` is ahead of item `behind_indices[i]`) for each i."""
        ahead = np.asarray(ahead_indices, dtype=np.int64)
        behind = np.asarray(behind_indices, dtype=np.int64)
        draws = self.pooled_draws
        win_counts = np.empty(len(ahead))
        for chunk in self._split_columns(len(ahead)):
            is_ahead = draws.take(ahead[chunk], axis=1) < draws.take(behind[chunk], axis=1)
            win_counts[chunk] = is_ahead.sum(axis=0)
        return win_counts / self.draw_count

    def compute_rank_probabilities(self) -> FloatArray:
        """Return the matrix whose `[s, r - 1]` is Pr(item s has rank r)."""
        return self._rank_counts / self.draw_count

    def compute_top_probabilities(self, k: int = 1) -> FloatArray:
        """Return each item's probability of a rank of at most `k`."""
        worst_rank = min(validate_integer("k", k), len(self.items))
        top_counts = np.empty(len(self.items))
        for chunk in self._split_columns(len(self.items)):
            top_counts[chunk] = (self.pooled_draws[:, chunk] <= worst_rank).sum(axis=0)
        return top_counts / self.draw_count

    def compute_mean_ranks(self) -> FloatArray:
        """Return each item's expected rank."""
        return self._rank_sums / self.draw_count

    def compute_intervals(self, level: float = 0.9) -> IntArray:
        """Return items × 2: the best and worst rank of each equal-tailed interval, inclusive."""
        tail_probability = compute_tail_probability(level)
        tail_count = math.floor(tail_probability * self.draw_count + _ROUNDING_TOLERANCE)
        bound_indices = [tail_count, self.draw_count - tail_count - 1]
        intervals = np.empty((len(self.items), 2), dtype=np.int64)
        for chunk in self._split_columns(len(self.items)):
            item_ranks = self.pooled_draws[:, chunk].T.copy()
            item_ranks.sort(kind="stable")  # a radix sort for int16, so linear in the draws
            intervals[chunk] = item_ranks[:, bound_indices]
        return intervals

    def compute_expected_loss(self, ranks: RanksLike, loss: Loss) -> MonteCarloEstimate:
        """Return the mean loss of `ranks` over the draws.

        A ranking with ties has the loss of its best linear extension. A `RuntimeWarning` reports
        a search for that extension that stopped early.
        """
        aligned_ranks = align_ranks(ranks, self.items, "ranks")
        if len(set(aligned_ranks)) == len(aligned_ranks):
            return self.compute_risk(np.argsort(aligned_ranks), validate_loss(loss))
        best_extension = self.break_ties(aligned_ranks, loss)
        if not best_extension.optimal:
            warnings.warn(
                "the search among the tied items stopped early, so the expected loss may be as "
                f"low as {best_extension.bound:.6g}: break_ties takes a longer time_limit",
                RuntimeWarning,
                skip_file_prefixes=(_PACKAGE_DIRECTORY,),
            )
        return self.compute_risk(best_extension.indices, loss)

    def compute_risk(self, order_indices: IntArray, loss: Loss) -> MonteCarloEstimate:
        """Return the mean loss of the order that lists the items `order_indices`, best first."""
        losses = loss.of_draws(self.pooled_draws, order_indices)
        return MonteCarloEstimate.from_chains(losses.reshape(self.rank_draws.shape[:2]))

    def find_optimal_order(self, loss: Loss, time_limit: float | None = None) -> Ranking:
        """Return the order with the minimum expected loss, among all permutations of the items.

        Under `Loss.all_or_nothing()` this is the most frequent draw, and an `InputError` is raised
        if no draw recurs often enough to estimate the mode.
        """
        all_tied = np.ones(len(self.items), dtype=np.int64)
        if not isinstance(validate_loss(loss).kind, AllOrNothing):
            return self.break_ties(all_tied, loss, time_limit)
        mode_notes = describe_modal_draw(self.pooled_draws)
        mode = self.break_ties(all_tied, loss, time_limit)
        return replace(mode, notes=mode_notes + mode.notes)

    def break_ties(self, ranks: RanksLike, loss: Loss, time_limit: float | None = None) -> Ranking:
        """Return the linear extension of `ranks` with the minimum expected loss."""
        aligned_ranks = align_ranks(ranks, self.items, "ranks")
        validate_loss(loss)
        solution = loss.minimise(self.pooled_draws, self.items, aligned_ranks, time_limit)
        return solution.ranking(self.items, float(self.compute_risk(solution.indices, loss)))

    @cached_property
    def _win_counts(self) -> FloatArray:
        return core.compute_pair_costs(self.pooled_draws, 0)

    @cached_property
    def _rank_counts(self) -> FloatArray:
        return core.count_ranks(self.pooled_draws)

    @cached_property
    def _rank_sums(self) -> FloatArray:
        return np.asarray(self.pooled_draws.sum(axis=0, dtype=np.int64), dtype=np.float64)

    def _split_columns(self, column_count: int) -> Iterator[slice]:
        """Yield slices that partition the columns of a draws × `column_count` array."""
        chunk_size = max(1, _MAX_CHUNK_ELEMENTS // self.draw_count)
        for start in range(0, column_count, chunk_size):
            yield slice(start, start + chunk_size)


def compute_tail_probability(level: float) -> float:
    """Return the probability on each side of an equal-tailed interval, after validating `level`."""
    if validate_float("level", level, 0, 1) == 0:
        raise InputError(
            "level must be above 0", code="invalid_value", parameter="level", value=level
        )
    return (1 - level) / 2
