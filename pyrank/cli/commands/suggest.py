"""`pyrank suggest`: the reviews or comparisons to collect next."""

from typing import Any

import click

from pyrank.aggregation import rank
from pyrank.cli.fitting import fit_options, loss_option
from pyrank.cli.item_files import read_conflicts
from pyrank.cli.options import OUTPUT_PATH, json_option, seed_option, validate_output_paths
from pyrank.cli.reading import ReadOptionValues, list_auxiliary_inputs, read_data, reading_options
from pyrank.cli.result_output import print_suggestions
from pyrank.cli.terminal import print_json
from pyrank.decision.loss import Loss
from pyrank.errors import InputError
from pyrank.result.suggestions import MAX_SUGGESTIONS
from pyrank.table import Table
from pyrank.validation import validate_integer

_BATCH_SIZE = click.IntRange(1, MAX_SUGGESTIONS)


@click.command("suggest", short_help="Which reviews or comparisons to collect next.")
@click.argument("path", metavar="FILE")
@click.option("--reviews", "review_count", type=_BATCH_SIZE, metavar="N", help="Assign N reviews.")
@click.option(
    "--comparisons", "comparison_count", type=_BATCH_SIZE, metavar="N", help="Choose N pairs."
)
@click.option("--top", type=click.IntRange(1), metavar="K", help="Serve a selection of K items.")
@click.option(
    "--max-per-judge",
    type=click.IntRange(1),
    help="The most new reviews for one judge.  [default: an even share]",
)
@click.option(
    "--conflicts", "conflicts_path", metavar="FILE", help="A table of items and judges to avoid."
)
@click.option(
    "--judges",
    "judge_names",
    metavar="NAME",
    multiple=True,
    help="An available judge, who may be new. Repeat it for each.  [default: all in FILE]",
)
@click.option("--csv", "csv_path", type=OUTPUT_PATH, help="Write the table as CSV.")
@json_option
@loss_option
@seed_option
@fit_options
@reading_options
def command(
    path: str,
    review_count: int | None,
    comparison_count: int | None,
    top: int | None,
    max_per_judge: int | None,
    conflicts_path: str | None,
    judge_names: tuple[str, ...],
    csv_path: str | None,
    as_json: bool,
    loss: Loss,
    seed: int,
    reading: ReadOptionValues,
    **fit_arguments: Any,
) -> None:
    """Choose the further observations that would most improve the decision on FILE.

    \b
    Examples:
      pyrank suggest examples/reviews.csv --score Merit --unseen COI --top 10 --reviews 20
      pyrank suggest examples/simulated_arena.csv --comparisons 20
    """
    if (review_count is None) == (comparison_count is None):
        raise InputError("pass either --reviews N or --comparisons N", code="conflicting_options")
    if review_count is None and (max_per_judge or conflicts_path or judge_names):
        raise InputError(
            "--max-per-judge, --conflicts and --judges require --reviews",
            code="conflicting_options",
        )
    input_paths = [path, *list_auxiliary_inputs(reading), *filter(None, [conflicts_path])]
    validate_output_paths(input_paths, csv_path)
    data = read_data(path, reading)
    if top is not None:
        validate_integer("--top", top, 1, len(data.items) - 1)
    known_judges = data.observations.judges
    judges_by_name = {str(judge): judge for judge in known_judges}
    judges = [judges_by_name.get(name, name) for name in judge_names] or None
    conflicts = read_conflicts(conflicts_path, data.items, known_judges) if conflicts_path else []

    result = rank(data, loss=loss, rng=seed, progress=True, **fit_arguments)
    if comparison_count is not None:
        pairs = result.suggest_comparisons(comparison_count, top)
        table = Table.from_rows({"first": first, "second": second} for first, second in pairs)
    else:
        assert review_count is not None
        table = result.suggest_reviews(
            review_count, top, max_per_judge=max_per_judge, conflicts=conflicts, judges=judges
        )
        if len(table) < review_count:
            click.echo(f"The conflicts and caps allow only {len(table):,} reviews.", err=True)
    if csv_path:
        table.to_csv(csv_path)
    if as_json:
        print_json({"suggestions": table.rows})
    else:
        print_suggestions(table)
