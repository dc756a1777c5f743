"""Plots of results. Each function draws on `ax`, or on a new figure, and returns the axes.

The colors are safe for color-blind readers, and no meaning depends on color alone.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
lazy from matplotlib.axes import Axes

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, argsort_labels, format_labels
from pyrank.posterior import Posterior, get_fitted_model
from pyrank.rendering.plots.arc_diagram import plot_arc_diagram
from pyrank.rendering.plots.critical_difference import plot_critical_difference
from pyrank.rendering.plots.curves import plot_agreement, plot_agreement_curves, plot_swap_losses
from pyrank.rendering.plots.parameters import plot_histogram, plot_trace
from pyrank.rendering.plots.ranks import (
    plot_intervals,
    plot_pairwise_probabilities,
    plot_rank_probabilities,
)
from pyrank.result import Result
from pyrank.summary.parameter_labels import ParameterLabel, get_parameter_label
from pyrank.validation import validate_integer, validate_type
lazy from pyrank.tournament import Tournament
lazy from pyrank.vote_model import VoteModel

__all__ = [
    "agreement",
    "critical_difference",
    "intervals",
    "pairwise",
    "parameter",
    "rank_probabilities",
    "study_curves",
    "swap_losses",
    "tournament",
    "trace",
]

_PAPER_LOSSES = Loss(0.5, 1), Loss(1, 0), Loss(1, 0.5), Loss(1, 1), Loss(1, 2)
_MAX_SWAP_ITEMS = 1000
_MAX_RANK_DISTANCE = 10_000
_MAX_AGREEMENT_PAIRS = 50  # for each distance
_TOURNAMENT_SEARCH_TIMEOUT = 10


class _StudyResults(Protocol):
    def plot(self, x: str | None, y: str, ax: Axes | None, **where: Any) -> Axes: ...


class _DisplayOrder(NamedTuple):
    """The items from best to worst, with a point estimate of each rank."""

    indices: IntArray
    labels: list[Label]
    ranks: FloatArray | IntArray
    rank_label: str


def intervals(
    result: Result | Posterior, level: float = 0.9, top: int | None = None, ax: Axes | None = None
) -> Axes:
    """Plot each item's rank interval, best first, with a marker at its rank.

    Parameters
    ----------
    result : Result or Posterior
        For a posterior, the markers are the mean ranks.
    level : float
        The probability that each interval contains the true rank.
    top : int, optional
        Draws a line after this many items.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `result` has another type, or `level` or `top` is out of range.

    Examples
    --------
    >>> import pyrank as pr
    >>> from matplotlib.figure import Figure
    >>> posterior = pr.Posterior.from_draws([[1, 3, 2], [1, 2, 3], [1, 3, 2]], "abc")
    >>> ax = pr.plot.intervals(posterior, ax=Figure().add_subplot())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['b', 'c', 'a']
    """
    order = _compute_display_order(result)
    if top is not None:
        top = validate_integer("top", top, 1, len(order.labels))
    return plot_intervals(
        order.labels,
        result.intervals(level)[order.indices],
        order.ranks,
        point_label=order.rank_label,
        level=level,
        top=top,
        ax=ax,
    )


def critical_difference(result: Result, ax: Axes | None = None) -> Axes:
    """Plot the items' mean ranks, with a bar along each group that cannot be told apart.

    Parameters
    ----------
    result : Result
        The bars are the `tiers` of its `summarize_benchmark`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `result` has another type, or more than 2,000 items.
    """
    benchmark = validate_type("result", result, Result).benchmark
    mean_ranks = benchmark.mean_ranks[benchmark.order]
    return plot_critical_difference(benchmark.labels, mean_ranks, benchmark.group_ranges, ax)


def rank_probabilities(result: Result | Posterior, ax: Axes | None = None) -> Axes:
    """Plot a heat map of each item's probability of each rank.

    Parameters
    ----------
    result : Result or Posterior
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `result` has another type.
    """
    order = _compute_display_order(result)
    return plot_rank_probabilities(order.labels, result.rank_probabilities()[order.indices], ax)


def pairwise(result: Result | Posterior, ax: Axes | None = None, names: bool = True) -> Axes:
    """Plot a heat map of the probability that the row's item is ahead of the column's.

    Parameters
    ----------
    result : Result or Posterior
    ax : Axes, optional
    names : bool
        Whether to label the rows. `False` numbers them like the columns, for a small figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `result` has another type.
    """
    order = _compute_display_order(result)
    probabilities = result.pairwise()[np.ix_(order.indices, order.indices)]
    return plot_pairwise_probabilities(order.labels if names else None, probabilities, ax)


def parameter(result: Result | Posterior, name: str | None = None, ax: Axes | None = None) -> Axes:
    """Plot a parameter's posterior, with its mean and 90% interval.

    Parameters
    ----------
    result : Result or Posterior
    name : str, optional
        A scalar parameter of the fit, such as `"gamma"`. The default is its first: `"alpha"` in
        the Mallows family, and `"sigma"` in the utility family.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `result` has another type, or no scalar parameter `name`.
    """
    return plot_histogram(*_get_scalar_parameter(result, name), ax)


def trace(result: Result | Posterior, name: str | None = None, ax: Axes | None = None) -> Axes:
    """Plot each chain's draws of a parameter. Converged chains look alike.

    Parameters
    ----------
    result : Result or Posterior
    name : str, optional
        A scalar parameter of the fit, such as `"gamma"`. The default is its first: `"alpha"` in
        the Mallows family, and `"sigma"` in the utility family.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `result` has another type, or no scalar parameter `name`.
    """
    return plot_trace(*_get_scalar_parameter(result, name), ax)


def tournament(
    graph: Tournament, order: Ranking | Iterable[Label] | None = None, ax: Axes | None = None
) -> Axes:
    """Plot an arc diagram: wins that follow the order on the left, and violations on the right.

    Above 30 items, the only wins on the left are those between adjacent items.

    Parameters
    ----------
    graph : Tournament
    order : Ranking or iterable of Label, optional
        The labels, best first. By default an order with the fewest violations.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `order` does not list each item of `graph` once.
    """
    if order is None:
        order = graph.optimal_order(time_limit=_TOURNAMENT_SEARCH_TIMEOUT)
    if isinstance(order, Ranking):
        labels = order.order
    else:
        order = labels = list(order)
    backward_arcs = graph.backward_arcs(order)
    positions = {label: position for position, label in enumerate(labels, 1)}
    item_positions = np.array([positions[item] for item in graph.items])
    violations = [[positions[winner], positions[loser]] for winner, loser in backward_arcs]
    wins = item_positions[np.argwhere(graph.arcs)]
    return plot_arc_diagram(labels, wins, np.array(violations, np.int64).reshape(-1, 2), ax)


def study_curves(
    results: _StudyResults,
    x: str | None = None,
    y: str = "risk",
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Plot a metric of a study, with a curve for each rule. This is `results.plot`.

    Parameters
    ----------
    results : pyrank.study.Results
    x : str, optional
        `"n_judges"`, `"n_items"` or a model parameter. By default the first that varies.
    y : str
        `"risk"`, `"difference"`, `"right_winner"` or `"right_order"`.
    ax : Axes, optional
    **where
        Keeps only the rows with these values, such as `n_items=10`.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If a column is unknown, no row matches, or more than 8 settings remain.
    """
    return results.plot(x, y, ax, **where)


def swap_losses(losses: Iterable[Loss] = _PAPER_LOSSES, m: int = 4, ax: Axes | None = None) -> Axes:
    """Plot the loss of swapping adjacent items, relative to that of reversing the order.

    The defaults give Figure 1 of Gordon and Truchon.

    Parameters
    ----------
    losses : iterable of Loss
    m : int
        The number of items, from 2 to 1,000.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `m` is out of range.
    """
    return plot_swap_losses(losses, validate_integer("m", m, 2, _MAX_SWAP_ITEMS), ax)


def agreement(
    model: VoteModel | Result | Posterior, gaps: int = 10, ax: Axes | None = None
) -> Axes:
    """Plot the probability that a judge orders two items correctly, against their rank distance.

    For a `VoteModel` it is the logistic of the log-odds, as in Figure 2 of Gordon and Truchon. The
    probabilities within complete ballots are higher: see `VoteModel.pair_probabilities`. For a fit
    of either family, it is that a typical, unbiased judge agrees with the estimated order.

    Parameters
    ----------
    model : VoteModel, Result or Posterior
    gaps : int
        The largest distance, from 1 to 10,000.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If `gaps` is out of range, or `model` has draws but no fit.
    """
    max_distance = validate_integer("gaps", gaps, 1, _MAX_RANK_DISTANCE)
    if not isinstance(model, Result | Posterior):
        return plot_agreement(model.alpha, model.beta, model.gamma, max_distance, ax)
    fit = get_fitted_model(_get_posterior(model))
    order = _compute_display_order(model).indices
    distances = np.arange(1, min(max_distance, len(order) - 1) + 1)
    probabilities = []
    for distance in distances:
        pair_count = len(order) - distance
        positions = np.arange(0, pair_count, pair_count // _MAX_AGREEMENT_PAIRS + 1)
        outcomes = fit.family.predict_outcomes(fit, order[positions], order[positions + distance])
        probabilities.append(outcomes.mean())
    return plot_agreement_curves({"Any pair": np.array(probabilities)}, ax)


def _get_posterior(result: Result | Posterior) -> Posterior:
    if isinstance(result, Result):
        return result.calibrated
    if not isinstance(result, Posterior):
        raise InputError(
            f"result must be a Result or a Posterior, not a {type(result).__name__}",
            code="invalid_type",
            parameter="result",
        )
    return result


def _compute_display_order(result: Result | Posterior) -> _DisplayOrder:
    if isinstance(result, Result):
        indices = result.ranking.indices
        return _DisplayOrder(indices, result.order, result.ranking.ranks[indices], "Place")
    mean_ranks = _get_posterior(result).mean_ranks()
    sorted_indices = argsort_labels(result.items)
    indices = sorted_indices[np.argsort(mean_ranks[sorted_indices], kind="stable")]
    labels = [result.items[index] for index in indices]
    return _DisplayOrder(indices, labels, mean_ranks[indices], "Mean rank")


def _get_scalar_parameter(
    result: Result | Posterior, name: str | None
) -> tuple[FloatArray, ParameterLabel]:
    parameters = _get_posterior(result).params
    scalar_names = [key for key, draws in parameters.items() if draws.ndim == 2]
    if name is None:
        name = next(iter(scalar_names), None)
    if name is None or name not in scalar_names:
        raise InputError(
            f"name must be a scalar parameter of the fit, not {name!r}; "
            f"it has {format_labels(scalar_names) or 'none'}",
            code="invalid_choice",
            parameter="name",
            value=name,
            choices=tuple(scalar_names),
        )
    return parameters[name], get_parameter_label(name)
