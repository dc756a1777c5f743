"""The share of pairs that the utility model misorders, beside other methods on the same data.

    python benchmarks/utility_accuracy.py [PATTERN ...]

It runs the rows whose name contains a pattern. A peer's cell is its error less pyrank's, with the
paired standard error, so a positive value favors pyrank.
"""

import sys
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import choix
import numpy as np
import pandas as pd
from harness import DATA_DIRECTORY, print_header, print_row
from peers.measurement import run_in_subprocess
from simulated_data import compute_coverage, compute_true_ranks
from utility_data import (
    PanelDesign,
    fit_lme4,
    get_scores,
    load_insteval,
    read_reviews,
    simulate_marks,
)

import pyrank as pr

FIT_OPTIONS = {"rng": 0, "draws": 300, "chains": 2, "n_jobs": 1}
MALLOWS_OPTIONS = FIT_OPTIONS | {"model": "mallows", "beta": 0, "gamma": 0, "chains": 1}
MALLOWS_TIMEOUT_SECONDS = 10
SEARCH_TIMEOUT_SECONDS = 0.5
CHOIX_PENALTIES = (0.0001, 0.001, 0.01, 0.1, 1.0)

FOLD_COUNT = 5
THINNED_REVIEW_COUNT = 3
PANEL_COUNT = 20
SCHEDULE_COUNT = 20
SCHEDULE_ITEM_COUNT = 40

PANEL_DESIGNS = {
    "mild offsets": PanelDesign(),
    "harsh judges": PanelDesign(offset_sd=0.9),
    "harsh judges, 12 items each": PanelDesign(offset_sd=0.9, items_per_judge=12),
    "unequal scales": PanelDesign(log_scale_sd=0.5, items_per_judge=12),
    "narrow scale of 3 marks": PanelDesign(max_mark=3),
    "skewed scale of 5 marks": PanelDesign(max_mark=5, is_skewed=True),
    "skewed scale of 100 marks": PanelDesign(max_mark=100, is_skewed=True),
    "20% careless judges": PanelDesign(careless_fraction=0.2, items_per_judge=12),
    "assigned by topic": PanelDesign(topic_sd=1, items_per_judge=8),
    "by topic, 3% reassigned": PanelDesign(topic_sd=1, items_per_judge=8, reassigned_fraction=0.03),
    "complete, 20 × 7": PanelDesign(20, 7, 20, log_scale_sd=0.3),
}


class Schedule(NamedTuple):
    """The true utilities, and a row of items for each game or ballot."""

    utilities: np.ndarray
    meetings: np.ndarray


def is_selected(name):
    return any(pattern in name for pattern in sys.argv[1:] or [""])


def count_discordant_pairs(estimates, values):
    """Count the pairs that `estimates` reverses, a tie being half, and that `values` orders."""
    differences = np.subtract.outer(estimates, estimates)[np.greater.outer(values, values)]
    return (differences < 0).sum() + (differences == 0).sum() / 2, len(differences)


def estimate_order(posterior):
    """Return the negated rank of each item in the order of least expected loss."""
    ranking = posterior.optimal_order(time_limit=SEARCH_TIMEOUT_SECONDS)
    return pd.Series(-ranking.ranks, [int(item) for item in posterior.items])


def fit_reviews(reviews, **options):
    return pr.fit(pr.Profile.from_frame(reviews, unranked="unseen"), **options)


def estimate_by_peers(data_sets):
    """Return each peer's estimates for each data set, or `None` if the peer is unavailable."""
    order_only = []
    for reviews in data_sets:
        task = partial(lambda data: estimate_order(fit_reviews(data, **MALLOWS_OPTIONS)), reviews)
        if (estimates := run_in_subprocess(task, MALLOWS_TIMEOUT_SECONDS)) is None:
            order_only = None
            break
        order_only.append(estimates)
    means = [get_scores(reviews).groupby(reviews["item"]).mean().round(9) for reviews in data_sets]
    lme4_fits = fit_lme4(data_sets)
    return [means, order_only, lme4_fits and [fit.item_effects for fit in lme4_fits]]


def format_errors(pyrank_counts, peer_counts):
    """Return table cells, from rows of discordant and ordered pairs in independent clusters."""
    discordant_counts, pair_counts = np.transpose(pyrank_counts)
    total = pair_counts.sum()
    cells = [f"{discordant_counts.sum() / total:.2%}"]
    for counts in peer_counts:
        if counts is None:
            cells.append("no result")
            continue
        differences = np.transpose(counts)[0] - discordant_counts
        mean = differences.sum() / total
        error = np.std(differences - mean * pair_counts, ddof=1) * len(differences) ** 0.5 / total
        cells.append(f"{100 * mean:+.2f} ± {100 * error:.2f}")
    return cells


def evaluate_held_out_judges(name, reviews, is_thinned=False):
    """Cross-validate over the judges. If `is_thinned`, each fit has few reviews of each item."""
    rng = np.random.default_rng(0)
    folds = (rng.permutation(reviews["judge"].max() + 1) % FOLD_COUNT)[reviews["judge"]]
    data_sets = [reviews[folds != fold] for fold in range(FOLD_COUNT)]
    if is_thinned:
        shuffled = [data.sample(frac=1, random_state=rng) for data in data_sets]
        data_sets = [data.groupby("item").head(THINNED_REVIEW_COUNT) for data in shuffled]

    def count_by_judge(fold_estimates):
        counts = []
        for fold, estimates in enumerate(fold_estimates):
            held_out = reviews[(folds == fold) & reviews["item"].isin(estimates.index)]
            values = estimates[held_out["item"]].to_numpy()
            scores = get_scores(held_out).to_numpy()
            for rows in held_out.groupby("judge").indices.values():
                counts.append(count_discordant_pairs(values[rows], scores[rows]))
        return counts

    orders = [estimate_order(fit_reviews(data, **FIT_OPTIONS)) for data in data_sets]
    peer_counts = [peer and count_by_judge(peer) for peer in estimate_by_peers(data_sets)]
    print_row(name, *format_errors(count_by_judge(orders), peer_counts))


def count_against_truth(all_estimates, all_utilities):
    return [
        count_discordant_pairs(pd.Series(estimates).sort_index().to_numpy(), utilities)
        for estimates, utilities in zip(all_estimates, all_utilities, strict=True)
    ]


def evaluate_posteriors(posteriors, all_utilities):
    """Return the pair counts of each order, and the coverage of the 90% rank intervals."""
    orders, coverages = [], []
    for posterior, utilities in zip(posteriors, all_utilities, strict=True):
        orders.append(estimate_order(posterior))
        true_ranks = compute_true_ranks(utilities)[orders[-1].index]
        coverages.append(compute_coverage(posterior.intervals(0.9), true_ranks))
    return count_against_truth(orders, all_utilities), f"{np.mean(coverages):.1%}"


def evaluate_panels(name, design):
    rng = np.random.default_rng(0)
    panels = [simulate_marks(design, rng) for _ in range(PANEL_COUNT)]
    all_utilities, data_sets = zip(*panels, strict=True)
    posteriors = (fit_reviews(reviews, **FIT_OPTIONS) for reviews in data_sets)
    counts, coverage = evaluate_posteriors(posteriors, all_utilities)
    peers = estimate_by_peers(data_sets)
    peer_counts = [peer and count_against_truth(peer, all_utilities) for peer in peers]
    print_row(name, *format_errors(counts, peer_counts), coverage)


def sample_meetings(items, meeting_count, size, rng):
    return rng.permuted(np.tile(items, (meeting_count, 1)), axis=1)[:, :size]


def schedule_divisions(size, rng, gap=2.0):
    """Four divisions `gap` log-odds apart, with few meetings between adjacent ones."""
    divisions = np.arange(SCHEDULE_ITEM_COUNT).reshape(4, -1)
    utilities = rng.normal(0, 0.5, divisions.shape) - gap * np.arange(4)[:, None]
    meetings = [sample_meetings(items, 360 // size, size, rng) for items in divisions]
    for upper, lower in pairwise(divisions):
        halves = [sample_meetings(items, 20 // size, size // 2, rng) for items in (upper, lower)]
        meetings.append(np.hstack(halves))
    return Schedule(utilities.ravel(), np.vstack(meetings))


def schedule_ladder(size, rng):
    """Each item meets only the next 4 in the true order."""
    utilities = np.sort(rng.normal(0, 1.5, SCHEDULE_ITEM_COUNT))
    starts = np.arange(SCHEDULE_ITEM_COUNT - 4).repeat(40 // size)
    return Schedule(utilities, starts[:, None] + sample_meetings(range(5), len(starts), size, rng))


def schedule_checkpoints(size, rng):
    """Each of 30 items beats the previous one with probability 0.6, and meets only neighbors."""
    starts = np.arange(31 - size).repeat(200 // size)
    return Schedule(np.log(1.5) * np.arange(30), starts[:, None] + np.arange(size))


def schedule_random(size, rng):
    meetings = sample_meetings(range(SCHEDULE_ITEM_COUNT), 800 // size, size, rng)
    return Schedule(rng.normal(size=SCHEDULE_ITEM_COUNT), meetings)


SCHEDULERS = {
    "4 divisions": schedule_divisions,
    "ladder": schedule_ladder,
    "30 checkpoints": schedule_checkpoints,
    "4 equal pools": partial(schedule_divisions, gap=0.0),
    "random": schedule_random,
}


def evaluate_schedules(name, create_schedule, size):
    """Compare with choix at the penalty that has the least error over all replicates."""
    rng = np.random.default_rng(0)
    all_utilities, all_orders = [], []
    for _ in range(SCHEDULE_COUNT):
        utilities, meetings = create_schedule(size, rng)
        perceived = utilities[meetings] + rng.gumbel(size=meetings.shape)
        all_utilities.append(utilities)
        all_orders.append(np.take_along_axis(meetings, (-perceived).argsort(), axis=1).tolist())
    item_count = len(utilities)
    build_data = pr.Comparisons.from_pairs
    if size > 2:
        build_data = partial(pr.Profile.from_orders, unranked="unseen")
    posteriors = (
        pr.fit(build_data(orders, range(item_count)), **FIT_OPTIONS) for orders in all_orders
    )
    counts, coverage = evaluate_posteriors(posteriors, all_utilities)
    choix_counts = {}
    for penalty in CHOIX_PENALTIES:
        fit_choix = partial(choix.ilsr_rankings, item_count, alpha=penalty, tol=1e-3)
        choix_counts[penalty] = count_against_truth(map(fit_choix, all_orders), all_utilities)
    best = min(choix_counts, key=lambda penalty: np.sum(choix_counts[penalty], axis=0)[0])
    print_row(name, *format_errors(counts, [choix_counts[best]]), best, coverage)


def main():
    peer_names = ("mean", "order only", "lme4")
    print_header("Held-out judges", "pyrank", *peer_names)
    for path in sorted(DATA_DIRECTORY.glob("scores/*.csv")):
        reviews = read_reviews(path)
        name = path.stem.removesuffix("_lower_is_better")
        if is_selected(f"{name}, all reviews"):
            evaluate_held_out_judges(name, reviews)
        is_dense = len(reviews) > 2 * THINNED_REVIEW_COUNT * reviews["item"].nunique()
        # The mean would read a thinned rank as a score, which no method of orders receives.
        if is_dense and "score" in reviews and is_selected(f"{name}, thinned"):
            evaluate_held_out_judges(f"{name}, thinned", reviews, is_thinned=True)
    if is_selected("InstEval") and (reviews := load_insteval()) is not None:
        evaluate_held_out_judges("InstEval", reviews)

    print_header("Simulated panels", "pyrank", *peer_names, "coverage")
    for name, design in PANEL_DESIGNS.items():
        if is_selected(f"panels: {name}"):
            evaluate_panels(name, design)

    print_header("Schedules", "pyrank", "choix", "its best penalty", "coverage")
    for name, create_schedule in SCHEDULERS.items():
        for kind, size in {"games": 2, "ballots of 4": 4}.items():
            if is_selected(row_name := f"{name}, {kind}"):
                evaluate_schedules(row_name, create_schedule, size)


if __name__ == "__main__":
    main()
