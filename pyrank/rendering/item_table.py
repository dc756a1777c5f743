"""The headers and cell texts of the item table, which the terminal and the report share."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

from pyrank.summary.formatting import (
    format_decimal,
    format_percent,
    format_rank_range,
    format_scores,
    format_tied_ranks,
)
from pyrank.summary.result_summary import ResultSummary

# Model columns with these suffixes give the uncertainty of another, and appear only in exports.
_UNCERTAINTY_SUFFIXES = ("_sd", "_low", "_high")


class Cell(NamedTuple):
    """The text of a cell, and whether it is a probability that does not settle its question."""

    text: str
    is_uncertain: bool = False


@dataclass(frozen=True)
class DisplayColumn:
    """A formatted column. A narrow screen may omit one that `is_optional`."""

    header: str
    cells: list[Cell]
    is_optional: bool = False


@dataclass(frozen=True)
class ItemTable:
    """The formatted table: three columns that identify an item, then its statistics."""

    ranks: list[str]
    labels: list[str]
    groups: list[str] | None
    statistics: list[DisplayColumn]


def format_item_table(summary: ResultSummary) -> ItemTable:
    """Format `summary.table`, including whichever columns the model family added."""
    table = summary.table
    rank_ranges = map(format_rank_range, table["rank_low"], table["rank_high"], strict=True)
    statistics = [
        DisplayColumn("90% range", [Cell(text) for text in rank_ranges]),
        DisplayColumn(
            "First",
            [Cell(format_percent(probability)) for probability in table["p_first"]],
            is_optional=summary.top is not None,
        ),
        _format_probabilities("Ahead of next", table["p_ahead_of_next"], table["close_call"]),
    ]
    if summary.top is not None:
        header = f"In top {summary.top}"
        statistics.append(_format_probabilities(header, table["p_top"], table["borderline"]))
    displayed_names = [
        name for name in summary.model_columns if not name.endswith(_UNCERTAINTY_SUFFIXES)
    ]
    for index, name in enumerate(displayed_names):
        values = table[name]
        if name in summary.negated_columns:
            values = [-value for value in values]
        cells = [Cell(text) for text in _format_model_column(values, "mean_score" in table.columns)]
        statistics.append(DisplayColumn(format_header(name), cells, is_optional=index > 0))

    groups = None
    if "group" in table.columns:
        groups = ["" if group is None else str(group) for group in table["group"]]
    labels = [str(item) for item in summary.order]
    return ItemTable(format_tied_ranks(table["place"]), labels, groups, statistics)


def format_header(name: str) -> str:
    """Format an identifier as a header: `mean_score` becomes `Mean score`."""
    return name.replace("_", " ").capitalize()


def _format_probabilities(
    header: str, probabilities: Sequence[float | None], is_uncertain: Sequence[bool]
) -> DisplayColumn:
    texts = ["" if value is None else format_percent(value) for value in probabilities]
    return DisplayColumn(header, list(map(Cell, texts, is_uncertain, strict=True)))


def _format_model_column(values: Sequence[Any], is_in_points: bool) -> list[str]:
    if all(isinstance(value, Integral) for value in values):
        return [f"{value:,}" for value in values]
    # Log-odds have a fixed scale. Points get the decimals that their magnitude needs.
    return format_scores(values) if is_in_points else [format_decimal(value) for value in values]
