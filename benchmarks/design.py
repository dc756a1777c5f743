"""Suggested reviews and comparisons against even and random ones, in simulation and in replay.

    python benchmarks/design.py [PATTERN ...]

It runs the rows whose name contains a pattern. All arms of a replicate share the truth and the
initial observations. A difference is the baseline's error less that of the suggestions, with the
paired standard error, so a positive value favors the suggestions.
"""

import sys
import time
from collections import defaultdict
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from harness import DATA_DIRECTORY, format_duration, print_header, print_row
from scipy.special import expit
from simulated_data import compute_coverage, compute_true_ranks
from utility_data import read_reviews

import pyrank as pr

FIT_OPTIONS = {"rng": 0, "draws": 250, "chains": 2, "n_jobs": 1}
REPLICATE_COUNT = 40
INITIAL_REVIEWS_PER_ITEM = 2
REVIEW_ROUND_COUNT = 6
COMPARISON_ROUND_COUNT = 8
COMPARISON_FRACTION = 0.6
INITIAL_COMPARISON_FRACTION = 0.2
REPLAY_OVERSAMPLING = 8  # A suggested pair may have no unused vote.
LIVE_ITEM_COUNT = 200
LIVE_ROUND_COUNT = 5


class Outcome(NamedTuple):
    """The errors of a replicate's arms, and the coverage of their 90% rank intervals."""

    adaptive_error: float
    equal_size_error: float
    larger_error: float
    adaptive_coverage: float
    baseline_coverage: float


def fit(data, top):
    return pr.rank(data, loss=pr.Loss.top(top) if top else pr.Loss(1, 0), **FIT_OPTIONS)


def evaluate_arms(results, utilities, top):
    """Return the `Outcome` of the adaptive, the equal-size and the larger arm."""
    errors, coverages = [], []
    for result in results:
        true_ranks = compute_true_ranks(utilities)[list(result.items)]
        coverages.append(compute_coverage(result.intervals(), true_ranks))
        if top:
            true_top = set(np.argsort(-utilities)[:top])
            errors.append(len(true_top - set(result.select_items(top).selected)))
        else:
            ranks = result.ranking.ranks
            is_reversed = (true_ranks[:, None] < true_ranks) & (ranks[:, None] > ranks)
            errors.append(100 * is_reversed.sum() / (len(ranks) * (len(ranks) - 1) / 2))
    return Outcome(*errors, *coverages[:2])


def simulate_scores(rng, item_count=150, judge_count=30):
    """Return the utilities, and the mark from 1 to 10 that each judge would give each item."""
    utilities = rng.normal(size=item_count)
    offsets = rng.normal(0, 0.4, (judge_count, 1))
    latent = offsets + utilities + rng.normal(0, 0.8, (judge_count, item_count))
    return utilities, np.clip(np.round(5.5 + 1.5 * latent), 1, 10)


def load_panel(name, rng):
    """Return a real panel's mean scores, with its scores. NaN is a recusal."""
    reviews = read_reviews(DATA_DIRECTORY / "scores" / name)
    scores = reviews.pivot(index="judge", columns="item", values="score").to_numpy()
    tie_breakers = 1e-9 * rng.random(scores.shape[1])
    return np.nanmean(scores, axis=0) + tie_breakers, scores


def reveal_scores(scores, priorities, reviews_per_item):
    """Return the profile in which each item has the scores of its first judges by `priorities`."""
    is_revealed = priorities.argsort(axis=0).argsort(axis=0) < reviews_per_item
    revealed = np.where(is_revealed, scores, np.nan)
    judges = np.flatnonzero(~np.isnan(revealed).all(axis=1))
    return pr.Profile.from_scores(revealed[judges], judges=judges)


def run_review_rounds(create_panel, top, reviews_per_item, rng):
    """Compare suggestions with an even allocation of as many reviews, and of twice as many."""
    utilities, scores = create_panel(rng)
    priorities = np.where(np.isnan(scores), np.inf, rng.random(scores.shape))
    conflicts = np.argwhere(np.isnan(scores.T)).tolist()
    batch_size = (reviews_per_item - INITIAL_REVIEWS_PER_ITEM) * len(utilities)
    profile = reveal_scores(scores, priorities, INITIAL_REVIEWS_PER_ITEM)
    for batch in np.array_split(range(batch_size), REVIEW_ROUND_COUNT):
        table = fit(profile, top).suggest_reviews(
            len(batch), top, conflicts=conflicts, judges=range(len(scores))
        )
        pairs = zip(table["judge"], table["item"], strict=True)
        profile = profile.append((judge, item, scores[judge, item]) for judge, item in pairs)
    baselines = [reveal_scores(scores, priorities, factor * reviews_per_item) for factor in (1, 2)]
    return evaluate_arms([fit(data, top) for data in (profile, *baselines)], utilities, top)


class SimulatedVotes:
    """Bradley–Terry votes on 40 items."""

    def __init__(self, rng, spread):
        self.rng = rng
        self.utilities = rng.normal(0, spread, 40)

    def draw_random_votes(self, count):
        pairs = np.transpose(np.triu_indices(len(self.utilities), 1))
        return [self.draw_vote(*pair) for pair in self.rng.choice(pairs, count)]

    def discard_votes(self, votes):
        """Simulated votes are independent, so none is used up."""

    def draw_vote(self, first, second):
        """Return `(first, second, first's share of the win)`."""
        probability = expit(self.utilities[first] - self.utilities[second])
        return first, second, float(self.rng.random() < probability)


class RecordedVotes:
    """LLMFAO's crowd votes, each used once. The truth is the fit to all of them."""

    def __init__(self):
        frame = pd.read_csv(DATA_DIRECTORY / "leaderboards" / "llmfao_crowd-comparisons.csv")
        sides = pd.concat([frame["left"], frame["right"]]).factorize()[0].reshape(2, -1)
        shares = frame["winner"].map({"left": 1.0, "tie": 0.5, "right": 0.0})
        votes = list(zip(*sides.tolist(), shares, strict=True))
        self.votes = votes
        posterior = pr.fit(build_comparisons(votes, sides.max() + 1), rng=0)
        self.utilities = posterior.params["merit"].mean(axis=(0, 1))

    def restart(self, rng):
        self.shuffled_votes = [self.votes[index] for index in rng.permutation(len(self.votes))]
        self.unused_votes = defaultdict(list)
        for vote in self.shuffled_votes:
            self.unused_votes[frozenset(vote[:2])].append(vote)
        return self

    def draw_random_votes(self, count):
        return self.shuffled_votes[:count]

    def discard_votes(self, votes):
        for vote in votes:
            self.unused_votes[frozenset(vote[:2])].remove(vote)

    def draw_vote(self, first, second):
        votes = self.unused_votes[frozenset((first, second))]
        return votes.pop() if votes else None


def build_comparisons(votes, item_count):
    pairs = [(first, second) if share else (second, first) for first, second, share in votes]
    is_tie = [share == 0.5 for *_, share in votes]
    return pr.Comparisons.from_pairs(pairs, range(item_count), draws=is_tie)


def run_comparison_rounds(create_source, top, random_count, rng):
    """Compare suggestions with as many random pairs, and with `random_count` of them."""
    source = create_source(rng)
    item_count = len(source.utilities)
    random_votes = source.draw_random_votes(random_count)
    count = round(COMPARISON_FRACTION * random_count)
    votes = random_votes[: round(INITIAL_COMPARISON_FRACTION * count)]
    source.discard_votes(votes)
    for batch in np.array_split(range(count - len(votes)), COMPARISON_ROUND_COUNT):
        result = fit(build_comparisons(votes, item_count), top)
        pairs = result.suggest_comparisons(REPLAY_OVERSAMPLING * len(batch))
        new_votes = filter(None, (source.draw_vote(*pair) for pair in pairs))
        votes = votes + list(islice(new_votes, len(batch)))
    arms = votes, random_votes[:count], random_votes
    results = [fit(build_comparisons(arm, item_count), top) for arm in arms]
    return evaluate_arms(results, source.utilities, top)


def print_outcomes(name, run_replicate):
    rng = np.random.default_rng(0)
    outcomes = pd.DataFrame(run_replicate(child) for child in rng.spawn(REPLICATE_COUNT))
    differences = [
        outcomes[column] - outcomes["adaptive_error"]
        for column in ("equal_size_error", "larger_error")
    ]
    print_row(
        name,
        f"{outcomes['adaptive_error'].mean():.2f}",
        *(f"{difference.mean():+.2f} ± {difference.sem():.2f}" for difference in differences),
        f"{outcomes['adaptive_coverage'].mean():.1%}",
        f"{outcomes['baseline_coverage'].mean():.1%}",
    )


def time_live_rounds():
    """Print the median time to append a batch, fit with the defaults, and suggest the next."""
    rng = np.random.default_rng(0)
    utilities, scores = simulate_scores(rng, LIVE_ITEM_COUNT, judge_count=40)
    profile = reveal_scores(scores, rng.random(scores.shape), 3)

    def draw_pairs(pairs):
        is_upset = [rng.random() > expit(utilities[a] - utilities[b]) for a, b in pairs]
        return [pair[::-1] if flag else pair for pair, flag in zip(pairs, is_upset, strict=True)]

    def suggest_scores(result):
        rows = result.suggest_reviews(30, top=20)
        return [(row["judge"], row["item"], scores[row["judge"], row["item"]]) for row in rows]

    initial_pairs = [tuple(rng.permutation(LIVE_ITEM_COUNT)[:2]) for _ in range(2000)]
    comparisons = pr.Comparisons.from_pairs(draw_pairs(initial_pairs))
    cases = {
        "600 scores": (profile, suggest_scores),
        "2,000 pairs": (comparisons, lambda result: draw_pairs(result.suggest_comparisons(30))),
    }
    print_header(f"A round on {LIVE_ITEM_COUNT} items", "time")
    for name, (data, collect_batch) in cases.items():
        durations = []
        for _ in range(LIVE_ROUND_COUNT):
            start = time.perf_counter()
            data = data.append(collect_batch(pr.rank(data, rng=0)))
            durations.append(time.perf_counter() - start)
        print_row(name, format_duration(np.median(durations)))


def main():
    def is_requested(name):
        return any(pattern in name for pattern in sys.argv[1:] or [""])

    simulate_votes = partial(SimulatedVotes, spread=1.5)
    rows = {
        "scores: top 30 of 150, 600 reviews": partial(run_review_rounds, simulate_scores, 30, 4),
        "pairs: top 10 of 40, 600 votes": partial(run_comparison_rounds, simulate_votes, 10, 1000),
        "pairs: order of 40, 600 votes": partial(run_comparison_rounds, simulate_votes, None, 1000),
    }
    if DATA_DIRECTORY.is_dir():
        chopin = partial(load_panel, "chopin2025_stage_1.csv")
        aibs = partial(load_panel, "aibs_panel28_lower_is_better.csv")
        recorded = RecordedVotes().restart
        rows |= {
            "Chopin: top 40 of 84, 420 reviews": partial(run_review_rounds, chopin, 40, 5),
            "AIBS: top 7 of 28, 112 reviews": partial(run_review_rounds, aibs, 7, 4),
            "LLMFAO: top 10 of 59, 1,200 votes": partial(run_comparison_rounds, recorded, 10, 2000),
            "LLMFAO: order, 1,200 votes": partial(run_comparison_rounds, recorded, None, 2000),
        }
    print_header("Design", "error", "same size", "larger", "coverage", "same size's coverage")
    for name, run_replicate in rows.items():
        if is_requested(name):
            print_outcomes(name, run_replicate)
    if is_requested("live"):
        time_live_rounds()


if __name__ == "__main__":
    main()
