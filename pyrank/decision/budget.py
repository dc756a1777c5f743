"""Selects the items of greatest expected value whose costs fit a budget: a 0-1 knapsack."""

import numpy as np
lazy from scipy.optimize import Bounds, LinearConstraint, milp

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.decision.rank_distribution import RankDistribution
from pyrank.decision.selection import TIE_STANDARD_ERRORS, SelectedSet, compute_standard_score
from pyrank.errors import InputError

_SOLVER_TIMEOUT = 30  # seconds
_SOLVER_BUDGET = 1e6  # Costs are rescaled to this budget, since the solver's tolerance is absolute.
_BUDGET_TOLERANCE = 1e-12  # relative: 0.1 + 0.2 fits a budget of 0.3
_MAX_TIE_SEARCHES = 5
_MAX_SIMULATED_VALUES = 4_000_000


class BudgetProblem:
    """The item of true rank r is worth `rank_values[r - 1]`, and `costs` are per item.

    `ranking_order` lists the item indices, and decides among equally good selections.
    """

    def __init__(
        self,
        distribution: RankDistribution,
        ranking_order: IntArray,
        rank_values: FloatArray,
        costs: FloatArray,
        budget: float,
    ) -> None:
        self._distribution = distribution
        self._order = ranking_order
        self._rank_values = rank_values
        self._costs = costs
        self._budget = budget * (1 + _BUDGET_TOLERANCE)
        self.expected_values = np.array(
            [rank_values[ranks - 1].mean() for ranks in distribution.pooled_draws.T]
        )

    def solve(self) -> SelectedSet:
        """Return the optimal selection, with the items in which a tied selection differs."""
        is_selected = self._maximize_value()
        assert is_selected is not None  # The empty selection is feasible.
        probabilities = self._estimate_probabilities()
        order = self._order[np.lexsort((-probabilities[self._order], ~is_selected[self._order]))]
        return SelectedSet(order, probabilities, is_selected, self._find_ties(is_selected))

    def _maximize_value(self, forbidden_set: BoolArray | None = None) -> BoolArray | None:
        """Return the best selection that lacks some item of `forbidden_set`, if there is one."""
        order = self._order
        costs = self._costs[order] * (_SOLVER_BUDGET / self._budget)
        constraints = [LinearConstraint(costs[np.newaxis], ub=_SOLVER_BUDGET)]
        if forbidden_set is not None:
            members = forbidden_set[np.newaxis, order].astype(float)
            constraints.append(LinearConstraint(members, ub=members.sum() - 1))
        is_candidate = (self.expected_values[order] > 0) & (costs <= _SOLVER_BUDGET)
        solution = milp(
            -self.expected_values[order],
            constraints=constraints,
            integrality=np.ones(len(order), np.int64),
            bounds=Bounds(0, is_candidate.astype(float)),
            options={"time_limit": _SOLVER_TIMEOUT, "mip_rel_gap": 0},
        )
        if solution.status == 1:
            raise InputError(
                f"the best selection within the budget was not proved in {_SOLVER_TIMEOUT} "
                "seconds; round the costs to fewer digits",
                code="limit_exceeded",
                parameter="costs",
            )
        if solution.x is None:
            return None
        is_selected = np.zeros(len(order), bool)
        is_selected[order] = solution.x > 0.5
        return is_selected

    def _find_ties(self, is_selected: BoolArray) -> BoolArray:
        """Search repeatedly for the best selection that drops an item not yet known to be tied."""
        is_tied = np.zeros(len(is_selected), bool)
        for _ in range(_MAX_TIE_SEARCHES):
            is_firm = is_selected & ~is_tied
            if not is_firm.any():
                break
            alternative = self._maximize_value(forbidden_set=is_firm)
            if alternative is None or not self._are_tied(is_selected, alternative):
                break
            is_tied |= alternative != is_selected

        # Items of one cost can replace each other, however many they are.
        for cost in np.unique(self._costs[is_tied]):
            members = self._costs == cost
            for side in is_selected, ~is_selected:
                if not (rivals := np.flatnonzero(members & is_tied & ~side)).size:
                    continue
                for item in np.flatnonzero(members & side & ~is_tied):
                    alternative = is_selected.copy()
                    alternative[[item, rivals[0]]] ^= True
                    is_tied[item] = self._are_tied(is_selected, alternative)
        return is_tied

    def _are_tied(self, first: BoolArray, second: BoolArray) -> bool:
        items = np.flatnonzero(first != second)
        values = self._rank_values[self._distribution.rank_draws[..., items] - 1]
        differences = values @ np.where(first[items], 1.0, -1.0)
        return compute_standard_score(differences) <= TIE_STANDARD_ERRORS

    def _estimate_probabilities(self) -> FloatArray:
        """Return how often each item is funded when a draw's best value for money goes first."""
        draws = self._distribution.pooled_draws
        draws = draws[:: draws.size // _MAX_SIMULATED_VALUES + 1]
        values = self._rank_values[draws - 1]
        orders = np.lexsort((draws, self._costs / np.where(values > 0, values, np.nan)))
        remaining_budgets = np.full(len(draws), self._budget)
        funded_counts = np.zeros(len(self._costs))
        for items in orders.T:
            has_value = values[np.arange(len(draws)), items] > 0
            is_funded = has_value & (self._costs[items] <= remaining_budgets)
            remaining_budgets -= is_funded * self._costs[items]
            np.add.at(funded_counts, items, is_funded.astype(float))
        return funded_counts / len(draws)
