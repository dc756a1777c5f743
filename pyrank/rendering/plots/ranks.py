"""Rank intervals and heat maps of rank probabilities. Every array lists the best item first."""

from collections.abc import Sequence

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.image import AxesImage
lazy from matplotlib.ticker import FuncFormatter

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
from pyrank.rendering.plots.text import set_integer_ticks, set_label_ticks
from pyrank.summary.formatting import format_percent

_MAX_ANNOTATED_ITEMS = 14
_MIN_ANNOTATED_PROBABILITY = 0.005
_SATURATION_QUANTILE = 0.9
_MAX_COLOR_BAR_INCHES = 5
_UNLABELED_AXIS_INCHES = 4
_RANK_AXIS_LABEL = "Rank (1 is best)"


def plot_intervals(
    labels: Sequence[Label],
    intervals: IntArray,
    point_estimates: FloatArray | IntArray,
    *,
    point_label: str,
    level: float,
    top: int | None,
    ax: Axes | None,
) -> Axes:
    """Plot each row of `intervals` as a bar, with a marker at the item's point estimate."""
    item_count = len(labels)
    low, high = intervals.T
    rows = np.arange(1, item_count + 1)
    ax = prepare_axes(ax, 7, 1.2 + compute_axis_length(item_count))
    ax.barh(
        rows,
        width=high - low + 0.8,
        height=0.6,
        left=low - 0.4,
        color=BLUE,
        alpha=0.35,
        label=f"{100 * level:g}% interval",
        snap=False,  # Snapped to pixels, the thin bars of many items would vanish in stripes.
    )
    marker_size = 5 if item_count <= MAX_ROWS_WITH_LARGE_MARKERS else 3
    ax.plot(point_estimates, rows, "o", color=BLUE, markersize=marker_size, label=point_label)
    if top is not None:
        ax.axhline(top + 0.5, color=RED, linestyle="--", linewidth=1, label=f"Top {top}")
        ax.axvline(top + 0.5, color=RED, linestyle="--", linewidth=1)
    limits = (0.4, item_count + 0.6)
    ax.set(xlim=limits, ylim=limits[::-1], xlabel=_RANK_AXIS_LABEL, axisbelow=True)
    ax.grid(color="0.92")
    add_legend_above(ax)
    set_integer_ticks(ax.xaxis, item_count)
    set_label_ticks(ax.yaxis, labels)
    return ax


def plot_rank_probabilities(
    labels: Sequence[Label], probabilities: FloatArray, ax: Axes | None
) -> Axes:
    """Plot `probabilities`, which is items × ranks, as a heat map."""
    item_count = len(labels)
    axis_length = compute_axis_length(item_count)
    ax = prepare_axes(ax, 4 + min(axis_length * 1.4, 8), 1.6 + axis_length)
    saturation = 1.0
    if item_count > _MAX_ANNOTATED_ITEMS:
        # Few of many items have a near-certain rank; a scale up to 1 would leave the rest white.
        saturation = float(np.quantile(probabilities.max(axis=1), _SATURATION_QUANTILE))
    _draw_heat_map(ax, probabilities, "Blues", saturation, "Chance of this rank")
    ax.set_xlabel(_RANK_AXIS_LABEL)
    set_integer_ticks(ax.xaxis, item_count)
    set_label_ticks(ax.yaxis, labels)
    return ax


def plot_pairwise_probabilities(
    labels: Sequence[Label] | None, probabilities: FloatArray, ax: Axes | None
) -> Axes:
    """Plot `probabilities`, which is items × items. Without `labels`, the rows are numbered."""
    item_count = len(probabilities)
    off_diagonal = np.where(np.eye(item_count, dtype=bool), np.nan, probabilities)
    axis_length = _UNLABELED_AXIS_INCHES if labels is None else compute_axis_length(item_count)
    ax = prepare_axes(ax, 4 + min(axis_length * 1.4, 14), 1.6 + axis_length)
    _draw_heat_map(ax, off_diagonal, "RdBu", 1, "Chance that the row is ahead")
    ax.set_xlabel("Position in the order")
    set_integer_ticks(ax.xaxis, item_count)
    if labels is None:
        set_integer_ticks(ax.yaxis, item_count)
    else:
        numbered_labels = [f"{position}. {label}" for position, label in enumerate(labels, 1)]
        set_label_ticks(ax.yaxis, numbered_labels)
    return ax


def _draw_heat_map(
    ax: Axes, probabilities: FloatArray, colormap: str, saturation: float, color_bar_label: str
) -> None:
    """Draw a square matrix. Probabilities from `saturation` upwards get the last color."""
    item_count = len(probabilities)
    image = ax.imshow(
        probabilities,
        colormap,
        vmin=0,
        vmax=saturation,
        extent=(0.5, item_count + 0.5, item_count + 0.5, 0.5),
        aspect="auto",
        interpolation="nearest",
        interpolation_stage="data",  # Resampling after coloring takes several times the memory.
    )
    ax.figure.colorbar(
        image,
        ax=ax,
        label=color_bar_label,
        format=FuncFormatter(lambda probability, _: f"{100 * probability:g}%"),
        extend="max" if saturation < 1 else "neither",
        shrink=min(1, _MAX_COLOR_BAR_INCHES * ax.figure.dpi / ax.bbox.height),
    )
    ax.spines[:].set_visible(False)
    if item_count <= _MAX_ANNOTATED_ITEMS:
        _annotate_cells(ax, image, probabilities)


def _annotate_cells(ax: Axes, image: AxesImage, probabilities: FloatArray) -> None:
    for row, column in np.argwhere(probabilities > _MIN_ANNOTATED_PROBABILITY).tolist():
        probability = probabilities[row, column]
        red, green, blue, _ = image.cmap(image.norm(probability))
        is_dark = (red + green + blue) / 3 < 0.5
        ax.text(
            column + 1,
            row + 1,
            format_percent(probability),
            ha="center",
            va="center",
            size=7,
            color="white" if is_dark else "black",
        )
