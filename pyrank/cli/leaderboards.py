"""The options and tables of `pyrank rank` for leaderboards and benchmarks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import click

from pyrank.cli.options import OUTPUT_PATH, add_option_group
from pyrank.cli.reading import ReadOptionValues, parse_assignments, read_table
from pyrank.cli.terminal import print_table, print_text
from pyrank.data.label_encoding import is_blank
from pyrank.errors import InputError
from pyrank.formats.options import OPTION_SPECS, Options
from pyrank.formats.selection import select_rows
from pyrank.labels import Label, Labels, argsort_labels
from pyrank.limits import MAX_CATEGORIES, validate_limit
from pyrank.rendering.item_table import format_header
from pyrank.result import Result
from pyrank.summary.formatting import format_scores
from pyrank.table import Table

_TEXT_COLUMNS = ("item", "judge_group", "item_group", "tiers")
_MIN_PRINTED_AFFINITIES = 5


_OPTIONS = (
    click.option("--by", "category_column", metavar="COLUMN", help="Rank each category apart."),
    click.option("--ratings", "show_ratings", is_flag=True, help="Show ratings on the Elo scale."),
    click.option(
        "--anchor", metavar="ITEM[=RATING]", help="Fix this item's rating, by default at 1000."
    ),
    click.option(
        "--benchmark", "show_benchmark", is_flag=True, help="Show mean ranks, wins and tiers."
    ),
    click.option(
        "--affinities", "show_affinities", is_flag=True, help="Compare groups of judges and items."
    ),
    click.option("--latex", "latex_path", type=OUTPUT_PATH, help="Write the table as LaTeX."),
    click.option(
        "--markdown", "markdown_path", type=OUTPUT_PATH, help="Write the table as Markdown."
    ),
)


@dataclass(frozen=True, kw_only=True)
class LeaderboardOptions:
    """The values of the options that `leaderboard_options` adds."""

    category_column: str | None
    show_ratings: bool
    anchor: str | None
    show_benchmark: bool
    show_affinities: bool
    latex_path: str | None
    markdown_path: str | None

    def build_tables(self, result: Result) -> dict[str, Table]:
        """Return the requested tables by JSON key."""
        tables = {}
        if self.show_ratings or self.anchor is not None:
            tables["ratings"] = result.compute_ratings(_parse_anchor(self.anchor, result.items))
        if self.show_benchmark:
            tables["benchmark"] = result.summarize_benchmark()
        if self.show_affinities:
            tables["affinities"] = result.estimate_affinities()
        return tables

    def write_markup(self, table: Table) -> None:
        """Write `table` in each requested format."""
        if self.latex_path:
            table.to_latex(self.latex_path)
        if self.markdown_path:
            table.to_markdown(self.markdown_path)


def leaderboard_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to `command`, which receives a `LeaderboardOptions` as `leaderboard`."""
    return add_option_group(command, "leaderboard", LeaderboardOptions, _OPTIONS)


def stack_tables(column: str, tables_by_category: dict[str, Table]) -> Table:
    """Return the rows of all the tables, after a column with their category."""
    if any(column in table.columns for table in tables_by_category.values()):
        column = "category"
    return Table.from_rows(
        {column: category} | row for category, table in tables_by_category.items() for row in table
    )


def split_by_category(
    path: str, column: str, reading: ReadOptionValues
) -> Iterator[tuple[str, ReadOptionValues]]:
    """Yield each value of `column` among the rows that `--where` keeps, and how to read them."""
    if path == "-":
        raise InputError(
            "--by reads FILE once for each category, so it cannot be standard input",
            code="conflicting_options",
            parameter="by",
        )
    table_options = {
        name: value
        for name, value in reading.items()
        if name in OPTION_SPECS and OPTION_SPECS[name].applies_to_any_table
    }
    table = read_table(path, table_options)
    column_index = table.get_column_index(column)
    where: dict[Any, Any] = parse_assignments("where", reading.get("where", ()))
    table = select_rows(table, [], Options(where=where, hidden_rows="include"))
    categories, indices = table.factorize(column_index)
    if blank_indices := [index for index, category in enumerate(categories) if is_blank(category)]:
        row = int((indices == blank_indices[0]).argmax())
        raise InputError(
            f"--by requires a category, but {table.format_location(row, column_index)} is blank",
            code="invalid_value",
            parameter="by",
            row=int(table.row_numbers[row]),
        )
    validate_limit(len(categories), MAX_CATEGORIES, f"categories in the column {column!r}")
    filters = [text for text in reading.get("where", ()) if text.partition("=")[0] != column]
    for index in argsort_labels(categories):
        category = str(categories[index])
        yield category, reading | {"where": (*filters, f"{column}={category}")}


def _parse_anchor(text: str | None, items: Labels) -> Label | dict[Label, float]:
    """Parse `ITEM[=RATING]`. An item's own name may contain `=`."""
    items_by_name = {str(item): item for item in items}
    if text is None or text in items_by_name:
        return items_by_name.get(text or "")
    name, _, rating = text.rpartition("=")
    try:
        return {items_by_name.get(name, name): float(rating)} if name else text
    except ValueError:
        return text


def print_statistics(table: Table) -> None:
    """Print any table of labels and numbers."""
    columns = {
        format_header(name): _format_column(name, cells) for name, cells in table.columns.items()
    }
    print_table(columns, left_aligned=tuple(map(format_header, _TEXT_COLUMNS)))


def print_affinities(table: Table) -> None:
    """Print the discoveries, or without enough of them the pairs that come closest."""
    row_count = max(sum(table["discovery"]), _MIN_PRINTED_AFFINITIES)
    print_statistics(Table({name: cells[:row_count] for name, cells in table.columns.items()}))
    print_text(f"The strongest of {len(table):,} pairs of groups. --json lists them all.")


def _format_column(name: str, cells: list[Any]) -> list[Any]:
    if name in _TEXT_COLUMNS:
        return cells
    if name.startswith("rating"):
        return [f"{cell:.0f}" for cell in cells]
    if any(isinstance(cell, float) for cell in cells):
        return format_scores([None if cell is None or math.isnan(cell) else cell for cell in cells])
    return ["" if cell is None else cell for cell in cells]
