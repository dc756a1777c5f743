"""`pyrank tournament`: the optimal order for a matrix of preference probabilities."""

from typing import Any

import click

from pyrank.cli.options import json_option
from pyrank.cli.reading import ReadOptionValues, read_table, sheet_options
from pyrank.cli.terminal import print_json, print_table, print_text
from pyrank.cli.tournaments import describe_tournament, summarize_tournament
from pyrank.decision.linear_ordering import DEFAULT_SEARCH_TIMEOUT
from pyrank.decision.ranking import Ranking
from pyrank.summary.formatting import format_tied_ranks
from pyrank.tournament import Tournament

_MAX_FAST_COMPONENT_SIZE = 20  # counting its paths takes well under a second


@click.command(
    "tournament", short_help="The order with the fewest violations of pairwise preferences."
)
@click.argument("path", metavar="FILE")
@click.option("--wins", is_flag=True, help="The cells are win counts, not probabilities.")
@click.option("--weighted", is_flag=True, help="Weight each violation by its margin.")
@click.option(
    "--count-paths",
    is_flag=True,
    help=f"Count Hamiltonian paths even if over {_MAX_FAST_COMPONENT_SIZE} items are in a cycle.",
)
@click.option(
    "--time-limit",
    "timeout_seconds",
    type=click.FloatRange(0),
    default=DEFAULT_SEARCH_TIMEOUT,
    show_default=True,
    help="Timeout of the search, in seconds.",
)
@json_option
@sheet_options
def command(
    path: str,
    wins: bool,
    weighted: bool,
    count_paths: bool,
    timeout_seconds: float,
    as_json: bool,
    reading: ReadOptionValues,
) -> None:
    """Order items by the fewest violations of their pairwise preferences.

    FILE is a square table with the item names in its header and its first column. Each cell is the
    probability that the row is preferred to the column.

    \b
    Example:
      pyrank tournament examples/simulated_league.csv --wins
    """
    table = read_table(path, reading)
    tournament = Tournament.from_wins(table) if wins else Tournament(table)
    ranking = tournament.optimal_order(weighted, timeout_seconds)
    summary = summarize_tournament(tournament, ranking)
    summary["hamiltonian_paths"] = None
    if count_paths or max(map(len, tournament.components())) <= _MAX_FAST_COMPONENT_SIZE:
        summary["hamiltonian_paths"] = tournament.count_hamiltonian_paths()
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary, ranking)


def _print_summary(summary: dict[str, Any], ranking: Ranking) -> None:
    indices = ranking.indices
    print_table(
        {
            "Place": format_tied_ranks(sorted(ranking.ranks)),
            "Item": ranking.order,
            "Row sum": [f"{summary['row_sums'][index]:.3f}" for index in indices],
            "Kendall–Wei": [f"{summary['kendall_wei_scores'][index]:.3f}" for index in indices],
        },
        left_aligned=("Item",),
    )
    path_count = summary["hamiltonian_paths"]
    count_text = "not counted (try --count-paths)" if path_count is None else f"{path_count:,}"
    print_text("\n".join(["", *describe_tournament(summary), f"Hamiltonian paths: {count_text}."]))
