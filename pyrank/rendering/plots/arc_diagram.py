"""A tournament as an arc diagram."""

from collections.abc import Sequence

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import LineCollection

from pyrank.arrays import FloatArray, IntArray
from pyrank.labels import Label
from pyrank.rendering.plots.style import (
    BLUE,
    MAX_ROWS_WITH_LARGE_MARKERS,
    RED,
    add_legend_above,
    compute_axis_length,
    prepare_axes,
)
from pyrank.rendering.plots.text import set_label_ticks

_MAX_ITEMS_WITH_ALL_ARCS = 30
_THIN_LINE_VIOLATION_COUNT = 100
_POINTS_PER_ARC = 33


def plot_arc_diagram(
    labels: Sequence[Label], wins: IntArray, violations: IntArray, ax: Axes | None
) -> Axes:
    """Plot `labels` from top to bottom, with forward arcs on the left and violations on the right.

    Each row of `wins` and `violations` holds the 1-based positions of a winner and a loser.
    """
    item_count = len(labels)
    winner_positions, loser_positions = wins.T
    if item_count <= _MAX_ITEMS_WITH_ALL_ARCS:
        forward_arcs = wins[loser_positions > winner_positions]
        forward_label = "Wins"
    else:
        forward_arcs = wins[loser_positions == winner_positions + 1]
        forward_label = "Wins over the next"

    ax = prepare_axes(ax, 7, 1.6 + compute_axis_length(item_count))
    ax.add_collection(
        LineCollection(
            _compute_arc_paths(forward_arcs), color="0.65", linewidth=0.7, label=forward_label
        )
    )
    ax.add_collection(
        LineCollection(
            _compute_arc_paths(violations),
            color=RED,
            linewidth=1.6 if len(violations) < _THIN_LINE_VIOLATION_COUNT else 0.5,
            label=f"Violations, won by the lower item: {len(violations):,}",
        )
    )
    positions = np.arange(1, item_count + 1)
    marker_size = 6 if item_count <= MAX_ROWS_WITH_LARGE_MARKERS else 3
    ax.plot(np.zeros(item_count), positions, "o", color=BLUE, markersize=marker_size)
    ax.set(xticks=[], ylim=(item_count + 0.6, 0.4), axisbelow=True)
    ax.grid(axis="y", color="0.94")
    ax.spines[:].set_visible(False)
    add_legend_above(ax)
    set_label_ticks(ax.yaxis, labels)
    return ax


def _compute_arc_paths(arcs: IntArray) -> list[FloatArray]:
    """Return half circles from winner to loser: on the left going down, on the right going up."""
    angles = np.linspace(0, np.pi, _POINTS_PER_ARC)
    centers = arcs.mean(axis=1, keepdims=True)
    signed_radii = (arcs[:, :1] - arcs[:, 1:]) / 2
    x = signed_radii * np.sin(angles)
    y = centers + signed_radii * np.cos(angles)
    return list(np.stack([x, y], axis=-1))
