"""`pyrank plan`: the expected wrong selections against the number of reviews."""

import json
from pathlib import Path

import click

from pyrank.cli.options import OUTPUT_PATH, json_option, seed_option, validate_output_paths
from pyrank.cli.reading import (
    ReadOptionValues,
    list_auxiliary_inputs,
    read_data,
    reading_options,
)
from pyrank.cli.simulation import format_estimate, run_options, run_study
from pyrank.cli.terminal import print_json, print_table, print_text
from pyrank.validation import validate_integer
lazy from pyrank.fitting import fit
lazy from pyrank.rendering.plots.study import save_plot, validate_plot_path
lazy from pyrank.study import Results, Study
lazy from pyrank.study.planning import validate_has_scores
lazy from pyrank.study.study import MAX_STUDY_ITEMS

_RULE_HEADERS = {"mean_score": "mean score", "z_score": "mean z-score", "bayes": "pyrank"}


def _parse_counts(
    context: click.Context, parameter: click.Parameter, text: str | None
) -> list[int] | None:
    try:
        return None if text is None else [int(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of integers, such as 3,4,5") from None


@click.command("plan", short_help="How many reviews each item needs.")
@click.argument("path", metavar="FILE")
@click.option(
    "--top",
    type=click.IntRange(1),
    required=True,
    metavar="K",
    help="The number of selected items.",
)
@click.option(
    "--reviews",
    "review_counts",
    metavar="N,N,...",
    callback=_parse_counts,
    help="Reviews per item.  [default: 2,3,4,6 and that of FILE]",
)
@click.option("--replicates", type=int, help="Simulated panels for each row.  [default: 20 to 150]")
@click.option("--plot", "plot_path", type=OUTPUT_PATH, help="Write a plot, as PNG, SVG or PDF.")
@click.option("--csv", "csv_path", type=OUTPUT_PATH, help="Write the table as CSV.")
@run_options
@seed_option
@json_option
@reading_options
def command(
    path: str,
    top: int,
    review_counts: list[int] | None,
    replicates: int | None,
    plot_path: str | None,
    csv_path: str | None,
    output_directory: Path | None,
    n_jobs: int,
    scheduler: str | None,
    seed: int,
    as_json: bool,
    reading: ReadOptionValues,
) -> None:
    """Fit the scores in FILE, and simulate panels like it with more or fewer reviews per item.

    It shows how many of the K selected items are not truly among the best K, when reviews are
    assigned evenly or adaptively, and when items are selected by their mean score or by pyrank.

    \b
    Example:
      pyrank plan examples/reviews.csv --score Merit --unseen COI --top 10 --plot plan.png
    """
    validate_output_paths([path, *list_auxiliary_inputs(reading)], plot_path, csv_path)
    if plot_path:
        validate_plot_path(plot_path)
    data = read_data(path, reading)
    validate_has_scores(data.observations.kind)
    validate_integer("the number of items in a plan", len(data.items), 2, MAX_STUDY_ITEMS)
    validate_integer("--top", top, 1, len(data.items) - 1)
    posterior = fit(data, model="utility", rng=seed, progress=True)
    study = Study.from_result(posterior, review_counts, top=top, replicates=replicates, rng=seed)
    results = run_study(study, output_directory, n_jobs, scheduler)
    if csv_path:
        results.to_csv(csv_path)
    if plot_path:
        _plot_plan(results, plot_path)
    if as_json:
        print_json({"rows": json.loads(results.to_json())})
        return
    mean_review_count = data.observations.item_vote_counts.mean()
    print_text(
        f"Expected wrong selections in a top {top:,} of {len(data.items):,} items. "
        f"These data have {mean_review_count:.1f} reviews per item."
    )
    _print_plan(results)


def _plot_plan(results: Results, path: str) -> None:
    ax = results.plot("reviews_per_item")
    legend = ax.get_legend()
    assert legend is not None
    for text in legend.get_texts():
        text.set_text(_RULE_HEADERS.get(text.get_text(), text.get_text()))
    save_plot(ax, path)


def _print_plan(results: Results) -> None:
    columns = {"reviews per item": list(map(str, dict.fromkeys(results["reviews_per_item"])))}
    for row in results:
        header = f"{row['assignment']}, {_RULE_HEADERS[row['rule']]}"
        columns.setdefault(header, []).append(format_estimate(row["risk"], row["se"]))
    print_text()
    print_table(columns)
    print_text()
    print_text(
        f"Means of {results['replicates'][0]:,} simulated panels each, ± one standard error. An "
        "adaptive assignment spreads half of the reviews evenly, and then sends the others where "
        "they could change the selection."
    )
    counts = [count for count in results["converged_count"] if count is not None]
    fit_count = len(counts) * results["replicates"][0]
    print_text(f"{sum(counts):,} of the {fit_count:,} simulated fits converged.")
