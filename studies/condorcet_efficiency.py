"""Reproduce Merrill's Condorcet efficiencies for a random society of 25 voters.

S. Merrill III (1984), "A comparison of efficiency of multicandidate electoral systems", American
Journal of Political Science 28(1), Table 1. The values are as transcribed in the examples of the
elsim package, which simulates 10,000 elections for each.
"""

import argparse
import math

import pyrank as pr
from pyrank.table import Table

VOTER_COUNT = 25
CANDIDATE_COUNTS = (3, 4, 5, 7, 10)
PUBLISHED_ELECTION_COUNT = 10_000
PUBLISHED_EXISTENCE = (91.6, 83.4, 75.8, 64.3, 52.5)
PUBLISHED_EFFICIENCIES = {
    "plurality": (79.1, 69.4, 62.1, 52.0, 42.6),
    "plurality_with_runoff": (96.2, 90.1, 83.6, 73.5, 61.3),
    "instant_runoff": (96.2, 92.7, 89.1, 84.8, 77.9),
    "borda": (90.8, 87.3, 86.2, 85.3, 84.3),
    "black": (100, 100, 100, 100, 100),
}


def compare_percentages(name, row, column, published, published_sample_size):
    """Return a table row, with the difference in units of the two estimates' standard error."""
    percent = 100 * row[column]
    published_se = math.sqrt(published * (100 - published) / published_sample_size)
    standard_error = math.hypot(published_se, 100 * row[f"{column}_se"])
    return {
        "quantity": name,
        "candidates": row["n_items"],
        "simulated": round(percent, 1),
        "published": published,
        "z": round((percent - published) / standard_error, 1) if standard_error else 0.0,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=200_000)
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes")
    options = parser.parse_args()
    study = pr.Study(
        CANDIDATE_COUNTS,
        VOTER_COUNT,
        pr.study.ImpartialCulture(),
        list(PUBLISHED_EFFICIENCIES),
        replicates=options.replicates,
    )
    results = study.run(options.jobs)
    for index, candidate_count in enumerate(CANDIDATE_COUNTS):
        rows = [row for row in results if row["n_items"] == candidate_count]
        existence = PUBLISHED_EXISTENCE[index]
        column = "condorcet_winner_exists"
        comparisons = [
            compare_percentages(column, rows[0], column, existence, PUBLISHED_ELECTION_COUNT)
        ]
        sample_size = PUBLISHED_ELECTION_COUNT * existence / 100
        for row in rows:
            published = PUBLISHED_EFFICIENCIES[row["rule"]][index]
            comparisons.append(
                compare_percentages(
                    row["rule"], row, "condorcet_efficiency", published, sample_size
                )
            )
        print(Table.from_rows(comparisons), end="\n\n")


if __name__ == "__main__":
    main()
