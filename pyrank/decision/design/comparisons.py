"""Chooses a batch of pairwise comparisons. A comparison is the sign of a noisy difference."""

import math
import zlib
from itertools import cycle

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.design.approximation import MAX_CORRELATED_ITEMS, GaussianApproximation
from pyrank.decision.design.objective import DesignObjective, compute_difference_variances

LOGISTIC_NOISE = 1.7
"""The `noise` for utilities in log-odds: Φ(x / 1.7) is within 0.01 of the logistic function."""

_EVEN_SIGN_EFFICIENCY = 2 / math.pi  # the variance that a sign explains of a centered Gaussian

# The greedy pairs are all neighbors. A fit's prior takes a graph of such pairs as evidence of
# divisions, and so would count the outcomes that chose them twice. A random opponent in these
# picks of each cycle keeps the graph well connected.
_EXPLORATION_CYCLE = (False, False, True, False, True)

_CANDIDATE_ITEM_COUNT = 200
_PAIRS_PER_CANDIDATE_SET = 50


def plan_comparisons(
    approximation: GaussianApproximation, objective: DesignObjective, noise: float, count: int
) -> IntArray:
    """Return `count` × 2 item indices, the most valuable pair first. A pair may recur.

    `noise` is the standard deviation of the error in a perceived difference. The item with the
    higher mean is first in every other pair, so that a position effect does not favor it.
    """
    means = approximation.means
    if len(means) <= MAX_CORRELATED_ITEMS:
        pairs, _ = _choose_pairs(approximation, objective, np.arange(len(means)), noise, count)
    else:
        pairs = _choose_pairs_among_candidates(approximation, objective, noise, count)
    is_reversed = (means[pairs[:, 0]] < means[pairs[:, 1]]) != (np.arange(count) % 2 == 1)
    pairs[is_reversed] = pairs[is_reversed, ::-1]
    return pairs


def _choose_pairs_among_candidates(
    approximation: GaussianApproximation, objective: DesignObjective, noise: float, count: int
) -> IntArray:
    """Choose a few pairs at a time, among the items that would gain most from a comparison."""
    weights = objective.compute_item_weights(approximation)
    variances = approximation.variances.copy()
    pairs = np.empty((count, 2), np.int64)
    for start in range(0, count, _PAIRS_PER_CANDIDATE_SET):
        gains = weights * variances**2 / (variances + noise**2)
        candidates = np.argsort(-gains, kind="stable")[:_CANDIDATE_ITEM_COUNT]
        chunk = pairs[start : start + _PAIRS_PER_CANDIDATE_SET]
        updated = GaussianApproximation(approximation.means, variances)
        chunk[:], variances[candidates] = _choose_pairs(
            updated, objective, candidates, noise, len(chunk)
        )
    return pairs


def _choose_pairs(
    approximation: GaussianApproximation,
    objective: DesignObjective,
    indices: IntArray,
    noise: float,
    count: int,
) -> tuple[IntArray, FloatArray]:
    """Choose pairs among `indices` greedily. Also return those items' expected final variances."""
    covariance = approximation.compute_covariance(indices)
    weights = objective.compute_weight_matrix(approximation, indices)
    weighted_covariance = covariance @ weights @ covariance
    means = approximation.means[indices]
    variances = compute_difference_variances(covariance) + noise**2
    # φ(z)² / (Φ(z) Φ(-z)), to second order in the exponent: a predictable outcome says little.
    squared_scores = np.subtract.outer(means, means) ** 2 / variances
    efficiencies = _EVEN_SIGN_EFFICIENCY * np.exp((_EVEN_SIGN_EFFICIENCY - 1) * squared_scores)
    pairs = np.empty((count, 2), np.int64)
    rng = np.random.default_rng(zlib.crc32(covariance.diagonal().tobytes()))
    for pair, is_exploratory in zip(pairs, cycle(_EXPLORATION_CYCLE)):
        precisions = efficiencies / (compute_difference_variances(covariance) + noise**2)
        gains = precisions * compute_difference_variances(weighted_covariance)
        np.fill_diagonal(gains, -np.inf)
        first, second = divmod(int(gains.argmax()), len(indices))
        if is_exploratory:
            first = max(first, second, key=lambda index: covariance[index, index])
            second = (first + int(rng.integers(1, len(indices)))) % len(indices)
        pair[:] = indices[first], indices[second]

        # The covariance loses the outer product of `update`, so both matrices change in O(n²).
        update = (covariance[first] - covariance[second]) * math.sqrt(precisions[first, second])
        weighted_update = weights @ update
        cross_term = covariance @ weighted_update - update * (update @ weighted_update) / 2
        weighted_covariance -= np.outer(update, cross_term) + np.outer(cross_term, update)
        covariance -= np.outer(update, update)
    return pairs, covariance.diagonal()
