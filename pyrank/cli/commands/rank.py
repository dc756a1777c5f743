"""`pyrank rank`: the optimal order of a file, and its uncertainty."""

from typing import Any, NamedTuple

import click

from pyrank.aggregation import rank
from pyrank.cli.decision_options import DecisionOptions, decision_options
from pyrank.cli.fitting import fit_options, loss_option
from pyrank.cli.leaderboards import (
    LeaderboardOptions,
    leaderboard_options,
    print_affinities,
    print_statistics,
    split_by_category,
    stack_tables,
)
from pyrank.cli.options import OUTPUT_PATH, json_option, seed_option, validate_output_paths
from pyrank.cli.reading import ReadOptionValues, list_auxiliary_inputs, read_data, reading_options
from pyrank.cli.result_output import (
    print_explanation_table,
    print_influence_table,
    print_judge_table,
    print_summary,
)
from pyrank.cli.terminal import print_json, print_text
from pyrank.decision.loss import Loss
from pyrank.errors import InputError
from pyrank.result import Result
from pyrank.summary.result_summary import ResultSummary
from pyrank.summary.selection import Selection
from pyrank.table import Table
from pyrank.validation import validate_integer

# The optional tables, by JSON key.
_TABLE_PRINTERS = {
    "explanation": print_explanation_table,
    "judges": print_judge_table,
    "influence": print_influence_table,
    "ratings": print_statistics,
    "benchmark": print_statistics,
    "affinities": print_affinities,
}


class _Board(NamedTuple):
    """The result for a file, or for one of its categories."""

    result: Result
    selection: Selection | None
    summary: ResultSummary
    tables: dict[str, Table]

    @property
    def markup_table(self) -> Table:
        return self.tables.get("benchmark") or self.tables.get("ratings") or self.summary.table

    def to_dict(self) -> dict[str, Any]:
        tables = self.tables
        if effects := self.result.estimate_effects():
            tables = {"effects": effects} | tables
        return self.summary.to_dict() | {key: table.rows for key, table in tables.items()}

    def print_tables(self) -> None:
        print_summary(self.summary)
        for key, table in self.tables.items():
            print_text()
            _TABLE_PRINTERS[key](table)


@click.command("rank", short_help="The best order, and how sure it is.")
@click.argument("path", metavar="FILE")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Select K items.")
@click.option("--explain", is_flag=True, help="Show each item's scores, and why it moved.")
@click.option("--judges", "show_judges", is_flag=True, help="Show a row for each judge.")
@click.option(
    "--influence", "show_influence", is_flag=True, help="Fit again without each judge in turn."
)
@click.option("--report", "report_path", type=OUTPUT_PATH, help="Write a self-contained HTML page.")
@click.option("--csv", "csv_path", type=OUTPUT_PATH, help="Write the table as CSV.")
@click.option(
    "--save", "posterior_path", type=OUTPUT_PATH, help="Write the posterior, for pyrank.load."
)
@json_option
@leaderboard_options
@decision_options
@loss_option
@seed_option
@fit_options
@reading_options
def command(
    path: str,
    top: int | None,
    explain: bool,
    show_judges: bool,
    show_influence: bool,
    report_path: str | None,
    csv_path: str | None,
    posterior_path: str | None,
    as_json: bool,
    leaderboard: LeaderboardOptions,
    decision: DecisionOptions,
    loss: Loss,
    seed: int,
    reading: ReadOptionValues,
    **fit_arguments: Any,
) -> None:
    """Turn the ballots or head-to-head results in FILE into one order, and say how sure it is.

    FILE is a CSV, TSV, xlsx, PrefLib or text file, or - for standard input.

    \b
    Examples:
      pyrank rank examples/panel.csv
      pyrank rank examples/simulated_arena.csv --ratings
      pyrank rank examples/reviews.csv --score Merit --unseen COI --top 10 --report panel.html
    """
    input_paths = [path, *list_auxiliary_inputs(reading), *filter(None, [decision.costs_path])]
    markup_paths = leaderboard.latex_path, leaderboard.markdown_path
    validate_output_paths(input_paths, report_path, csv_path, posterior_path, *markup_paths)
    top = top or loss.k

    def build_board(options: ReadOptionValues) -> _Board:
        data = read_data(path, options)
        if top is not None:
            validate_integer("--top", top, 1, len(data.items))
        arguments = decision.read_selection_arguments(top, data.items)
        result = rank(data, loss=loss, rng=seed, progress=True, **fit_arguments)
        selection = None if arguments is None else result.select_items(**arguments)
        tables = leaderboard.build_tables(result)
        if explain:
            tables["explanation"] = result.explain(**decision.explanation_arguments).item_table()
        if show_judges:
            tables["judges"] = result.judge_table()
        if show_influence:
            tables["influence"] = result.influence(progress=True)
        return _Board(result, selection, result.summarize(selection=selection), tables)

    if (column := leaderboard.category_column) is not None:
        if report_path or posterior_path:
            raise InputError(
                "--report and --save take one result; select a category with --where, not --by",
                code="conflicting_options",
                parameter="by",
            )
        categories = split_by_category(path, column, reading)
        boards = {category: build_board(options) for category, options in categories}
        _write_categories(column, boards, leaderboard, csv_path, as_json)
        return

    board = build_board(reading)
    try:
        if as_json:
            print_json(board.to_dict())
        else:
            board.print_tables()
    finally:  # Write the files even if stdout is closed, as by `| head`.
        leaderboard.write_markup(board.markup_table)
        if csv_path:
            board.summary.table.to_csv(csv_path)
        if posterior_path:
            board.result.posterior.save(posterior_path)
        if report_path:
            board.result.report(
                report_path,
                selection=board.selection,
                title=decision.title,
                date=decision.date,
                **decision.explanation_arguments,
            )


def _write_categories(
    column: str,
    boards: dict[str, _Board],
    leaderboard: LeaderboardOptions,
    csv_path: str | None,
    as_json: bool,
) -> None:
    """Write the files, each with the rows of every category, and then print the boards."""
    markup_tables = {category: board.markup_table for category, board in boards.items()}
    leaderboard.write_markup(stack_tables(column, markup_tables))
    if csv_path:
        item_tables = {category: board.summary.table for category, board in boards.items()}
        stack_tables(column, item_tables).to_csv(csv_path)
    if as_json:
        documents = {category: board.to_dict() for category, board in boards.items()}
        print_json({"by": column, "boards": documents})
        return
    for category, board in boards.items():
        print_text(f"{column}: {category}\n")
        board.print_tables()
        print_text()
