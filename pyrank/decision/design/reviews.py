"""Chooses a batch of reviews. A review measures one item's utility with Gaussian noise."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.design.approximation import GaussianApproximation
from pyrank.decision.design.objective import DesignObjective


@dataclass(frozen=True, eq=False)
class JudgePool:
    """The judges who can take further reviews.

    Attributes
    ----------
    noises : ndarray
        Per judge: the standard deviation of a review, in the unit of the utilities.
    capacities : ndarray
        Per judge: the maximum number of reviews in this batch.
    excluded_pairs : ndarray
        Rows of an item index and a judge index: conflicts, and reviews already made.
    """

    noises: FloatArray
    capacities: IntArray
    excluded_pairs: IntArray = field(default_factory=lambda: np.empty((0, 2), np.int64))


class ReviewPlan(NamedTuple):
    """The item and the judge of each review, the most valuable first."""

    item_indices: IntArray
    judge_indices: IntArray


def allocate_reviews(
    means: FloatArray, variances: FloatArray, noise: float, count: int, top: int | None = None
) -> IntArray:
    """Return the item of each of `count` reviews, by any judges, the most valuable first.

    `noise` is the standard deviation of a review. `top=None` serves the whole order.

    >>> allocate_reviews(np.array([9.0, 5.0, 5.0, 0.0]), np.ones(4), 1.0, 4, top=2).tolist()
    [1, 2, 1, 2]
    """
    approximation = GaussianApproximation(means, variances)
    queue = _ReviewQueue(approximation, DesignObjective(top), noise)
    item_indices = np.empty(count, np.int64)
    for position in range(count):
        item_indices[position] = item = queue.pop_item()
        queue.record_review(item, noise)
    return item_indices


def plan_reviews(
    approximation: GaussianApproximation, objective: DesignObjective, pool: JudgePool, count: int
) -> ReviewPlan:
    """Assign `count` reviews, or all that `pool` allows if that is fewer.

    Each goes to the item that gains most from it, and to that item's most precise available judge.
    No judge receives an item twice. Equal candidates are taken in index order.
    """
    queue = _ReviewQueue(approximation, objective, float(np.median(pool.noises)))
    excluded_judges = defaultdict(list)
    for item, judge in pool.excluded_pairs.tolist():
        excluded_judges[item].append(judge)
    remaining_capacities = pool.capacities.copy()
    reviews: list[tuple[int, int]] = []
    while len(reviews) < count and queue and remaining_capacities.any():
        item = queue.pop_item()
        is_available = remaining_capacities > 0
        is_available[excluded_judges[item]] = False
        if not is_available.any():
            continue
        is_best = is_available & (pool.noises == pool.noises[is_available].min())
        judge = int(np.where(is_best, remaining_capacities, 0).argmax())
        reviews.append((item, judge))
        excluded_judges[item].append(judge)
        remaining_capacities[judge] -= 1
        queue.record_review(item, pool.noises[judge])
    return ReviewPlan(*np.array(reviews, np.int64).reshape(-1, 2).T)


class _ReviewQueue:
    """A priority queue of items, by the fall in loss from one more review with `noise`."""

    def __init__(
        self, approximation: GaussianApproximation, objective: DesignObjective, noise: float
    ) -> None:
        self._weights: list[float] = objective.compute_item_weights(approximation).tolist()
        self._variances: list[float] = approximation.variances.tolist()
        self._noise_variance = noise**2
        self._heap = sorted(map(self._create_entry, range(len(self._weights))))

    def __len__(self) -> int:
        return len(self._heap)

    def pop_item(self) -> int:
        """Remove and return the item that gains most."""
        _, item = heapq.heappop(self._heap)
        return item

    def record_review(self, item: int, noise: float) -> None:
        """Reinsert `item`, with the variance that it has after a review with `noise`."""
        self._variances[item] *= noise**2 / (self._variances[item] + noise**2)
        heapq.heappush(self._heap, self._create_entry(item))

    def _create_entry(self, item: int) -> tuple[float, int]:
        variance = self._variances[item]
        return -self._weights[item] * variance**2 / (variance + self._noise_variance), item
