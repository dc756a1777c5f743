"""Prints a result's summary and its tables of judges."""

from typing import Any

from pyrank.cli.terminal import print_table, print_text
from pyrank.labels import format_labels
from pyrank.rendering.item_table import Cell, format_header, format_item_table
from pyrank.summary.formatting import (
    CONFIDENCE_THRESHOLD,
    format_decimal,
    format_interval_estimate,
    format_percent,
    format_score,
)
from pyrank.summary.result_summary import ResultSummary
from pyrank.summary.selection import Selection
from pyrank.table import Table


def print_summary(summary: ResultSummary) -> None:
    """Print the item table, then the findings and the notes."""
    item_table = format_item_table(summary)
    columns = {"Place": item_table.ranks, "Item": item_table.labels}
    if item_table.groups is not None:
        columns["Group"] = item_table.groups
    for column in item_table.statistics:
        columns[column.header] = [_format_cell(cell) for cell in column.cells]
    if summary.selection is not None:
        columns["Advice"] = summary.table["tier"]
    print_table(
        columns, left_aligned=("Item", "Group", "Advice"), line_after=summary.cutoff_position
    )

    paragraphs = []
    if summary.close_calls or summary.borderline:
        paragraphs.append(f"* A close call: under {CONFIDENCE_THRESHOLD:.0%} sure.")
    if summary.selection is not None:
        paragraphs += _describe_selection(summary.selection)
    paragraphs += [*summary.findings.values(), *summary.notes]
    print_text("\n" + "\n\n".join(paragraphs))


def print_judge_table(table: Table) -> None:
    """Print `Result.judge_table`, with a column for each parameter that has an interval."""
    columns: dict[str, list[Any]] = {"Judge": table["judge"]}
    if "group" in table.columns:
        columns["Group"] = ["" if group is None else group for group in table["group"]]
    if "comparisons" in table.columns:
        columns["Comparisons"] = table["comparisons"]
        for name in "agreement", "expected", "first_side":
            if shares := table.columns.get(name):
                columns[format_header(name)] = [
                    "" if share is None else f"{share:.0%}" for share in shares
                ]
    else:
        columns["Places off"] = [
            f"! {format_decimal(displacement)}" if is_outlier else format_decimal(displacement)
            for displacement, is_outlier in zip(table["places_off"], table["outlier"], strict=True)
        ]
        columns["Expected"] = [format_decimal(displacement) for displacement in table["expected"]]
    for name in table.columns:
        if f"{name}_low" in table.columns:
            estimates = zip(table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True)
            columns[f"{format_header(name)} (90%)"] = [
                "" if mean is None else format_interval_estimate(mean, low, high)
                for mean, low, high in estimates
            ]
    print_table(columns, left_aligned=("Judge", "Group"))


def print_influence_table(table: Table) -> None:
    """Print `Result.influence`."""
    columns = {
        "Without": table["judge"],
        "First": table["first"],
        "Winner still first": list(map(format_percent, table["p_first"])),
        "Pairs reversed": table["pairs_reversed"],
        "Largest shift": list(map(format_percent, table["largest_shift"])),
    }
    print_table(columns, left_aligned=("Without", "First"))


def print_explanation_table(table: Table) -> None:
    """Print `Explanation.item_table`."""
    columns = {
        "Place": table["place"],
        "By mean": [place or "" for place in table["place_by_mean"]],
        "Item": table["item"],
        "Scores": [" ".join(map(format_score, scores)) for scores in table["scores"]],
        "Why it moved": table["reason"],
    }
    print_table(columns, left_aligned=("Item", "Scores", "Why it moved"))


def print_suggestions(table: Table) -> None:
    """Print suggested reviews or comparisons."""
    columns = {
        format_header(name): cells for name, cells in table.columns.items() if name != "p_top"
    }
    if "p_top" in table.columns:
        columns["In top"] = list(map(format_percent, table["p_top"]))
    print_table(columns, left_aligned=("Item", "Judge", "First", "Second"))


def _describe_selection(selection: Selection) -> list[str]:
    selected, discussed = selection.selected, selection.tiers["discuss"]
    return [
        f"Selected: {format_labels(selected, len(selected)) or 'none'}.",
        f"To discuss: {format_labels(discussed, len(discussed)) or 'none'}.",
        " ".join(selection.notes),
    ]


def _format_cell(cell: Cell) -> str:
    return f"* {cell.text:>4}" if cell.is_uncertain else cell.text
