"""Gordon and Truchon's loss function, which `Loss(eta, theta)` creates."""

import time
from dataclasses import dataclass
from typing import override

import numpy as np

from pyrank._core import loss as core
from pyrank._core.tournament import find_strong_components
from pyrank.arrays import FloatArray, IntArray, RankDraws
from pyrank.decision.linear_ordering import DEFAULT_SEARCH_TIMEOUT, linear_ordering
from pyrank.decision.losses.base import Choice, NativeLoss
from pyrank.limits import MAX_FIT_ITEMS
from pyrank.validation import validate_float

MAX_EXPONENT = 20

# A larger cycle of items takes seconds to prove, for a gain far below the Monte Carlo error. Only a
# timeout above the default asks for that proof.
_MAX_QUICKLY_PROVED_ITEMS = 1_200


@dataclass(frozen=True)
class Overtaking(NativeLoss):
    """The sum over m items of `overtakers ** eta * (m - true rank + 1) ** theta`."""

    name = "overtaking"
    separable = True
    eta: float = 1
    theta: float = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "eta", validate_float("eta", self.eta, 0, MAX_EXPONENT))
        object.__setattr__(self, "theta", validate_float("theta", self.theta, 0, MAX_EXPONENT))

    def compute_pair_costs(self, draws: RankDraws) -> FloatArray:
        """Return the matrix whose `[s, t]` is the total loss at η = 1 of ranking t ahead of s."""
        return core.compute_pair_costs(draws, self.theta)

    @override
    def minimise(self, draws: RankDraws, tiers: IntArray, seconds: float) -> Choice:
        if len(tiers) > MAX_FIT_ITEMS:
            return self._search_locally(draws, tiers, time.monotonic() + seconds)
        if self.eta == 1:
            return self._solve_linear_orderings(draws, tiers, seconds)
        return super().minimise(draws, tiers, seconds)

    def _search_locally(
        self, draws: RankDraws, precedence_groups: IntArray, deadline: float
    ) -> Choice:
        """Search without an items × items matrix. The only lower bound is then 0."""
        order_indices, groups = _split_groups(precedence_groups)
        for group in groups:
            group[:] = self._search_in_windows(draws, group, deadline)
        return Choice(order_indices, float(self.of_draws(draws, order_indices).mean()))

    def _search_in_windows(self, draws: RankDraws, group: IntArray, deadline: float) -> list[int]:
        return core.search_in_windows(
            draws, self.theta, group.tolist(), deadline - time.monotonic()
        )

    def _solve_linear_orderings(
        self, draws: RankDraws, precedence_groups: IntArray, timeout_seconds: float
    ) -> Choice:
        """Solve one linear ordering problem for each group: at η = 1 the loss sums over pairs."""
        deadline = time.monotonic() + timeout_seconds
        pair_costs = self.compute_pair_costs(draws)
        order_indices, groups = _split_groups(precedence_groups)
        total_gap = 0.0
        group_uniqueness: set[bool | None] = set()
        for group in groups:
            costs = pair_costs[np.ix_(group, group)]
            if timeout_seconds <= DEFAULT_SEARCH_TIMEOUT and _is_proof_slow(costs):
                group[:] = self._search_in_windows(draws, group, deadline)
                costs = pair_costs[np.ix_(group, group)]
                total_gap += np.triu(costs.T - costs).clip(min=0).sum()
                group_uniqueness.add(None)
                continue
            ranking = linear_ordering(costs, max(deadline - time.monotonic(), 0))
            assert ranking.value is not None
            assert ranking.bound is not None
            group[:] = group[ranking.indices]
            total_gap += ranking.value - ranking.bound
            group_uniqueness.add(ranking.unique)
        return Choice(order_indices, total_gap / len(draws), _combine_uniqueness(group_uniqueness))


def _split_groups(precedence_groups: IntArray) -> tuple[IntArray, list[IntArray]]:
    """Return the items sorted by group, and a view of each group that has several items."""
    order_indices = np.argsort(precedence_groups, kind="stable")
    _, group_sizes = np.unique(precedence_groups, return_counts=True)
    groups = np.split(order_indices, group_sizes.cumsum()[:-1])
    return order_indices, [group for group in groups if len(group) > 1]


def _is_proof_slow(pair_costs: FloatArray) -> bool:
    if len(pair_costs) <= _MAX_QUICKLY_PROVED_ITEMS:
        return False
    return (
        max(map(len, find_strong_components(pair_costs > pair_costs.T))) > _MAX_QUICKLY_PROVED_ITEMS
    )


def _combine_uniqueness(values: set[bool | None]) -> bool | None:
    """Return the three-valued conjunction of `values`, where `None` means unknown."""
    if False in values:
        return False
    if None in values:
        return None
    return True
