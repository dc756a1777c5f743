"""The command-line options and the output that the simulation scripts share."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt

import pyrank as pr
from pyrank.table import Table

RULES = {"MEL": "mel", "Kemeny": "kemeny", "Borda": "borda", "ISU-94": "isu94", "ISU-98": "isu98"}
ITEM_COUNT = 8
JUDGE_COUNT = 9
EXCESS_RISK_LABEL = "Risk over MEL's"

DEFAULT_REPLICATES = 20_000
SUBPLOT_WIDTH_INCHES = 3.7
SUBPLOT_HEIGHT_INCHES = 3.1


class StudyRunner:
    """Runs one script's studies, each with a subdirectory for its chunks and CSV tables."""

    def __init__(self, script_name, description):
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--output", type=Path, default=Path("build/studies") / script_name)
        parser.add_argument("--replicates", type=int, default=DEFAULT_REPLICATES)
        parser.add_argument("--jobs", type=int, default=-1, help="worker processes")
        parser.add_argument("--scheduler", help="the address of a Dask scheduler")
        self._script_name = script_name
        self._options = parser.parse_args()

    def run_study(self, name, judge_counts, models, rules, assumed=None, replicate_fraction=1):
        """Run or resume a study in the subdirectory `name`."""
        options = self._options
        replicates = max(2, int(options.replicates * replicate_fraction))
        study = pr.Study(
            ITEM_COUNT, judge_counts, models, rules, replicates=replicates, assumed=assumed
        )
        return study.run(options.jobs, output=options.output / name, scheduler=options.scheduler)

    def save_figure(self, figure):
        path = self._options.output / f"study-{self._script_name}.png"
        figure.savefig(path, dpi=110)
        print(f"Wrote {path}, with the full tables beside it.")


def create_subplots(row_count, column_count, **options):
    size = SUBPLOT_WIDTH_INCHES * column_count, SUBPLOT_HEIGHT_INCHES * row_count
    return plt.subplots(row_count, column_count, figsize=size, layout="constrained", **options)


def keep_first_legend(axes):
    for ax in axes.flat[1:]:
        ax.get_legend().remove()


def print_excess_risks(title, results, key_columns):
    """Print the first rule's risk, and each other rule's excess over it in percent."""
    table_rows = {}
    for row in results:
        key = tuple(row[column] for column in key_columns)
        if key not in table_rows:
            table_rows[key] = dict(zip(key_columns, key, strict=True), risk=row["risk"])
        elif table_rows[key]["risk"] > 0:
            one_percent = table_rows[key]["risk"] / 100
            excess = row["difference"] / one_percent
            standard_error = row["difference_se"] / one_percent
            table_rows[key][row["rule"]] = f"{excess:+.1f} ± {standard_error:.1f}"
    first_rule = results["rule"][0]
    print(f"\n{title}: the risk of {first_rule}, and the others' excess in %, ± one standard error")
    print(Table.from_rows(table_rows.values()))
