"""`pyrank spread`: populations ordered by generalized variance."""

import itertools
import math
from decimal import Decimal

import click

from pyrank.cli.options import json_option, seed_option
from pyrank.cli.reading import ReadOptionValues, read_table, sheet_options
from pyrank.cli.terminal import print_json, print_table, print_text
from pyrank.cli.tournaments import describe_tournament, summarize_tournament
from pyrank.decision.linear_ordering import DEFAULT_SEARCH_TIMEOUT
from pyrank.decision.ranking import Ranking
from pyrank.labels import format_labels
from pyrank.spread.spread import DEFAULT_DRAW_COUNT, Method, Spread, generalized_variance
from pyrank.summary.formatting import format_rank_range
from pyrank.validation import get_choices

_MAX_LISTED_VARIABLES = 12
_MAX_FLOAT_LOG = 700  # the exponential of a larger magnitude nears the limits of a float


@click.command("spread")
@click.argument("path", metavar="FILE")
@click.option("--group", default="group", show_default=True, help="The column of populations.")
@click.option(
    "--column", "columns", multiple=True, help="A measurement to use; repeatable. [default: all]"
)
@click.option(
    "--method", type=click.Choice(get_choices(Method)), default="exact", show_default=True
)
@click.option(
    "--draws",
    "draw_count",
    default=DEFAULT_DRAW_COUNT,
    show_default=True,
    help="Number of draws for the Monte Carlo methods and the rank intervals.",
)
@click.option("--level", default=0.9, show_default=True, help="Probability of the intervals.")
@seed_option
@json_option
@sheet_options
def command(
    path: str,
    group: str,
    columns: tuple[str, ...],
    method: Method,
    draw_count: int,
    level: float,
    seed: int,
    as_json: bool,
    reading: ReadOptionValues,
) -> None:
    """Order populations by their spread, smallest first.

    FILE has one row for each observation, with its population and its measurements. The spread is
    the generalized variance: the determinant of a normal population's covariance matrix.

    \b
    Example:
      pyrank spread examples/simulated_machines.csv --group machine
    """
    spread = generalized_variance(
        read_table(path, reading),
        group,
        columns=columns or None,
        method=method,
        draws=draw_count,
        rng=seed,
    )
    ranking = spread.optimal_order(time_limit=DEFAULT_SEARCH_TIMEOUT)
    summary = summarize_tournament(spread, ranking) | {
        "variables": spread.variables,
        "sizes": spread.sizes.tolist(),
        "log_determinants": spread.log_determinants.tolist(),
        "log_intervals": spread.log_intervals(level).tolist(),
        "rank_intervals": spread.posterior.intervals(level).tolist(),
        "se": spread.se.tolist(),
        "ess": spread.ess,
        "method": method,
        "level": level,
        "draws": draw_count,
        "seed": seed,
    }
    if as_json:
        print_json(summary)
        return
    variable_names = format_labels(spread.variables, _MAX_LISTED_VARIABLES)
    print_text(f"Least spread first, in {variable_names}.\n")
    print_table(_format_columns(spread, ranking, level), left_aligned=("Group",))
    print_text("\n".join(["", _describe_accuracy(spread), *describe_tournament(summary)]))


def _format_columns(spread: Spread, ranking: Ranking, level: float) -> dict[str, list[str]]:
    indices = ranking.indices
    level_text = f"{100 * level:g}%"
    log_intervals = spread.log_intervals(level)[indices]
    rank_intervals = spread.posterior.intervals(level)[indices]
    adjacent_probabilities = [spread.probabilities[pair] for pair in itertools.pairwise(indices)]
    return {
        "Place": [str(rank) for rank in ranking.ranks[indices]],
        "Group": [str(item) for item in ranking.order],
        "N": [f"{size:,}" for size in spread.sizes[indices]],
        "Sample |Σ|": list(map(_format_exponential, spread.log_determinants[indices])),
        f"{level_text} interval": [
            f"{_format_exponential(low)} to {_format_exponential(high)}"
            for low, high in log_intervals
        ],
        f"{level_text} ranks": [format_rank_range(low, high) for low, high in rank_intervals],
        "Less than next": [*(f"{probability:.1%}" for probability in adjacent_probabilities), ""],
    }


def _describe_accuracy(spread: Spread) -> str:
    if spread.ess is None:
        return "The probabilities are exact."
    return (
        f"The probabilities have standard errors up to {spread.se.max():.2%}, "
        f"from an effective sample of {spread.ess:,.0f}."
    )


def _format_exponential(log_value: float) -> str:
    """Format `exp(log_value)`, which may be outside the range of a float."""
    value = math.exp(log_value) if abs(log_value) < _MAX_FLOAT_LOG else Decimal(log_value).exp()
    return f"{value:.3g}"
