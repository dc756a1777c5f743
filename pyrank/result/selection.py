"""Validates the arguments of a selection, and labels the one that `decision` computes."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from pyrank.arrays import BoolArray, FloatArray
from pyrank.decision.budget import BudgetProblem
from pyrank.decision.rank_distribution import RankDistribution
from pyrank.decision.ranking import Ranking
from pyrank.decision.selection import find_undecided_items, select_most_probable
from pyrank.errors import InputError, Option
from pyrank.labels import Label, Labels, format_labels, is_keyed_by
from pyrank.summary.selection import Selection, SelectionRow, Tier
from pyrank.validation import validate_float, validate_integer, validate_type


def select_items(
    distribution: RankDistribution,
    ranking: Ranking,
    unobserved_items: Labels,
    k: int | None,
    costs: Mapping[Label, float] | Iterable[float] | None,
    budget: float | None,
    select_above: float,
    decline_below: float,
) -> Selection:
    """See `Result.select_items`. The probability of an unobserved item is only the prior."""
    items = ranking.items
    if k is not None or budget is None:
        k = validate_integer("k", k, 1, len(items))
    validate_thresholds(select_above, decline_below)
    item_costs = validate_budget(costs, budget, items)
    expected_values = None
    if budget is not None and item_costs is not None:
        ranks = np.arange(1, len(items) + 1)
        rank_values = (len(items) + 1 - ranks) / len(items) if k is None else 1.0 * (ranks <= k)
        problem = BudgetProblem(distribution, ranking.indices, rank_values, item_costs, budget)
        selected_set, expected_values = problem.solve(), problem.expected_values
    else:
        assert k is not None
        selected_set = select_most_probable(distribution, ranking, k)

    is_undecided = find_undecided_items(selected_set, select_above, decline_below)
    unobserved_set = set(unobserved_items)
    is_undecided |= [item in unobserved_set for item in items]
    rows = [
        SelectionRow(
            item=items[index],
            probability=float(selected_set.probabilities[index]),
            is_selected=bool(selected_set.is_selected[index]),
            is_tied=bool(selected_set.is_tied[index]),
            tier=_get_tier(selected_set.is_selected, is_undecided, index),
            cost=None if item_costs is None else float(item_costs[index]),
            expected_value=None if expected_values is None else float(expected_values[index]),
        )
        for index in selected_set.order
    ]
    return Selection(
        rows=tuple(rows),
        top=k,
        budget=None if budget is None else float(budget),
        select_above=float(select_above),
        decline_below=float(decline_below),
    )


def resolve_selection(
    top: int | None,
    selection: Selection | None,
    select_top: Callable[[int], Selection],
    item_count: int,
) -> tuple[int | None, Selection | None]:
    """Return both arguments, with one that is `None` derived from the other."""
    if selection is None:
        return top, None if top is None else select_top(
            min(validate_integer("top", top), item_count)
        )
    if top not in (None, validate_type("selection", selection, Selection).top):
        raise InputError(
            f"top={top} differs from the k={selection.top} of selection; pass only one of them",
            code="conflicting_options",
            parameter="top",
        )
    return selection.top, selection


def validate_thresholds(select_above: float, decline_below: float) -> None:
    """Check that both are probabilities, in the right order."""
    validate_float("select_above", select_above, 0, 1)
    if validate_float("decline_below", decline_below, 0, 1) > select_above:
        raise InputError(
            t"{Option('decline_below', decline_below)} must not exceed "
            t"{Option('select_above', select_above)}",
            code="conflicting_options",
            parameter="decline_below",
        )


def validate_budget(costs: Any, budget: float | None, items: Labels) -> FloatArray | None:
    """Return each item's cost, or `None` without a budget."""
    if costs is None and budget is None:
        return None
    if costs is None or budget is None:
        raise InputError(
            t"{Option('costs')} and {Option('budget')} must be passed together",
            code="conflicting_options",
            parameter="costs" if costs is None else "budget",
        )
    if is_keyed_by(costs, items):
        if missing_items := [item for item in items if item not in costs]:
            raise InputError(
                f"costs has no cost for {format_labels(missing_items)}",
                code="unknown_label",
                parameter="costs",
                labels=missing_items,
            )
        costs = [costs[item] for item in items]
    costs = list(costs) if isinstance(costs, Iterable) else [costs]
    if len(costs) != len(items):
        raise InputError(
            f"costs must have a cost for each of the {len(items):,} items, not {len(costs):,}",
            code="shape_mismatch",
            parameter="costs",
        )
    item_costs = np.array(
        [
            validate_float(f"the cost of {item!r}", cost, 0)
            for item, cost in zip(items, costs, strict=True)
        ]
    )
    if validate_float("budget", budget) < max(item_costs.min(), math.ulp(0)):
        raise InputError(
            f"budget must be positive and at least the lowest cost, {item_costs.min():g}, "
            f"not {budget:g}",
            code="invalid_value",
            parameter="budget",
            value=budget,
        )
    return item_costs


def _get_tier(is_selected: BoolArray, is_undecided: BoolArray, index: int) -> Tier:
    if is_undecided[index]:
        return "discuss"
    return "select" if is_selected[index] else "decline"
