"""Curves that need no data: of losses, and of a vote model."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np
lazy from matplotlib.axes import Axes

from pyrank.arrays import FloatArray
from pyrank.decision.loss import Loss
from pyrank.rendering.plots.style import COLORS, MARKERS, prepare_axes
from pyrank.rendering.plots.text import set_integer_ticks

_MAX_SWAP_TICKS = 10

# The in-group indicator of the better item minus that of the worse item, by curve label.
_GROUP_INDICATOR_DIFFERENCES = {
    "The better item is the judge's own": 1,
    "Neither is": 0,
    "The worse item is": -1,
}


def plot_swap_losses(losses: Iterable[Loss], item_count: int, ax: Axes | None) -> Axes:
    """Plot the loss of each adjacent swap, relative to the loss of the reversed order."""
    true_ranks = np.arange(1, item_count + 1)
    swap_ranks = true_ranks[:-1]
    swapped_rankings = [
        true_ranks + (true_ranks == rank) - (true_ranks == rank + 1) for rank in swap_ranks
    ]
    ax = prepare_axes(ax)
    for loss, color, marker in zip(losses, cycle(COLORS), cycle(MARKERS)):
        reversal_loss = loss(true_ranks, true_ranks[::-1]) or 1
        relative_losses = [loss(true_ranks, ranks) / reversal_loss for ranks in swapped_rankings]
        label = repr(loss) if loss.eta is None else f"η = {loss.eta:g}, θ = {loss.theta:g}"
        ax.plot(swap_ranks, relative_losses, color=color, marker=marker, label=label)
    ticks = swap_ranks[:: 1 + item_count // _MAX_SWAP_TICKS]
    ax.set_xticks(ticks, [f"{rank} ↔ {rank + 1}" for rank in ticks])
    ax.set(
        xlabel="Places swapped", ylabel="Loss, as a share of the reversed order's", ylim=(0, None)
    )
    ax.legend(frameon=False, fontsize="small", ncols=2)
    return ax


def plot_agreement(
    alpha: float, beta: float, gamma: float, max_distance: int, ax: Axes | None
) -> Axes:
    """Plot the logistic of a vote model's log-odds against the rank distance of two items."""
    distances = np.arange(1, max_distance + 1)
    differences = _GROUP_INDICATOR_DIFFERENCES if gamma else {"Any pair": 0}
    curves = {
        label: (1 + np.tanh((alpha + beta * (distances - 1) + gamma * difference) / 2)) / 2
        for label, difference in differences.items()
    }
    return plot_agreement_curves(curves, ax)


def plot_agreement_curves(curves: dict[str, FloatArray], ax: Axes | None) -> Axes:
    """Plot probabilities of the right order at the rank distances 1, 2, …, by label."""
    max_distance = max(map(len, curves.values()))
    distances = np.arange(1, max_distance + 1)
    ax = prepare_axes(ax)
    for (label, probabilities), color, marker in zip(curves.items(), COLORS, MARKERS, strict=False):
        ax.plot(distances, probabilities, color=color, marker=marker, label=label)
    ax.set(xlabel="Places apart in the true order", ylabel="Probability of the right order")
    lower_limit, _ = ax.get_ylim()
    ax.set_ylim(min(0.5, lower_limit), 1.01)
    set_integer_ticks(ax.xaxis, max_distance)
    ax.legend(frameon=False, fontsize="small")
    return ax
