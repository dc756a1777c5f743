"""Histograms and traces of a scalar parameter's draws."""

from itertools import cycle

import numpy as np
lazy from matplotlib.axes import Axes

from pyrank.arrays import FloatArray
from pyrank.rendering.plots.style import BLUE, COLORS, prepare_axes
from pyrank.rendering.plots.text import get_plain_text_properties
from pyrank.summary.parameter_labels import ParameterLabel

_FIGURE_INCHES = (6.4, 3.2)
_BIN_COUNT = 40
_INTERVAL_QUANTILES = (0.05, 0.95)


def plot_histogram(chains: FloatArray, label: ParameterLabel, ax: Axes | None) -> Axes:
    """Plot the histogram, mean and 90% interval of `chains`, which is chains × draws."""
    draws = chains.ravel()
    ax = prepare_axes(ax, *_FIGURE_INCHES)
    if np.ptp(draws) == 0:
        ax.axvline(draws[0], color=BLUE, label=f"Fixed at {draws[0]:g}")
    else:
        ax.hist(draws, _BIN_COUNT, density=True, color=BLUE, alpha=0.35)
        interval = np.quantile(draws, _INTERVAL_QUANTILES)
        ax.plot(interval, [0, 0], color=BLUE, linewidth=4, clip_on=False, label="90% interval")
        ax.axvline(draws.mean(), color=BLUE, label=f"Mean {draws.mean():.3g}")
    if label.zero_description:
        ax.axvline(0, color="0.3", linestyle=":", label=label.zero_description)
    axis_label = f"{label.symbol}, {label.description}" if label.description else label.symbol
    ax.set_xlabel(axis_label, **get_plain_text_properties([axis_label]))
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    ax.legend(frameon=False, fontsize="small")
    return ax


def plot_trace(chains: FloatArray, label: ParameterLabel, ax: Axes | None) -> Axes:
    """Plot one line for each row of `chains`, which is chains × draws."""
    ax = prepare_axes(ax, *_FIGURE_INCHES)
    for draws, color in zip(chains, cycle(COLORS)):
        ax.plot(draws, color=color, linewidth=0.5, alpha=0.7)
    ax.set_xlabel(f"Draw, in each of {len(chains)} chains")
    ax.set_ylabel(label.symbol, **get_plain_text_properties([label.symbol]))
    ax.margins(x=0)
    return ax
