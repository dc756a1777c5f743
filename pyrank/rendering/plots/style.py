"""Colors, figure sizes and legends that all plots share."""

lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

# The palette of Okabe and Ito, which is safe for color-blind readers.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, RED = COLORS[:2]
MARKERS = "os^vDPX*<>ph"

MAX_ROWS_WITH_LARGE_MARKERS = 40

_MAX_FIGURE_INCHES = 32
_MAX_LABELED_ROWS = 300
_PAGE_AXIS_INCHES = 9
_WIDE_ROW_COUNT = 20
_WIDE_ROW_INCHES = 0.28
_NARROW_ROW_INCHES = 0.13


def prepare_axes(ax: Axes | None, width: float = 6.4, height: float = 4.0) -> Axes:
    """Style and return `ax`, or new axes in a figure of `width` × `height` inches."""
    if ax is None:
        size = min(width, _MAX_FIGURE_INCHES), min(height, _MAX_FIGURE_INCHES)
        _, ax = plt.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def add_legend_above(ax: Axes) -> None:
    """Add a one-row legend above the axes."""
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False, fontsize="small", ncols=3)


def compute_axis_length(row_count: int) -> float:
    """Return the inches that keep `row_count` labels legible, or a page if there are too many."""
    if row_count > _MAX_LABELED_ROWS:
        return _PAGE_AXIS_INCHES
    wide_row_count = min(row_count, _WIDE_ROW_COUNT)
    return _WIDE_ROW_INCHES * wide_row_count + _NARROW_ROW_INCHES * (row_count - wide_row_count)
