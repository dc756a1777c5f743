"""The rows of a study's results as curves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.lines import Line2D

from pyrank.atomic_file import atomic_write
from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.rendering.plots.style import COLORS, MARKERS, prepare_axes
from pyrank.rendering.plots.text import get_plain_text_properties
from pyrank.summary.parameter_labels import get_parameter_label

type Row = Mapping[str, Any]


class _Metric(NamedTuple):
    axis_label: str
    standard_error_column: str


class _CurveKey(NamedTuple):
    rule: str
    setting: str


_METRICS = {
    "risk": _Metric("Risk (mean loss)", "se"),
    "difference": _Metric("Risk over the first rule's", "difference_se"),
    "right_winner": _Metric("Chance of the right winner", "right_winner_se"),
    "right_order": _Metric("Chance of the right order", "right_order_se"),
}
_COUNT_COLUMN_LABELS = {
    "n_judges": "judges",
    "n_items": "items",
    "reviews_per_item": "reviews per item",
}
_DASH_PATTERNS = (
    (),
    (4, 2),
    (1, 1.5),
    (5, 1.5, 1, 1.5),
    (9, 2),
    (4, 1, 1, 1, 1, 1),
    (1, 4),
    (4, 5),
)
_BAND_STANDARD_ERRORS = 2
_MAX_LISTED_CHOICES = 20
_IMAGE_SUFFIXES = (".png", ".svg", ".pdf")
_DOTS_PER_INCH = 150


def plot_curves(
    rows: Sequence[Row],
    numeric_columns: Sequence[str],
    metric_columns: Sequence[str],
    x: str | None,
    y: str,
    ax: Axes | None,
) -> Axes:
    """Plot the metric `y` against `x`, with a curve for each rule and each setting that varies.

    `x` is one of `numeric_columns`, by default the first that varies.
    """
    x = x or _select_x_column(rows, numeric_columns)
    _validate_axis("x", x, numeric_columns)
    metrics = {name: metric for name, metric in _METRICS.items() if name in rows[0]}
    if all(row.get("loss", "").startswith("Loss.top(") for row in rows):
        metrics["risk"] = _Metric("Expected wrong selections", "se")
    for name in metric_columns:
        metrics[name] = _Metric(name.replace("_", " ").capitalize(), f"{name}_se")
    _validate_axis("y", y, list(metrics))
    rows = [row for row in rows if row[x] is not None]
    if not rows:
        raise InputError(
            f"none of these rows' models has {x!r}", code="invalid_value", parameter="x", value=x
        )
    setting_columns = [
        name for name in ("model", *numeric_columns, "loss") if name != x and name in rows[0]
    ]
    varying_columns = [name for name in setting_columns if len({row[name] for row in rows}) > 1]
    constant_columns = [name for name in setting_columns if name not in varying_columns]
    curves = defaultdict(list)
    for row in rows:
        curves[_CurveKey(row["rule"], _describe_setting(row, varying_columns))].append(row)

    ax = prepare_axes(ax)
    handles = _draw_curves(ax, curves, x, y, metrics[y].standard_error_column)
    legend = ax.legend(list(handles.values()), list(handles), frameon=False, fontsize="small")
    title = ax.set_title(_describe_setting(rows[0], constant_columns), fontsize="medium")
    ax.set(xlabel=_get_column_label(x), ylabel=metrics[y].axis_label)
    for text in [*legend.get_texts(), title, ax.yaxis.label]:
        text.set(**get_plain_text_properties([text.get_text()]))
    if x in _COUNT_COLUMN_LABELS:
        ax.locator_params(axis="x", integer=True)
    return ax


def validate_plot_path(path: str) -> None:
    """Raise `InputError` unless the suffix of `path` is that of a supported image format."""
    if Path(path).suffix.lower() not in _IMAGE_SUFFIXES:
        raise InputError(
            f"the plot's file name must end in one of {format_labels(_IMAGE_SUFFIXES)}: {path}",
            code="invalid_choice",
            value=path,
            choices=_IMAGE_SUFFIXES,
        )


def save_plot(ax: Axes, path: str) -> None:
    """Write the figure of `ax`, in the format that the suffix of `path` names."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    with atomic_write(path, "wb") as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=_DOTS_PER_INCH)


def _select_x_column(rows: Sequence[Row], numeric_columns: Sequence[str]) -> str:
    for name in numeric_columns:
        if len({row[name] for row in rows} - {None}) > 1:
            return name
    return "n_judges"


def _validate_axis(parameter: str, column: str, choices: Sequence[str]) -> None:
    if column not in choices:
        allowed = format_labels(choices, _MAX_LISTED_CHOICES)
        raise InputError(
            f"{parameter} must be one of {allowed}, not {column!r}",
            code="invalid_choice",
            parameter=parameter,
            value=column,
            choices=tuple(choices),
        )


def _draw_curves(
    ax: Axes, curves: Mapping[_CurveKey, list[Row]], x: str, y: str, error_column: str
) -> dict[str, Line2D]:
    """Draw each rule in one color and marker, and each setting in one dash pattern.

    Return the legend handles by label.
    """
    rules = list(dict.fromkeys(key.rule for key in curves))
    settings = list(dict.fromkeys(key.setting for key in curves))
    if len(settings) > len(_DASH_PATTERNS):
        raise InputError(
            f"{len(settings)} settings are too many for one plot, which shows at most "
            f"{len(_DASH_PATTERNS)}; filter the rows, for example with n_items=10",
            code="limit_exceeded",
            value=len(settings),
            limit=len(_DASH_PATTERNS),
        )
    rule_styles: dict[str, dict[str, Any]] = {
        rule: {
            "color": COLORS[index % len(COLORS)],
            "marker": MARKERS[index % len(MARKERS)],
            "markersize": 4,
        }
        for index, rule in enumerate(rules)
    }
    line_styles = {setting: (0, _DASH_PATTERNS[index]) for index, setting in enumerate(settings)}
    for key, rows in curves.items():
        points = np.array([(row[x], row[y], row[error_column]) for row in rows], float)
        x_values, y_values, standard_errors = points[points[:, 0].argsort()].T
        style = rule_styles[key.rule]
        ax.plot(x_values, y_values, linestyle=line_styles[key.setting], **style)
        margins = _BAND_STANDARD_ERRORS * standard_errors
        lower, upper = y_values - margins, y_values + margins
        ax.fill_between(x_values, lower, upper, color=style["color"], alpha=0.2, linewidth=0)

    handles = {rule: Line2D([], [], **style) for rule, style in rule_styles.items()}
    for setting in filter(None, settings):
        handles[setting] = Line2D([], [], color="gray", linestyle=line_styles[setting])
    return handles


def _get_column_label(column: str) -> str:
    return _COUNT_COLUMN_LABELS.get(column) or get_parameter_label(column).symbol


def _describe_setting(row: Row, columns: Sequence[str]) -> str:
    return ", ".join(_format_cell(name, row[name]) for name in columns if row[name] is not None)


def _format_cell(column: str, value: str | float) -> str:
    if isinstance(value, str):
        return value
    if column in _COUNT_COLUMN_LABELS:
        return f"{value:,} {_get_column_label(column)}"
    return f"{_get_column_label(column)} = {value:.3g}"
