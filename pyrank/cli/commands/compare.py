"""`pyrank compare`: aggregation rules compared with the optimal order."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import click

from pyrank.cli.errors import format_error, get_exit_code
from pyrank.cli.fitting import loss_option, model_option
from pyrank.cli.options import OUTPUT_PATH, json_option, seed_option, validate_output_paths
from pyrank.cli.reading import (
    ReadOptionValues,
    list_auxiliary_inputs,
    read_profile,
    reading_options,
)
from pyrank.cli.terminal import print_error, print_json, print_table, print_text
from pyrank.comparison import DEFAULT_COMPARISON_TIMEOUT, Comparison, compare
from pyrank.decision.loss import Loss
from pyrank.errors import InputError
from pyrank.fitting import fit
from pyrank.models.convergence import ConvergenceError
from pyrank.rules import SHORT_NAMES, select
from pyrank.rules.custom import load_rule
from pyrank.summary.formatting import format_tied_ranks
from pyrank.table import Table


class _ColumnFormat(NamedTuple):
    header: str
    template: str = "{}"
    is_left_aligned: bool = False


_COLUMN_FORMATS = {
    "file": _ColumnFormat("file", is_left_aligned=True),
    "rule": _ColumnFormat("rule", is_left_aligned=True),
    "expected_loss": _ColumnFormat("expected loss", "{:,.3f}"),
    "extra_loss": _ColumnFormat("extra", "{:,.3f}"),
    "extra_percent": _ColumnFormat("extra %", "{:,.1f}"),
    "pairs_reversed": _ColumnFormat("pairs reversed", "{:,}"),
    "parts_at": _ColumnFormat("differs at ranks", is_left_aligned=True),
}


@click.command("compare", short_help="Each rule's order and extra expected loss.")
@click.argument(
    "paths", metavar="FILES...", nargs=-1, required=True, type=click.Path(allow_dash=True)
)
@click.option(
    "--rule",
    "rule_references",
    multiple=True,
    metavar="NAME...",
    help="A rule name, or FILE.py:FUNCTION for a user-defined rule.  [default: most]",
)
@click.option("--no-fit", is_flag=True, help="Skip the fit, and compare with the first rule.")
@model_option
@loss_option
@click.option(
    "--time-limit",
    "timeout_seconds",
    type=click.FloatRange(0),
    default=DEFAULT_COMPARISON_TIMEOUT,
    show_default=True,
    help="Timeout of each search, in seconds.",
)
@click.option("--csv", "csv_path", type=OUTPUT_PATH, help="Also write the table to this file.")
@seed_option
@json_option
@reading_options
def command(
    paths: tuple[str, ...],
    rule_references: tuple[str, ...],
    no_fit: bool,
    model: str,
    loss: Loss,
    timeout_seconds: float,
    csv_path: str | None,
    seed: int,
    as_json: bool,
    reading: ReadOptionValues,
) -> None:
    """Compare each rule's order with the optimal order, and report its extra expected loss.

    The results for several FILES form one table. If a file fails, its error is printed, the other
    files are still processed, and the exit status is not 0.

    \b
    Examples:
      pyrank compare event.csv
      pyrank compare season/*.toc --rule isu94 --rule kemeny --csv costs.csv
    """
    validate_output_paths([*paths, *list_auxiliary_inputs(reading)], csv_path)
    rules = select(list(map(load_rule, rule_references))) if rule_references else None

    models: dict[str, str | None] = {}

    def compare_file(path: str) -> Comparison:
        profile = read_profile(path, reading)
        posterior = None if no_fit else fit(profile, model=model, rng=seed, progress=True)
        comparison = compare(
            profile,
            rules,
            loss=loss,
            fit=False,
            posterior=posterior,
            time_limit=timeout_seconds,
            rng=seed,
        )
        models[path] = None if posterior is None else posterior.model
        comparison.posterior = None  # frees the draws before the next file is fitted
        return comparison

    comparisons: dict[str, Comparison] = {}
    error_messages: dict[str, str] = {}
    exit_code = 0
    for path in dict.fromkeys(paths):
        try:
            comparisons[path] = compare_file(path)
        except (InputError, ConvergenceError) as error:
            message = format_error(command, error)
            print_error(message if path in message else f"{path}: {message}")
            error_messages[path] = message
            exit_code = max(exit_code, get_exit_code(error))

    table = Table.from_rows(
        {"file": path} | row for path, comparison in comparisons.items() for row in comparison
    )
    if csv_path and comparisons:
        table.to_csv(csv_path)
    if as_json:
        rows = [
            _add_ranking_fields(row, comparisons[row["file"]]) | {"model": models[row["file"]]}
            for row in table
        ]
        print_json({"rows": rows, "errors": error_messages})
    elif comparisons and len(paths) == 1:
        _print_single_file(comparisons[paths[0]])
    elif comparisons:
        _print_multiple_files(table, comparisons)
    if exit_code:
        raise SystemExit(exit_code)


def _add_ranking_fields(row: dict[str, Any], comparison: Comparison) -> dict[str, Any]:
    ranking = comparison.rankings[row["rule"]]
    return row | {
        "order": ranking.order,
        "places": ranking.ranks[ranking.indices].tolist(),
        "optimal": ranking.optimal,
        "unique": ranking.unique,
        "notes": ranking.notes,
    }


def _print_single_file(comparison: Comparison) -> None:
    _print_rank_table(comparison)
    print_text("A dot is the same rank as in the first column, and = marks a tie.\n")
    _print_summary_table(comparison)
    _print_notes(comparison)


def _print_multiple_files(table: Table, comparisons: dict[str, Comparison]) -> None:
    file_names = [Path(path).name for path in table["file"]]
    if len(set(file_names)) == len(comparisons):
        table = Table(table.columns | {"file": file_names})
    _print_summary_table(table)
    for path, comparison in comparisons.items():
        for rule_name, ranking in comparison.rankings.items():
            if ranking.optimal is False:
                print_text(
                    f"{path}: the search for {rule_name} timed out, so its order is not proved."
                )


def _print_rank_table(comparison: Comparison) -> None:
    """Print each item's rank under each rule, with a dot where it equals the reference's."""
    items, *rank_columns = comparison.places().columns.values()
    reference_cells, *other_columns = map(format_tied_ranks, rank_columns)
    reference_header, *other_headers = _abbreviate_rule_names(list(comparison.rankings))
    columns = {"item": items, reference_header: reference_cells}
    for header, cells in zip(other_headers, other_columns, strict=True):
        columns[header] = [
            "·" if cell == reference_cell else cell
            for cell, reference_cell in zip(cells, reference_cells, strict=True)
        ]
    print_table(columns, left_aligned=("item",))


def _print_summary_table(table: Table) -> None:
    columns = {
        style.header: ["" if cell is None else style.template.format(cell) for cell in table[name]]
        for name, style in _COLUMN_FORMATS.items()
        if name in table.columns
    }
    left_headers = [style.header for style in _COLUMN_FORMATS.values() if style.is_left_aligned]
    print_table(columns, left_aligned=left_headers)


def _print_notes(comparison: Comparison) -> None:
    """Print each distinct note once, with the names of its rules unless it applies to all."""
    rule_names_by_note: defaultdict[str, list[str]] = defaultdict(list)
    for rule_name, ranking in comparison.rankings.items():
        for note in ranking.notes:
            rule_names_by_note[note].append(rule_name)
    for note, rule_names in rule_names_by_note.items():
        prefix = "" if len(rule_names) == len(comparison) else f"{', '.join(rule_names)}: "
        print_text(f"\n{prefix}{note}")


def _abbreviate_rule_names(names: list[str]) -> list[str]:
    """Replace each name by its abbreviation, unless that is another of `names`."""
    abbreviations = {
        full_name: short_name
        for short_name, full_name in SHORT_NAMES.items()
        if short_name not in names
    }
    return [abbreviations.get(name, name) for name in names]
