"""Selects the items that are most probably among the best, and sorts all items into tiers."""

import math
from dataclasses import dataclass

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.decision.diagnostics import MonteCarloEstimate
from pyrank.decision.rank_distribution import RankDistribution
from pyrank.decision.ranking import Ranking

TIE_STANDARD_ERRORS = 3.0
"""Two alternatives that differ by fewer Monte Carlo standard errors are tied."""

_MAX_TIE_DEVIATIONS = 25  # of independent draws: bounds the items whose error is estimated

# Next to a doubtful item, only one with at most this fraction of its probability is settled.
_SETTLED_PROBABILITY_RATIO = 0.5


@dataclass(frozen=True, eq=False)
class SelectedSet:
    """A selection. Every array but `order` is aligned with the items.

    Attributes
    ----------
    order : ndarray
        The item indices: the selected ones first, and the more probable first on each side.
    probabilities : ndarray
        The probability that the item would be selected if the true order were known.
    is_selected, is_tied : ndarray
        A tied item could be on the other side of the cutoff in an equally good selection.
    """

    order: IntArray
    probabilities: FloatArray
    is_selected: BoolArray
    is_tied: BoolArray


def select_most_probable(distribution: RankDistribution, ranking: Ranking, k: int) -> SelectedSet:
    """Select the `k` items with the highest top-`k` probability. `ranking` orders equal ones."""
    probabilities = distribution.compute_top_probabilities(k)
    order = ranking.indices[np.argsort(-probabilities[ranking.indices], kind="stable")]
    is_selected = np.zeros(len(order), bool)
    is_selected[order[:k]] = True
    is_tied = np.zeros(len(order), bool)
    if k < len(order):
        rivals = np.where(is_selected, order[k], order[k - 1])
        scores = _compute_standard_scores(distribution, probabilities, rivals, k)
        is_tied = scores <= TIE_STANDARD_ERRORS
        if (tied_count := np.count_nonzero(is_tied)) > 2:
            # The range of equal items' estimates grows with their number.
            allowance = math.sqrt(2 * math.log(tied_count)) - math.sqrt(2 * math.log(2))
            is_tied = scores <= TIE_STANDARD_ERRORS + allowance
        shared_ranks = np.intersect1d(ranking.ranks[is_selected], ranking.ranks[~is_selected])
        is_tied |= np.isin(ranking.ranks, np.r_[shared_ranks, ranking.ranks[is_tied]])
    return SelectedSet(order, probabilities, is_selected, is_tied)


def find_undecided_items(
    selection: SelectedSet, select_above: float, decline_below: float
) -> BoolArray:
    """Return whether each item needs discussion, together with its closest alternatives."""
    probabilities, is_selected = selection.probabilities, selection.is_selected
    is_undecided = selection.is_tied | np.where(
        is_selected, probabilities < select_above, probabilities > decline_below
    )
    if is_selected.all() or not is_selected.any() or not is_undecided.any():
        return is_undecided
    lowest_selected = probabilities[is_selected].min()
    highest_unselected = probabilities[~is_selected].max()
    # Where many items compete for a few slots, even the selected ones are below the thresholds.
    max_declined = min(highest_unselected, _SETTLED_PROBABILITY_RATIO * lowest_selected)
    min_selected = max(lowest_selected, 1 - _SETTLED_PROBABILITY_RATIO * (1 - highest_unselected))
    is_close = np.where(is_selected, probabilities <= min_selected, probabilities >= max_declined)
    is_undecided |= is_close & (probabilities > 0) & (probabilities < 1)
    return is_undecided


def compute_standard_score(differences: FloatArray) -> float:
    """Return the absolute mean of chains × draws `differences`, in Monte Carlo standard errors."""
    estimate = MonteCarloEstimate.from_chains(differences)
    if np.ptp(differences) == 0:
        return math.inf if estimate else 0.0
    if math.isnan(estimate.se):  # The chains are too short to estimate the autocorrelation.
        return abs(estimate) * math.sqrt(differences.size) / float(differences.std())
    return abs(estimate) / estimate.se


def _compute_standard_scores(
    distribution: RankDistribution, probabilities: FloatArray, rivals: IntArray, k: int
) -> FloatArray:
    """Compare each item's top-`k` probability with that of the item at its index in `rivals`."""
    draws = distribution.rank_draws
    variances = probabilities * (1 - probabilities)
    deviations = np.sqrt((variances + variances[rivals]) / distribution.draw_count)
    is_near = abs(probabilities - probabilities[rivals]) <= _MAX_TIE_DEVIATIONS * deviations
    scores = np.full(len(probabilities), math.inf)
    for item in np.flatnonzero(is_near):
        differences = (draws[..., item] <= k).astype(float) - (draws[..., rivals[item]] <= k)
        scores[item] = compute_standard_score(differences)
    return scores
