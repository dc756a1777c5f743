"""`pyrank study`: compares rules over simulated panels."""

import itertools
import json
from pathlib import Path
from typing import Any

import click

from pyrank.cli.options import json_option
from pyrank.cli.simulation import format_estimate, run_options, run_study
from pyrank.cli.terminal import print_json, print_table, print_text
lazy from pyrank.study import Results, read_study
lazy from pyrank.table import Table

# For each header, the results' columns of the estimate and of its standard error.
_RISK_COLUMNS = {
    "risk": ("risk", "se"),
    "over the first rule": ("difference", "difference_se"),
    "right winner": ("right_winner", "right_winner_se"),
    "right order": ("right_order", "right_order_se"),
}


@click.command(short_help="Compare rules over simulated panels.")
@click.argument("specification_path", metavar="SPEC", type=click.Path(path_type=Path))
@run_options
@json_option
def command(
    specification_path: Path,
    output_directory: Path | None,
    n_jobs: int,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Compare rules over the simulated panels that SPEC, a TOML file, describes.

    \b
    Example:
      pyrank study spec.toml --output results

    \b
    where spec.toml holds:
      n_items = 10
      n_judges = [3, 5, 9]
      rules = ["kemeny", "borda", "mel"]
      replicates = 10000
      models = [{ alpha = [0.3, 0.6], beta = 0.1 }]
    """
    results = run_study(read_study(specification_path), output_directory, n_jobs, scheduler)
    if not as_json:
        _print_results(results)
        return
    tables: dict[str, Table] = {"rows": results}
    if "loss" in results.columns:
        tables["differences"] = results.differences()
    if "agreement" in results.metric_names:
        tables["agreements"] = results.agreements()
    print_json({key: json.loads(table.to_json()) for key, table in tables.items()})


def _print_results(results: Results) -> None:
    estimates = dict(_RISK_COLUMNS) if "loss" in results.columns else {}
    estimates |= {name.replace("_", " "): (name, f"{name}_se") for name in results.metric_names}
    for title, row_group in itertools.groupby(results.rows, _format_title):
        rows = list(row_group)
        columns = {"rule": [row["rule"] for row in rows]}
        for header, (value_column, error_column) in estimates.items():
            columns[header] = [
                format_estimate(row[value_column], row.get(error_column)) for row in rows
            ]
        print_text(title)
        print_table(columns, left_aligned=("rule",))
        print_text()
    print_text(f"Means of {results['replicates'][0]:,} profiles each, ± one standard error.")


def _format_title(row: dict[str, Any]) -> str:
    title = f"{row['model']}, {row['n_items']:,} items, {row['n_judges']:,} judges"
    return f"{title}, {row['loss']}" if "loss" in row else title
