"""Exact solution of the linear ordering problem, which every pairwise optimum reduces to."""

import itertools
import math
import time
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core import ordering as core
from pyrank._core.tournament import find_strong_components
from pyrank.arrays import IntArray
from pyrank.decision.ordering_problem import OrderingProblem
from pyrank.decision.ranking import Ranking
from pyrank.labels import Label
from pyrank.summary.note import Note
from pyrank.validation import validate_float

DEFAULT_SEARCH_TIMEOUT = 60.0
"""Seconds, for the order of least expected loss."""

# Building the result takes passes over the matrix, as the setup does. The time reserved for it is
# a multiple of the setup time, up to a fraction of the timeout.
_RESERVED_SETUP_MULTIPLE = 2
_MAX_RESERVED_FRACTION = 0.05


def linear_ordering(
    counts: ArrayLike,
    time_limit: float | None = None,
    *,
    items: Iterable[Label] | None = None,
    tie_break: ArrayLike | None = None,
    settle_unique: bool = False,
) -> Ranking:
    """Find the order that minimizes Σ `counts[t, s]` over all pairs with s ahead of t.

    Parameters
    ----------
    counts : array_like
        A square matrix of finite numbers, in which `[s, t]` is the support for s ahead of t, such
        as a number of judges. The diagonal is ignored.
    time_limit : float, optional
        Seconds after which the best order so far is returned, with `optimal=False`. By default
        there is no limit.
    items : iterable of Label, optional
        Labels for the rows, which make the result independent of the row order. For a pandas data
        frame they default to its columns.
    tie_break : array_like, optional
        A second matrix like `counts`. Among the optimal orders, one with the minimum cost under it
        is returned. `value`, `bound` and `unique` still refer to `counts`.
    settle_unique : bool
        Whether to determine `unique` at any cost within `time_limit`. Otherwise it is left `None`
        once that has taken several times as long as finding the order.

    Returns
    -------
    Ranking
        A ranking without ties, with `value`, `bound`, `optimal` and `unique`.

    Raises
    ------
    InputError
        If a matrix is not square, has more than 5,000 rows or has a non-finite element, if `items`
        does not match it, or if `time_limit` is negative.

    Examples
    --------
    >>> best = linear_ordering([[0, 5, 2], [2, 0, 6], [4, 1, 0]], items="abc")
    >>> best.order, best.value, best.optimal, best.unique
    (['a', 'b', 'c'], 7.0, True, True)
    """
    start_time = time.monotonic()
    timeout_seconds = validate_timeout(time_limit)
    problem = OrderingProblem(counts, items)
    tie_break_margins = None if tie_break is None else problem.compute_tie_break_margins(tie_break)
    setup_seconds = time.monotonic() - start_time
    reserved_seconds = min(
        _RESERVED_SETUP_MULTIPLE * setup_seconds, _MAX_RESERVED_FRACTION * timeout_seconds
    )
    deadline = start_time + timeout_seconds - reserved_seconds

    solution = core.solve_linear_ordering(
        problem.margins, bool(settle_unique), deadline - time.monotonic()
    )
    if not solution.optimal:
        return problem.build_unproved_ranking(solution.order, solution.gap)
    if tie_break_margins is None or solution.unique:
        return problem.build_optimal_ranking(solution.order, solution.unique)

    preferred_order = core.break_tie(
        problem.margins, solution.order, tie_break_margins, deadline - time.monotonic()
    )
    if preferred_order is None:
        note = Note("Time ran out before ties were broken.", code="tie_break_timeout")
        return problem.build_optimal_ranking(solution.order, solution.unique, note)
    unique = solution.unique if preferred_order == solution.order else False
    return problem.build_optimal_ranking(preferred_order, unique)


def optimal_orders(counts: ArrayLike, *, items: Iterable[Label] | None = None) -> Iterator[Ranking]:
    """Enumerate the optimal orders of `linear_ordering` lazily.

    Parameters
    ----------
    counts : array_like
        A square matrix, as for `linear_ordering`.
    items : iterable of Label, optional
        Labels for the rows.

    Returns
    -------
    iterator of Ranking
        Each optimal order once. There can be m! of them for m items, so limit the iteration with
        `itertools.islice`.

    Raises
    ------
    InputError
        If `counts` or `items` is invalid, as for `linear_ordering`.

    Examples
    --------
    >>> cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    >>> sorted(str(ranking) for ranking in optimal_orders(cycle, items="abc"))
    ['a > b > c', 'b > c > a', 'c > a > b']
    """
    return _enumerate_optima(OrderingProblem(counts, items))


def find_ordered_blocks(counts: ArrayLike) -> list[IntArray]:
    """Return groups of row indices that every optimal order lists consecutively, in this order."""
    arcs = OrderingProblem(counts).margins > 0
    return [np.array(component) for component in find_strong_components(arcs)]


def validate_timeout(time_limit: float | None, default: float = math.inf) -> float:
    """Return `time_limit` in seconds. `None` means `default`, and `math.inf` means no limit."""
    if time_limit is None:
        return default
    if time_limit == math.inf:
        return math.inf
    return validate_float("time_limit", time_limit, 0)


def _enumerate_optima(problem: OrderingProblem) -> Iterator[Ranking]:
    orders = iter(core.OptimalOrderEnumerator(problem.margins).next, None)
    first_two_orders = list(itertools.islice(orders, 2))
    for order in itertools.chain(first_two_orders, orders):
        yield problem.build_optimal_ranking(order, unique=len(first_two_orders) == 1)
