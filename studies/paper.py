"""The tables and figures of Gordon and Truchon (2007), beside the published values.

Table 1 and both figures need no data. Tables 2, 4 and 6 are made for each ballot file in DATA, and
a file named like `ladies_free.csv` or `pairs_short.csv` stands for that event of the 2002 Games.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from published import FIGURE_2, TABLE_1, TABLE_2, TABLE_4, TABLE_6

import pyrank as pr
from pyrank.table import Table

RULES = ["isu94", "isu98", "kemeny", "borda"]
PARAMETER_NAMES = ["alpha", "beta", "gamma"]
SEARCHED_DRAW_COUNT = 5_000  # the paper searched among the orders in this many draws


def generate_swap_loss_rows():
    """Yield Table 1."""
    true_ranks = [1, 2, 3, 4]
    swaps = {"1↔2": [2, 1, 3, 4], "2↔3": [1, 3, 2, 4], "3↔4": [1, 2, 4, 3]}
    for (eta, theta), published_losses in TABLE_1.items():
        loss = pr.Loss(eta, theta)
        max_loss = loss(true_ranks, true_ranks[::-1])
        losses = {name: loss(true_ranks, ranks) / max_loss for name, ranks in swaps.items()}
        published = " ".join(map(str, published_losses))
        yield {"eta": eta, "theta": theta, **losses, "published": published}


def generate_parameter_rows(comparisons):
    """Yield Table 2."""
    for event, comparison in comparisons.items():
        summary = comparison.posterior.summary()
        published = TABLE_2.get(event, [(None, None)] * len(PARAMETER_NAMES))
        for name, (published_mean, published_sd) in zip(PARAMETER_NAMES, published, strict=True):
            estimate = summary.get(name, {})
            yield {
                "event": event,
                "parameter": name,
                "mean": estimate.get("mean"),
                "sd": estimate.get("sd"),
                "published": published_mean,
                "published sd": published_sd,
            }


def generate_isu_rank_rows(comparisons):
    """Yield Table 4."""
    for event, comparison in comparisons.items():
        ranks_by_source = {"pyrank": comparison.places()["isu98"]}
        if event in TABLE_4:
            ranks_by_source["published"] = TABLE_4[event]
        for source, ranks in ranks_by_source.items():
            yield {"event": event, "source": source, "places": " ".join(map(str, ranks))}


def generate_excess_loss_rows(comparisons):
    """Yield Table 6: the excess over the optimum and, as in the paper, over the best draw."""
    for event, comparison in comparisons.items():
        posterior = comparison.posterior
        minimum_risk, *rule_risks = comparison["expected_loss"]
        draws = posterior.rank_draws.reshape(-1, len(posterior.items))[:SEARCHED_DRAW_COUNT]
        best_draw_risk = min(posterior.expected_loss(ranks) for ranks in np.unique(draws, axis=0))
        names = ["best visited", *RULES]
        risks = [best_draw_risk, *rule_risks]
        published = [0, *TABLE_6.get(event, [None] * len(RULES))]
        for name, risk, published_excess in zip(names, risks, published, strict=True):
            yield {
                "event": event,
                "order": name,
                "over the optimum": compute_excess_percent(risk, minimum_risk),
                "over the best visited": compute_excess_percent(risk, best_draw_risk),
                "published": published_excess,
            }


def compute_excess_percent(risk, reference_risk):
    return round(100 * (risk / reference_risk - 1), 1) if reference_risk else None


def find_event_files(directory):
    """Return the ballot files in `directory`, or else the 2002 events anywhere under it."""
    paths = [path for path in directory.glob("*") if path.suffix in (".csv", ".soc", ".toc")]
    return sorted(paths or (path for path in directory.rglob("*.csv") if path.stem in TABLE_2))


def compare_rules(path):
    profile = pr.read(path)
    posterior = pr.fit(profile, rng=0, prior=pr.Prior.flat(), progress=True)
    return pr.compare(profile, RULES, posterior=posterior)


def write_table(output_directory, number, title, rows):
    table = Table.from_rows(rows)
    table.to_csv(output_directory / f"table-{number}.csv")
    print(f"\nTable {number}: {title}\n{table}")


def write_figures(output_directory):
    figure, (left_ax, right_ax) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
    pr.plot.swap_losses(ax=left_ax)
    pr.plot.agreement(pr.VoteModel(*FIGURE_2), ax=right_ax)
    figure.savefig(output_directory / "study-paper.png", dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, nargs="?", help="a directory of events")
    parser.add_argument("--output", type=Path, default=Path("build/studies/paper"))
    options = parser.parse_args()
    event_paths = find_event_files(options.data) if options.data else []
    if options.data and not event_paths:
        parser.error(f"there are no ballot files in {options.data}")
    options.output.mkdir(parents=True, exist_ok=True)

    title = "the loss of one swap among four items, as a fraction of the maximum loss"
    write_table(options.output, 1, title, generate_swap_loss_rows())
    write_figures(options.output)
    if event_paths:
        comparisons = {path.stem: compare_rules(path) for path in event_paths}
        for number, title, generate_rows in [
            (2, "the parameters, under a flat prior", generate_parameter_rows),
            (4, "the ISU-98 rank of each item, in the optimal order", generate_isu_rank_rows),
            (6, "the excess expected loss of a fixed rule, in %", generate_excess_loss_rows),
        ]:
            write_table(options.output, number, title, generate_rows(comparisons))
    print(f"\nWrote the tables and both figures to {options.output}.")


if __name__ == "__main__":
    main()
