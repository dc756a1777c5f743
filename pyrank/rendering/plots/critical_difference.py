"""A critical-difference style diagram (Demšar, 2006), with a row for each item."""

from collections.abc import Sequence

import numpy as np
lazy from matplotlib.axes import Axes

from pyrank.arrays import FloatArray
from pyrank.labels import Label
from pyrank.rendering.plots.style import BLUE, add_legend_above, compute_axis_length, prepare_axes
from pyrank.rendering.plots.text import set_integer_ticks, set_label_ticks
from pyrank.summary.formatting import CONFIDENCE_THRESHOLD

_BAR_MARGIN = 0.25  # rows
_BAR_SPACING = 0.025  # of the range of the mean ranks
_MAX_BAR_AREA = 0.5


def plot_critical_difference(
    labels: Sequence[Label], mean_ranks: FloatArray, group_ranges: Sequence[range], ax: Axes | None
) -> Axes:
    """Plot sorted `mean_ranks`, and beside them a bar along the rows of each group."""
    item_count = len(labels)
    rows = np.arange(1, item_count + 1)
    ax = prepare_axes(ax, 7, 1.3 + compute_axis_length(item_count))
    right = max(np.nanmax(mean_ranks), 2)
    ax.hlines(rows, 1, mean_ranks, color="0.8", linewidth=0.8)
    ax.plot(mean_ranks, rows, "o", color=BLUE, markersize=4, label="Mean rank")

    groups = [group for group in group_ranges if len(group) > 1]
    lanes = _assign_lanes(groups)
    spacing = (right - 1) * min(_BAR_SPACING, _MAX_BAR_AREA / (max(lanes, default=0) + 1))
    ax.vlines(
        1 - spacing * (1.5 + np.array(lanes)),
        [group.start + 1 - _BAR_MARGIN for group in groups],
        [group.stop + _BAR_MARGIN for group in groups],
        color="black",
        linewidth=2.5,
        label=f"Not separated at {CONFIDENCE_THRESHOLD:.0%}",
    )
    ax.set_ylim(item_count + 0.6, 0.4)
    set_integer_ticks(ax.xaxis, int(right))
    set_label_ticks(ax.yaxis, labels)
    ax.spines["left"].set_visible(False)
    ax.set_xlabel("Mean rank (1 is best)")
    add_legend_above(ax)
    return ax


def _assign_lanes(groups: Sequence[range]) -> list[int]:
    """Give each bar the first lane in which it overlaps no other."""
    lane_ends: dict[int, int] = {}
    lanes = []
    for group in groups:
        lane = next((lane for lane, end in lane_ends.items() if end <= group.start), len(lane_ends))
        lane_ends[lane] = group.stop
        lanes.append(lane)
    return lanes
