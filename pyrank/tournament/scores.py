"""Kendall–Wei scores: the leading eigenvector of the probability matrix."""

import numpy as np

from pyrank._core import tournament as core
from pyrank.arrays import FloatArray, IntArray, compute_competition_ranks

MAX_POWER_ITERATIONS = 10_000
_RELATIVE_CONVERGENCE_TOLERANCE = 1e-14
_RELATIVE_TIE_TOLERANCE = 1e-11


def compute_kendall_wei_scores(
    probabilities: FloatArray, max_iterations: int = MAX_POWER_ITERATIONS
) -> FloatArray:
    """Run the power method until it converges or reaches `max_iterations`."""
    scores = np.ones(len(probabilities))
    for _ in range(max_iterations):
        previous_scores = scores
        scores = probabilities @ scores
        scores /= scores.sum()
        if (abs(scores - previous_scores) <= _RELATIVE_CONVERGENCE_TOLERANCE * scores).all():
            break
    return scores


def compute_kendall_wei_ranks(probabilities: FloatArray) -> IntArray:
    """Rank by score within each group that loses to all earlier groups with probability 1."""
    ranks = np.empty(len(probabilities), dtype=np.int64)
    rank_offset = 0
    for group in core.find_strong_components(probabilities.T == 0):
        scores = compute_kendall_wei_scores(probabilities[np.ix_(group, group)])
        ranks[group] = rank_offset + rank_scores(scores)
        rank_offset += len(group)
    return ranks


def rank_scores(scores: FloatArray) -> IntArray:
    """Rank by descending score. Scores that differ only by rounding error are tied."""
    order = np.argsort(-scores)
    sorted_scores = scores[order]
    starts_new_tier = sorted_scores[1:] < sorted_scores[:-1] * (1 - _RELATIVE_TIE_TOLERANCE)
    sorted_tiers = np.concatenate([[0], starts_new_tier.cumsum()])
    return compute_competition_ranks(sorted_tiers[np.argsort(order)]).astype(np.int64)
