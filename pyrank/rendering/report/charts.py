"""The graphics that the report embeds."""

import base64
import io
import math
from collections.abc import Sequence

import numpy as np
lazy from matplotlib.figure import Figure

from pyrank.arrays import FloatArray
from pyrank.labels import Label
from pyrank.rendering.plots.ranks import plot_pairwise_probabilities

HISTOGRAM_WIDTH = 100
HISTOGRAM_HEIGHT = 20

_MAX_BAR_COUNT = 60
_BAR_WIDTH_FRACTION = 0.9
_MIN_BAR_HEIGHT = 0.1
_HEAT_MAP_WIDTH = 9  # inches
_HEAT_MAP_HEIGHT_RANGE = (6, 11)
_HEAT_MAP_ROW_INCHES = 0.13
_HEAT_MAP_DPI = 150


def format_histogram_path(probabilities: FloatArray) -> str:
    """Return the SVG path of one item's rank histogram. With many ranks, a bar spans several."""
    rank_count = len(probabilities)
    bin_starts = np.arange(0, rank_count, math.ceil(rank_count / _MAX_BAR_COUNT))
    bin_sizes = np.diff(bin_starts, append=rank_count)
    densities = np.add.reduceat(probabilities, bin_starts) / bin_sizes
    lefts = HISTOGRAM_WIDTH * bin_starts / rank_count
    widths = _BAR_WIDTH_FRACTION * HISTOGRAM_WIDTH * bin_sizes / rank_count
    heights = HISTOGRAM_HEIGHT * densities / densities.max()
    return "".join(
        f"M{left:.1f} {HISTOGRAM_HEIGHT}h{width:.1f}v-{height:.1f}h-{width:.1f}z"
        for left, width, height in zip(lefts, widths, heights, strict=True)
        if height >= _MIN_BAR_HEIGHT
    )


def encode_heat_map(labels: Sequence[Label], pairwise_probabilities: FloatArray) -> str:
    """Return a heat map of the matrix, with named rows, as a base64-encoded PNG."""
    height = np.clip(_HEAT_MAP_ROW_INCHES * len(labels), *_HEAT_MAP_HEIGHT_RANGE)
    figure = Figure((_HEAT_MAP_WIDTH, height), dpi=_HEAT_MAP_DPI, layout="constrained")
    plot_pairwise_probabilities(labels, pairwise_probabilities, figure.add_subplot())
    png = io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    return base64.b64encode(png.getvalue()).decode()
