"""The calibration of `rank`: false claims beside power, coverage, and standard errors.

    python benchmarks/calibration.py [--trials N] [SECTION ...]

A claim is a probability of at least 95% in either direction, so 10% of null trials should make one.
"""

import argparse
import gzip
import json

import numpy as np
import pandas as pd
from harness import DATA_DIRECTORY, print_header, print_row
from scipy.special import expit, ndtr, ndtri

import pyrank as pr

RUN_OPTIONS = {"rng": 0, "chains": 2, "draws": 400}
BOOTSTRAP_COUNT = 100


def is_claim(probability):
    return abs(probability - 0.5) >= 0.45


def print_claim_rates(label, trial_count, run_trial):
    """`run_trial(rng)` returns the probabilities of a false and of a true statement."""
    rng = np.random.default_rng(0)
    null, alternative = np.transpose([run_trial(rng) for _ in range(trial_count)])
    print_row(label, f"{is_claim(null).mean():.0%}", f"{np.mean(alternative >= 0.95):.0%}")


def build_fold_profile(accuracies):
    """From datasets × folds × classifiers."""
    dataset_count, fold_count, classifier_count = accuracies.shape
    return pr.Profile.from_scores(
        accuracies.reshape(-1, classifier_count),
        judges=np.arange(dataset_count).repeat(fold_count),
        ballots=np.tile(np.arange(fold_count), dataset_count),
    )


def read_accuracies():
    frame = pd.read_csv(DATA_DIRECTORY / "leaderboards" / "bakeoff_resamples.csv.gz")
    table = frame.pivot(index=["dataset", "resample"], columns="model", values="accuracy")
    return table.to_numpy().reshape(-1, frame["resample"].nunique(), table.shape[1])


def read_battles():
    """Return the battles between different models, with model A's share of the win."""
    with gzip.open(DATA_DIRECTORY / "leaderboards" / "arena_hard_local_battles.jsonl.gz") as file:
        frame = pd.DataFrame(map(json.loads, file))
    frame["share"] = frame["winner"].map({"model_a": 1, "model_b": 0}).fillna(0.5)
    frame["question"] = pd.factorize(frame["question_id"])[0]
    return frame[frame["model_a"] != frame["model_b"]]


def build_comparisons(battles, shares, **options):
    pairs = zip(battles["model_a"], battles["model_b"], strict=True)
    return pr.Comparisons.from_pairs(pairs, outcomes=shares, ballots=battles["question"], **options)


def measure_folds(trial_count):
    """Two of 8 classifiers trade labels on half of the datasets. Power is for two others."""
    accuracies = read_accuracies()
    print_header("datasets × folds", "false claims", "power")
    for dataset_count, fold_count in (5, 30), (10, 30), (112, 1), (112, 5), (112, 30):

        def run_trial(rng, dataset_count=dataset_count, fold_count=fold_count):
            datasets = rng.permutation(len(accuracies))[:dataset_count]
            classifiers = rng.permutation(accuracies.shape[2])[:8]
            values = accuracies[np.ix_(datasets, np.arange(fold_count), classifiers)]
            is_swapped = rng.random(dataset_count) < 0.5
            values[is_swapped, :, :2] = values[is_swapped, :, 1::-1]
            better, worse = 2 + np.argsort(-accuracies[..., classifiers[2:4]].mean(axis=(0, 1)))
            probabilities = pr.rank(build_fold_profile(values), **RUN_OPTIONS).pairwise()
            return probabilities[0, 1], probabilities[better, worse]

        print_claim_rates(f"{dataset_count} × {fold_count}", trial_count, run_trial)


def measure_self_preference(trial_count):
    """Questions go at random to two judges. For power, their own model takes 10% of its losses."""
    battles = read_battles()
    models = sorted({*battles["model_a"], *battles["model_b"]})

    def run_trial(rng):
        question_judges = rng.choice(rng.choice(models, 2, replace=False), len(battles))
        judges = question_judges[battles["question"]]
        is_won = (rng.random(len(battles)) < 0.1)[battles["question"]]
        biased_shares = np.where(is_won & (battles["model_a"] == judges), 1, battles["share"])
        biased_shares = np.where(is_won & (battles["model_b"] == judges), 0, biased_shares)
        groups = dict(zip(models, models, strict=True))
        options = {"judges": judges, "judge_groups": judges, "item_groups": groups}
        return [
            pr.rank(build_comparisons(battles, shares, **options), **RUN_OPTIONS).bias_probability()
            for shares in (battles["share"], biased_shares)
        ]

    print_header("self-preference", "false claims", "power")
    print_claim_rates("2 nominal judges", trial_count, run_trial)


def measure_equal_items(trial_count):
    """Two of 8 items are equal. Two others are 2.5 standard errors of a mean score apart."""
    print_header("equal items", "false claims", "power")
    for kind in "ranks", "scores", "top 4":
        for judge_count in 9, 100, 5000:

            def run_trial(rng, kind=kind, judge_count=judge_count):
                gap = 2.5 * np.sqrt(2 / judge_count)
                scores = rng.normal([0.5, 0.5, gap, 0, 2, 1, -0.5, -1], 1, (judge_count, 8))
                ranks = (-scores).argsort().argsort() + 1
                if kind == "scores":
                    profile = pr.Profile.from_scores(scores)
                else:
                    listed_ranks = np.where((ranks <= 4) | (kind == "ranks"), ranks, np.nan)
                    profile = pr.Profile.from_ranks(listed_ranks, unranked="last")
                return pr.rank(profile, **RUN_OPTIONS).pairwise()[[0, 2], [1, 3]]

            print_claim_rates(f"{kind}, {judge_count:,} judges", trial_count, run_trial)


def measure_crossed_clusters(trial_count):
    """Each judge and each prompt has a random effect on each model, with sd 0.5 in log-odds."""
    print_header("judges × prompts, 3,000 battles", "false claims", "power")
    utilities = np.array([0, 0, 0.4, -0.4, 0.2, -0.2])
    for judge_count, prompt_count in (3, 300), (30, 5), (30, 30), (30, 3000):

        def run_trial(rng, judge_count=judge_count, prompt_count=prompt_count):
            pairs = rng.random((3000, 6)).argsort()[:, :2]
            judges, prompts = rng.integers([judge_count, prompt_count], size=(3000, 2)).T
            values = utilities[pairs]
            for indices, count in (judges, judge_count), (prompts, prompt_count):
                values = values + rng.normal(0, 0.5, (count, 6))[indices[:, None], pairs]
            outcomes = rng.random(3000) < expit(values[:, 0] - values[:, 1])
            comparisons = pr.Comparisons.from_pairs(
                pairs.tolist(), range(6), judges, ballots=prompts, outcomes=outcomes.astype(float)
            )
            return pr.rank(comparisons, **RUN_OPTIONS).pairwise()[[0, 2], [1, 3]]

        print_claim_rates(f"{judge_count} × {prompt_count:,}", trial_count, run_trial)


def sample_thurstone_intervals(ranks, rng, sweep_count=2500, warm_up_count=500):
    """Return 90% rank intervals by a plain Gibbs sampler, for panels × judges × items."""
    panel_count, judge_count, item_count = ranks.shape
    orders = ranks.argsort()
    padded = np.tile(np.linspace(4, -4, item_count + 2), (panel_count, judge_count, 1))
    padded[..., [0, -1]] = np.inf, -np.inf
    variances = np.ones((panel_count, 1))
    draws = []
    for _ in range(sweep_count):
        sums = np.take_along_axis(padded, ranks, axis=2).sum(axis=1)
        precisions = judge_count + 1 / variances
        utilities = rng.normal(sums / precisions, precisions**-0.5)
        squares = (utilities**2).sum(axis=1, keepdims=True)
        variances = squares / rng.chisquare(item_count - 1, squares.shape)  # a flat prior on σ
        means = np.take_along_axis(utilities[:, None], orders, axis=2)
        for start in 0, 1:
            centers = means[..., start::2]
            highs = ndtr(padded[..., start:-2:2] - centers)
            lows = ndtr(padded[..., start + 2 :: 2] - centers)
            quantiles = lows + (highs - lows) * rng.random(lows.shape)
            padded[..., start + 1 : -1 : 2] = centers + ndtri(quantiles.clip(1e-12, 1 - 1e-12))
        draws.append((-utilities).argsort().argsort() + 1)
    return np.quantile(draws[warm_up_count:], [0.05, 0.95], axis=0, method="inverted_cdf")


def measure_coverage(trial_count):
    print_header("complete panels", "90% intervals cover", "width", "Thurstone's cover", "ratio")
    designs = [("Thurstone", 12, 7, 1.0), ("Thurstone", 24, 9, 3.0), ("Thurstone", 12, 60, 0.4)]
    designs += [("Mallows", 12, 7, 0.4), ("Mallows", 24, 9, 0.8)]
    for model, item_count, judge_count, strength in designs:
        rng = np.random.default_rng(0)
        utilities = rng.normal(0, strength, (trial_count, 1, item_count))
        true_ranks = (-utilities[:, 0]).argsort().argsort() + 1
        if model == "Thurstone":
            scores = rng.normal(utilities, 1, (trial_count, judge_count, item_count))
            ranks = (-scores).argsort().argsort() + 1
        else:
            vote_model = pr.VoteModel(strength, 0.03)
            panels = [vote_model.sample(truth, judge_count, rng).ranks for truth in true_ranks]
            ranks = np.array(panels, int)
        results = [pr.rank(pr.Profile.from_ranks(panel), rng=0) for panel in ranks]
        ours = np.moveaxis([result.intervals() for result in results], 2, 0)
        intervals = ours, sample_thurstone_intervals(ranks, rng)
        coverages = [np.mean((low <= true_ranks) & (true_ranks <= high)) for low, high in intervals]
        widths = [np.mean(high - low + 1) for low, high in intervals]
        print_row(
            f"{model}, {item_count} items, {judge_count} judges",
            f"{coverages[0]:.0%}",
            f"{widths[0]:.1f}",
            f"{coverages[1]:.0%}",
            f"{widths[0] / widths[1]:.2f}",
        )


def print_sd_ratios(label, data, resample):
    """`resample(rng)` returns `data` with its clusters drawn with replacement."""
    rng = np.random.default_rng(0)
    replicates = []
    for _ in range(BOOTSTRAP_COUNT):
        merits = pr.fit(resample(rng), rng=0, chains=1, draws=50).params["merit"].mean(axis=(0, 1))
        replicates.append(merits - merits.mean())
    result = pr.rank(data, rng=0)
    cells = []
    for draws in result.calibrated, result.posterior:
        ratios = draws.params["merit"].std(axis=(0, 1)) / np.std(replicates, axis=0, ddof=1)
        cells.append("{:.2f} ({:.2f}–{:.2f})".format(*np.quantile(ratios, [0.5, 0, 1])))
    print_row(label, *cells)


def measure_standard_errors(_trial_count):
    print_header("sd over a cluster bootstrap's: median (range)", "`merit_sd`", "posterior alone")
    battles = read_battles()
    comparisons = build_comparisons(battles, battles["share"])
    questions = battles["question"].to_numpy()
    question_count = questions.max() + 1

    def resample_questions(rng):
        counts = rng.multinomial(question_count, np.full(question_count, 1 / question_count))
        return pr.Comparisons(comparisons.observations.replace_counts(counts[questions]))

    print_sd_ratios("Arena-Hard, by question", comparisons, resample_questions)
    accuracies = read_accuracies()[:, :5, ::2]
    print_sd_ratios(
        "112 datasets × 5 folds, by dataset",
        build_fold_profile(accuracies),
        lambda rng: build_fold_profile(rng.choice(accuracies, len(accuracies))),
    )


def measure_official_ranks(_trial_count):
    official = pd.read_csv(DATA_DIRECTORY / "preflib00006_official" / "official_placements.csv")
    counts = np.zeros((2, 2), int)
    for file_name, event in official.groupby("file"):
        result = pr.rank(pr.read(DATA_DIRECTORY / "preflib00006" / file_name), rng=0)
        indices = [result.items.index(item) for item in event["item"]]
        expected = event["official_rank"].to_numpy()
        for index, ranking in enumerate([result.ranking, result.posterior.optimal_order()]):
            ranks = ranking.ranks[indices]
            is_reversed = (ranks[:, None] < ranks) & (expected[:, None] > expected)
            counts[:, index] += is_reversed.sum(), ranks[expected.argmin()] != 1
    print_header(f"{len(official)} official skating ranks", "`rank`", "posterior alone")
    print_row("pairs reversed", *counts[0])
    print_row("winners that differ", *counts[1])


SIMULATED_SECTIONS = {
    "equal": measure_equal_items,
    "crossed": measure_crossed_clusters,
    "coverage": measure_coverage,
}
REAL_SECTIONS = {
    "folds": measure_folds,
    "bias": measure_self_preference,
    "sd": measure_standard_errors,
    "skating": measure_official_ranks,
}


def main():
    sections = SIMULATED_SECTIONS | (REAL_SECTIONS if DATA_DIRECTORY.is_dir() else {})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=sections)
    parser.add_argument("--trials", type=int, default=100)
    arguments = parser.parse_args()
    for name in arguments.sections or sections:
        sections[name](arguments.trials)


if __name__ == "__main__":
    main()
