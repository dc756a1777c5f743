"""A Gaussian approximation to the likelihood of many comparisons. The prior stays exact."""

from typing import NamedTuple

import numpy as np

from pyrank._core import utility as core
from pyrank.arrays import FloatArray
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets
from pyrank.models.config import FitConfig
from pyrank.models.utility.covariates import Covariates
from pyrank.summary.note import Note

APPROXIMATION_NOTE = Note(
    "With this many comparisons, their likelihood is replaced by its Gaussian approximation.",
    code="gaussian_approximation",
)

MIN_ROWS_WITH_COVARIATES = 20_000
"""Each distinct row of covariates is a term of the exact likelihood."""

MIN_ROWS_WITHOUT_COVARIATES = 200_000

_MAX_ITEMS = 2000
_MIN_INFORMATION = 10.0  # that of about 50 comparisons
_MAX_WEAK_ITEM_FRACTION = 0.1

_MAX_NEWTON_STEPS = 30
_MAX_STEP = 2.0  # in log-odds
_CONVERGED_STEP = 0.01
_MIN_UTILITY_VARIANCE = 1.0
_FIXED_PRECISION = 1e15


class PairApproximation(NamedTuple):
    """The expansion in the core's coefficients, and a row for each pair of items that met."""

    expansion: core.LikelihoodExpansion
    pair_totals: Observations


def approximate_pair_likelihood(
    observations: Observations, covariates: Covariates, config: FitConfig, thread_count: int
) -> PairApproximation | None:
    """Return the approximation, or `None` if it would be inaccurate or is not needed."""
    item_count = len(observations.items)
    min_row_count = MIN_ROWS_WITHOUT_COVARIATES
    if observations.covariate_names:
        min_row_count = MIN_ROWS_WITH_COVARIATES
    is_large = observations.kind == "pairs" and observations.ballot_count >= min_row_count
    if not is_large or item_count > _MAX_ITEMS or config.has_judge_effects:
        return None

    # The coefficients are the utilities, γ, and the slopes.
    differences = np.empty((observations.ballot_count, 1 + len(covariates.names)), np.float32)
    in_group = observations.entry_in_group.view(np.int8)
    differences[:, 0] = in_group[0::2] - in_group[1::2]
    for index, scale in enumerate(covariates.scales):
        differences[:, 1 + index] = covariates.compute_column(index) * scale
    item_numbers = rank_labels(observations.items)
    items = item_numbers.astype(np.int16)[observations.item_indices].reshape(-1, 2)
    shares, weights = observations.values[0::2].copy(), observations.weighted_counts

    center = np.zeros(item_count + differences.shape[1])
    precisions = np.ones(len(center))
    if "gamma" in config.fixed_parameters:
        center[item_count] = config.fixed_parameters["gamma"]
        precisions[item_count] = _FIXED_PRECISION
    prior_means = center.copy()
    for _ in range(_MAX_NEWTON_STEPS):
        expansion = core.expand_pair_likelihood(
            items, differences, shares, weights, center, thread_count
        )
        # This prior only keeps the center finite for an unbeaten item.
        precisions[:item_count] = 1 / max(center[:item_count].var(), _MIN_UTILITY_VARIANCE)
        step = np.linalg.solve(
            expansion.information + np.diag(precisions),
            expansion.gradient - precisions * (center - prior_means),
        )
        if abs(step).max() < _CONVERGED_STEP:
            break
        center = center + step * min(1, _MAX_STEP / abs(step).max())
    else:
        return None

    is_weak = np.diag(expansion.information) < _MIN_INFORMATION
    is_weak[item_count] &= differences[:, 0].any() and "gamma" not in config.fixed_parameters
    if is_weak[:item_count].mean() > _MAX_WEAK_ITEM_FRACTION or is_weak[item_count:].any():
        return None
    keys = items[:, 0].astype(np.int32) * item_count + items[:, 1]
    first_wins, second_wins = (
        np.bincount(keys, weights * share, item_count**2).reshape(item_count, item_count)
        for share in (shares, 1 - shares)
    )
    wins = (first_wins + second_wins.T)[np.ix_(item_numbers, item_numbers)]
    wins = wins.astype(np.float32).astype(float)  # removes the rounding error of the sums
    return PairApproximation(expansion, _build_pair_totals(observations, wins))


def _build_pair_totals(observations: Observations, wins: FloatArray) -> Observations:
    """Return one anonymous row for each pair that met, from which the prior takes its graph."""
    totals = wins + wins.T
    pairs = np.argwhere(np.triu(totals))
    pairs = np.where((wins < wins.T)[*pairs.T, None], pairs[:, ::-1], pairs)  # The leader is first.
    shares = wins[*pairs.T] / totals[*pairs.T]
    anonymous = np.full(len(pairs), -1)
    return Observations(
        kind="pairs",
        items=observations.items,
        judges=(),
        ballot_offsets=compute_offsets(np.full(len(pairs), 2)),
        item_indices=pairs.ravel(),
        values=np.column_stack([shares, 1 - shares]).ravel(),
        judge_indices=anonymous,
        context_indices=anonymous,
        counts=np.ones(len(pairs), np.int64),
        weights=totals[*pairs.T],
    )
