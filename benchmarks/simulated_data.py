"""Simulated data that several benchmarks use."""

import numpy as np

import pyrank as pr

TYPICAL_MODEL = pr.VoteModel(0.4, 0.01, 0.4)
SCORE_NOISE_SD = 0.7


def simulate_panel(item_count, judge_count, rng, model=TYPICAL_MODEL, group_count=0):
    """Return complete ballots from `model`, around a random true order."""
    groups = _assign_groups(item_count, judge_count, group_count)
    return model.sample(rng.permutation(item_count) + 1, judge_count, rng, **groups)


def simulate_reviews(utilities, judge_count, items_per_judge, rng, group_count=0, rounded=False):
    """Return scores from Thurstone's model, where each judge scores `items_per_judge` items."""
    item_count = len(utilities)
    reviews_per_item = judge_count * items_per_judge // item_count
    assignment = np.concatenate([rng.permutation(item_count) for _ in range(reviews_per_item)])
    assignment = assignment.reshape(judge_count, items_per_judge)
    observed_scores = utilities[assignment] + rng.normal(0, SCORE_NOISE_SD, assignment.shape)
    if rounded:
        observed_scores = observed_scores.round()
    scores = np.full((judge_count, item_count), np.nan)
    np.put_along_axis(scores, assignment, observed_scores, axis=1)
    return pr.Profile.from_scores(scores, **_assign_groups(item_count, judge_count, group_count))


def simulate_scores(item_count, judge_count, rng, **options):
    """Return scores from Thurstone's model, where each judge scores every item."""
    return simulate_reviews(rng.normal(size=item_count), judge_count, item_count, rng, **options)


def simulate_comparisons(item_count, comparison_count, rng):
    """Return comparisons from the Bradley–Terry model, between items paired at random."""
    utilities = rng.normal(size=item_count)
    first = rng.integers(item_count, size=comparison_count)
    second = (first + rng.integers(1, item_count, comparison_count)) % item_count
    first_wins = rng.logistic(size=comparison_count) < utilities[first] - utilities[second]
    pairs = np.where(first_wins, [first, second], [second, first]).T
    return pr.Comparisons.from_pairs(pairs, range(item_count))


def truncate_ballots(profile, length):
    """Return the top-`length` lists of `profile`."""
    ranks = np.where(profile.ranks <= length, profile.ranks, np.nan)
    return pr.Profile.from_ranks(ranks, unranked="last")


def compute_true_ranks(utilities):
    return (-utilities).argsort().argsort() + 1


def compute_coverage(intervals, true_ranks):
    """Return the fraction of items whose rank interval contains the true rank."""
    low, high = intervals.T
    return np.mean((low <= true_ranks) & (true_ranks <= high))


def _assign_groups(item_count, judge_count, group_count):
    if group_count == 0:
        return {}
    return {
        "judge_groups": np.arange(judge_count) % group_count,
        "item_groups": np.arange(item_count) % group_count,
    }
